// Reading the chunks of a LAZ file. No point is handed on before its chunk has proved whole.
#include "formats/las/las.h"

// Chunks up to this size are decoded into memory. Longer ones are decoded twice, run by run: once to see
// that they are whole, and once to hand them on.
enum { MOST_BUFFERED_POINTS = 1 << 20, MOST_GROUP_BYTES = 1 << 28 };

byte_column *laz_byte_columns(const schema *layout, void *const *columns, arena *scratch) {
    byte_column *places = columns ? arena_take(scratch, layout->record_bytes * sizeof *places) : NULL;
    for (size_t i = 0; places && i < layout->column_count; i++) {
        column_place place = layout->columns[i];
        for (size_t byte = 0; byte < place.size; byte++)
            places[place.offset + byte] =
                (byte_column){columns[i] ? (uint8_t *)columns[i] + byte : NULL, place.size};
    }
    return places;
}

// What has to be decoded to get the wanted columns. NULL is everything.
static const column_set *columns_to_decode(const las_source *las, const column_set *wanted, column_set *out) {
    if (!wanted || las->compression.compressor != LAZ_LAYERED)
        return NULL;
    const schema *layout = &las->base.layout;
    *out = *wanted;
    column_set_add(out, 0);
    column_set_add(out, 1);
    column_set_add(out, schema_find(layout, "return_number")->column);
    // The channels of a colour share a layer, and so do the parts of a wave packet.
    const laz_item *items = las->compression.items;
    const laz_item shared[] = {{items[LAZ_COLOR].offset, MIN(items[LAZ_COLOR].size, 6), 0}, items[LAZ_WAVE]};
    for (const laz_item *item = shared; item < shared + G_N_ELEMENTS(shared); item++) {
        bool any = false;
        for (int pass = 0; pass < 2; pass++) {
            for (size_t i = 0; i < layout->column_count; i++) {
                if (layout->columns[i].offset - item->offset >= item->size)
                    continue;
                any |= column_set_has(wanted, i);
                if (any)
                    column_set_add(out, i);
            }
        }
    }
    return out;
}

// Chunks being decoded. The layers of a layered chunk are all read at once, but a pointwise one makes do
// with a window on its bytes that holds any run.
typedef struct {
    las_source *las;
    laz_group group;
    laz_table_entry extents[LAZ_MOST_LANES];
    void **columns[LAZ_MOST_LANES];
    uint64_t window_position; // of the first chunk, in the file
} decoding;

static bool begin_decoding(decoding *job, const column_set *wanted, arena *scratch, stp_error *error) {
    las_source *las = job->las;
    laz_group *group = &job->group;
    group->layout = &las->compression;
    size_t point_bound = laz_point_bytes_bound(group->layout);
    uint64_t size = 0;
    column_set needed;
    wanted = columns_to_decode(las, wanted, &needed);
    for (int i = 0; i < group->count; i++) {
        laz_chunk *chunk = &group->chunks[i];
        uint64_t bytes = job->extents[i].bytes;
        if (group->layout->compressor != LAZ_LAYERED)
            bytes = MIN(bytes, point_bound * chunk->count);
        if (size + bytes + point_bound > LAZ_MOST_GROUP_BYTES)
            return FAIL(error, STP_ERROR_FORMAT, "%s: a chunk is past the limit of 2 GiB", las->base.name);
        chunk->position = (uint32_t)size;
        chunk->size = (uint32_t)bytes;
        size += bytes;
        job->columns[i] = take_columns(&las->base.layout, wanted, chunk->count, scratch);
        chunk->columns = laz_byte_columns(&las->base.layout, job->columns[i], scratch);
        if (!chunk->columns)
            return FAIL_MEMORY(error, las->base.name);
    }
    group->bytes = arena_take(scratch, size + point_bound);
    if (!group->bytes)
        return FAIL_MEMORY(error, las->base.name);
    memset(group->bytes + size, 0, point_bound);
    // Chunks that follow each other in the file are one read.
    byte_piece pieces[LAZ_MOST_LANES];
    size_t piece_count = 0;
    for (int i = 0; i < group->count; i++) {
        if (piece_count > 0 &&
            pieces[piece_count - 1].position + pieces[piece_count - 1].size == job->extents[i].position)
            pieces[piece_count - 1].size += group->chunks[i].size;
        else
            pieces[piece_count++] = (byte_piece){job->extents[i].position, group->chunks[i].size,
                                                 group->bytes + group->chunks[i].position};
    }
    if (!byte_source_read_pieces(&las->bytes, pieces, piece_count, error))
        return false;
    job->window_position = job->extents[0].position;
    return laz_decode_begin(group, scratch) || FAIL_MEMORY(error, las->base.name);
}

static uint64_t bytes_used(const decoding *job, int lane) {
    const laz_chunk *chunk = &job->group.chunks[lane];
    return chunk->streams->at - chunk->position +
           (lane == 0 ? job->window_position - job->extents[0].position : 0);
}

static bool end_decoding(decoding *job, int lane, bool exact) {
    if (job->group.layout->compressor == LAZ_LAYERED)
        return laz_decode_end(&job->group, lane, true);
    return laz_decode_end(&job->group, lane, false) &&
           (!exact || bytes_used(job, lane) == job->extents[lane].bytes);
}

static bool slide_window(decoding *job, stp_error *error) {
    const laz_chunk *chunk = job->group.chunks;
    laz_stream *stream = chunk->streams;
    uint64_t chunk_end = job->extents[0].position + job->extents[0].bytes;
    if (job->group.layout->compressor == LAZ_LAYERED || job->window_position + stream->end == chunk_end)
        return true;
    uint32_t kept = stream->end - stream->at;
    memmove(job->group.bytes, job->group.bytes + stream->at, kept);
    job->window_position += stream->at;
    stream->at = 0;
    stream->end = (uint32_t)MIN(chunk->size, chunk_end - job->window_position);
    return byte_source_read(&job->las->bytes, job->window_position + kept, stream->end - kept,
                            job->group.bytes + kept, error);
}

// Decodes one chunk of any length run by run. With a request, hands the runs on as those of `part`.
static bool stream_chunk(decoding *job, const column_set *wanted, size_t part, const read_request *request,
                         arena *scratch, stp_error *error) {
    laz_chunk *chunk = job->group.chunks;
    uint64_t points = job->extents[0].points;
    uint32_t run_points = chunk->count = part_run_points(&(source_part){.count = points});
    job->group.count = 1;
    if (!begin_decoding(job, wanted, scratch, error))
        return false;
    for (size_t run = 0; (uint64_t)run * run_points < points && !laz_chunk_faulty(&job->group, 0); run++) {
        chunk->count = (uint32_t)MIN(run_points, points - (uint64_t)run * run_points);
        if (run > 0 && !slide_window(job, error))
            return false;
        laz_code(&job->group, run == 0);
        if (request &&
            !source_deliver(&job->las->base, part, run, job->columns[0], chunk->count, request, error))
            return false;
    }
    return true;
}

bool laz_measure_chunk(las_source *las, laz_table_entry *extent, arena *scratch, stp_error *error) {
    decoding job = {.las = las, .extents = {*extent}};
    if (!stream_chunk(&job, NULL, 0, NULL, scratch, error))
        return false;
    extent->bytes = end_decoding(&job, 0, false) ? bytes_used(&job, 0) : 0;
    return true;
}

static bool read_long_chunk(las_source *las, size_t part, const read_request *request, stp_error *error) {
    decoding job = {.las = las, .extents = {las->chunks[part]}};
    if (!stream_chunk(&job, request->columns, part, NULL, request->scratch, error))
        return false;
    if (!end_decoding(&job, 0, las->exact_chunks)) {
        source_mark_damaged(&las->base, part);
        return true;
    }
    arena_reset(request->scratch);
    return stream_chunk(&job, request->columns, part, request, request->scratch, error);
}

static bool read_side_by_side(las_source *las, const size_t *parts, int count, const read_request *request,
                              stp_error *error) {
    decoding job = {.las = las, .group.count = count};
    for (int i = 0; i < count; i++) {
        job.extents[i] = las->chunks[parts[i]];
        job.group.chunks[i].count = (uint32_t)job.extents[i].points;
    }
    if (!begin_decoding(&job, request->columns, request->scratch, error))
        return false;
    laz_code(&job.group, 1);
    for (int i = 0; i < count; i++) {
        if (!end_decoding(&job, i, las->exact_chunks))
            source_mark_damaged(&las->base, parts[i]);
        else if (!source_deliver(&las->base, parts[i], 0, job.columns[i], job.group.chunks[i].count, request,
                                 error))
            return false;
    }
    return true;
}

// As many as fit in memory together, unless one is so much longer that the other lanes would mostly idle.
static int chunks_to_group(const las_source *las, const size_t *parts, size_t count) {
    uint64_t points = 0, bytes = 0, longest = 0;
    int taken = 0;
    for (; taken < laz_group_size(count); taken++) {
        const laz_table_entry *next = &las->chunks[parts[taken]];
        if (points + next->points > MOST_BUFFERED_POINTS || bytes + next->bytes > MOST_GROUP_BYTES)
            break;
        points += next->points;
        bytes += next->bytes;
        longest = MAX(longest, next->points);
    }
    return points > 2 * longest ? taken : 1;
}

bool laz_read(stp_source *source, const size_t *parts, size_t count, const read_request *request,
              stp_error *error) {
    las_source *las = (las_source *)source;
    for (int taken; count > 0; parts += taken, count -= (size_t)taken) {
        taken = chunks_to_group(las, parts, count);
        arena_reset(request->scratch);
        if (!(las->chunks[parts[0]].points > MOST_BUFFERED_POINTS
                  ? read_long_chunk(las, parts[0], request, error)
                  : read_side_by_side(las, parts, taken, request, error)))
            return false;
    }
    return true;
}
