// Finding the chunks of a LAZ file: from its table, or without one by walking from each to the next.
#include "formats/las/las.h"

#include "base/endian.h"

enum {
    TABLE_HEAD = 8,
    ENTRY_BYTES_BOUND = 20,
    // No model gives a symbol all of its range, so a point costs at least a two-hundredth of a bit.
    MOST_POINTS_PER_BYTE = 2000,
};

typedef enum { TABLE_FAILED, TABLE_UNUSABLE, TABLE_GOOD } table_outcome;

static bool add_chunk(las_source *las, laz_table_entry entry, stp_error *error) {
    size_t used = las->base.part_count;
    if ((used & (used - 1)) == 0) {
        laz_table_entry *grown = g_try_renew(laz_table_entry, las->chunks, MAX(2 * used, 1));
        if (!grown)
            return FAIL_MEMORY(error, las->base.name);
        las->chunks = grown;
    }
    las->chunks[used] = entry;
    return source_add_part(&las->base, entry.points) || FAIL_MEMORY(error, las->base.name);
}

static bool could_be_chunk(const las_source *las, const laz_table_entry *entry, uint64_t end) {
    return entry->points > 0 && entry->bytes >= laz_head_bytes(&las->compression) && entry->position <= end &&
           entry->bytes <= end - entry->position && entry->points / MOST_POINTS_PER_BYTE <= entry->bytes;
}

// Sets positions and fixed counts, and says whether the entries add up to the file and to its header.
static bool complete_entries(const las_source *las, laz_table_entry *entries, size_t count,
                             uint64_t table_position) {
    uint64_t position = las->points_position + 8, points = 0;
    for (laz_table_entry *entry = entries; entry < entries + count; entry++) {
        entry->position = position;
        if (las->compression.chunk_points)
            entry->points = MIN(las->compression.chunk_points, las->claimed_points - points);
        // laz-rs can end a table with an entry for no points.
        if (entry->points > 0 ? !could_be_chunk(las, entry, table_position)
                              : entry->bytes > 4 + laz_head_bytes(&las->compression))
            return false;
        position += entry->bytes;
        points += entry->points;
    }
    return points == las->claimed_points;
}

// With chunks of a fixed size, the length of the last comes from the header. A layered one also states it.
static bool check_last_count(las_source *las, laz_table_entry *last, stp_error *error) {
    const laz_layout *layout = &las->compression;
    if (layout->compressor != LAZ_LAYERED || !layout->chunk_points || last->points == 0)
        return true;
    g_autofree uint8_t *head = g_malloc(laz_head_bytes(layout));
    if (!byte_source_read(&las->bytes, last->position, laz_head_bytes(layout), head, error))
        return false;
    laz_table_entry stated = laz_layered_extent(layout, head);
    stated.position = last->position;
    char claimed[STP_COUNT_TEXT_SIZE];
    if (stated.points != last->points && stated.bytes == last->bytes &&
        stated.points <= layout->chunk_points && could_be_chunk(las, &stated, las->bytes.size)) {
        las_note_damage(las, "its header counts %s points, and its chunks another number",
                        stp_format_count(claimed, las->claimed_points));
        last->points = stated.points;
    }
    return true;
}

static table_outcome read_table(las_source *las, uint64_t position, stp_error *error) {
    uint8_t head[TABLE_HEAD];
    if (!byte_source_read(&las->bytes, position, sizeof head, head, error))
        return TABLE_FAILED;
    size_t count = load_u32(head + 4);
    if (load_u32(head) != 0 || count > (position - las->points_position) / las->record_bytes + 1)
        return TABLE_UNUSABLE;
    size_t size = MIN(ENTRY_BYTES_BOUND * (count + 1), las->bytes.size - position - TABLE_HEAD);
    g_autofree uint8_t *bytes = g_try_malloc0(size + (size_t)4 * ENTRY_BYTES_BOUND);
    g_autofree laz_table_entry *entries = g_try_new0(laz_table_entry, count + 1);
    if (!bytes || !entries || size > LAZ_MOST_GROUP_BYTES)
        return TABLE_UNUSABLE;
    if (!byte_source_read(&las->bytes, position + TABLE_HEAD, size, bytes, error))
        return TABLE_FAILED;
    if (!laz_decode_table(&las->compression, bytes, (uint32_t)size, entries, count) ||
        !complete_entries(las, entries, count, position))
        return TABLE_UNUSABLE;
    if (count > 0 && !check_last_count(las, &entries[count - 1], error))
        return TABLE_FAILED;
    for (size_t i = 0; i < count; i++)
        if (entries[i].points > 0 && !add_chunk(las, entries[i], error))
            return TABLE_FAILED;
    return TABLE_GOOD;
}

// Sets `entry->bytes` to 0 if no whole chunk starts at its position.
static bool measure_next(las_source *las, laz_table_entry *entry, uint64_t end, arena *scratch,
                         stp_error *error) {
    const laz_layout *layout = &las->compression;
    uint64_t position = entry->position, counted = las->base.points;
    *entry = (laz_table_entry){.position = position};
    if (end - position < laz_head_bytes(layout) + 4)
        return true;
    arena_reset(scratch);
    if (layout->compressor == LAZ_LAYERED) {
        uint8_t *head = arena_take(scratch, laz_head_bytes(layout));
        if (!head)
            return FAIL_MEMORY(error, las->base.name);
        if (!byte_source_read(&las->bytes, position, laz_head_bytes(layout), head, error))
            return false;
        laz_table_entry stated = laz_layered_extent(layout, head);
        stated.position = position;
        if (could_be_chunk(las, &stated, end) &&
            (!layout->chunk_points || stated.points <= layout->chunk_points))
            *entry = stated;
        return true;
    }
    // Only the header knows how long a last, shorter chunk is. Past its count, full ones may still follow.
    entry->points = counted < las->claimed_points ? MIN(layout->chunk_points, las->claimed_points - counted)
                                                  : layout->chunk_points;
    entry->bytes = entry->points ? end - position : 0;
    return entry->points == 0 || laz_measure_chunk(las, entry, scratch, error);
}

static bool walk_chunks(las_source *las, uint64_t end, const stp_progress *progress, stp_error *error) {
    arena scratch = {0};
    laz_table_entry entry = {.position = las->points_position + 8};
    bool going = true;
    while (going && entry.position < end) {
        going = progress_report(progress, (double)entry.position / (double)end, error) &&
                measure_next(las, &entry, end, &scratch, error);
        if (entry.bytes == 0)
            break;
        going = going && add_chunk(las, entry, error);
        entry.position += entry.bytes;
    }
    arena_free(&scratch);
    if (las->base.points < las->claimed_points)
        las->base.missing_points = las->claimed_points - las->base.points;
    return going;
}

static bool find_single_chunk(las_source *las, stp_error *error) {
    laz_table_entry entry = {las->points_position, las->points_end - las->points_position,
                             las->claimed_points};
    if (could_be_chunk(las, &entry, las->points_end))
        return add_chunk(las, entry, error);
    las->base.missing_points = las->claimed_points;
    if (las->claimed_points > 0)
        las_note_damage(las, "the file is cut short");
    return true;
}

bool laz_find_chunks(las_source *las, const stp_progress *progress, stp_error *error) {
    if (las->compression.compressor == LAZ_POINTWISE)
        return find_single_chunk(las, error);
    las->exact_chunks = true;
    uint64_t first = las->points_position + 8, size = las->bytes.size;
    if (las->claimed_points == 0 && las->points_end <= first)
        return true;
    int64_t stated = INT64_MAX;
    if (first <= size && !byte_source_read(&las->bytes, las->points_position, 8, &stated, error))
        return false;
    // A writer that cannot seek puts the table's position at the very end.
    if (stated == -1 && !byte_source_read(&las->bytes, size - 8, 8, &stated, error))
        return false;
    uint64_t position = (uint64_t)stated;
    bool inside = position >= first && position <= size - TABLE_HEAD;
    table_outcome outcome = inside ? read_table(las, position, error) : TABLE_UNUSABLE;
    if (outcome != TABLE_UNUSABLE)
        return outcome == TABLE_GOOD;

    las_note_damage(las, inside ? "its chunk table is damaged or disagrees with its header"
                         : stated > 0 && position >= first ? "the file is cut short"
                                                           : "its chunk table is missing");
    return walk_chunks(las, las->points_end, progress, error);
}
