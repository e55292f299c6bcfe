// Reading the chunks of a LAZ file. No point is handed on before its chunk has proved whole.
#include "formats/las/las.h"

// Chunks up to this size are decoded into memory. Longer ones are decoded twice, run by run: once to see
// that they are whole, and once to hand them on.
enum { MOST_BUFFERED_POINTS = 1 << 20, MOST_POINTS_SIDE_BY_SIDE = 1 << 19 };

_Static_assert(PARTS_AT_A_TIME <= LAZ_LANES, "each part of a read has a lane");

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

// A chunk being decoded, with a window on its bytes.
typedef struct {
    las_source *las;
    laz_table_entry extent;
    void **columns;
    uint8_t *window;
    uint64_t window_position, window_end; // in the file
    size_t window_capacity;
} chunk_input;

static bool fill_window(chunk_input *input, size_t kept, stp_error *error) {
    uint64_t left = input->extent.position + input->extent.bytes - input->window_end;
    size_t size = MIN(left, input->window_capacity - kept);
    if (!byte_source_read(&input->las->bytes, input->window_end, size, input->window + kept, error))
        return false;
    input->window_position = input->window_end - kept;
    input->window_end += size;
    memset(input->window + kept + size, 0, laz_point_bytes_bound(&input->las->compression));
    return true;
}

// The layers of a layered chunk are all read at once, so only a pointwise one can make do with a window.
static bool begin_chunk(chunk_input *input, laz_chunk *chunk, const column_set *wanted, uint32_t capacity,
                        arena *scratch, stp_error *error) {
    las_source *las = input->las;
    size_t point_bound = laz_point_bytes_bound(&las->compression);
    input->window_capacity = las->compression.compressor == LAZ_LAYERED
                                 ? input->extent.bytes
                                 : MIN(input->extent.bytes, point_bound * capacity);
    input->window_end = input->extent.position;
    input->window = arena_take(scratch, input->window_capacity + point_bound);
    column_set needed;
    input->columns =
        source_take_columns(&las->base, columns_to_decode(las, wanted, &needed), capacity, scratch);
    *chunk = (laz_chunk){.layout = &las->compression,
                         .columns = laz_byte_columns(&las->base.layout, input->columns, scratch),
                         .capacity = capacity,
                         .count = capacity};
    if (!input->window || !chunk->columns)
        return FAIL_MEMORY(error, las->base.name);
    if (!fill_window(input, 0, error))
        return false;
    return laz_decode_begin(chunk, input->window, input->window_end - input->window_position,
                            input->extent.points, scratch) ||
           FAIL_MEMORY(error, las->base.name);
}

static uint64_t bytes_used(const chunk_input *input, const laz_chunk *chunk) {
    return input->window_position + (uint64_t)(chunk->streams->at - input->window) - input->extent.position;
}

static bool end_chunk(const chunk_input *input, laz_chunk *chunk, bool exact) {
    if (chunk->layout->compressor == LAZ_LAYERED)
        return laz_decode_end(chunk, true);
    return laz_decode_end(chunk, false) && (!exact || bytes_used(input, chunk) == input->extent.bytes);
}

static bool slide_window(chunk_input *input, laz_chunk *chunk, stp_error *error) {
    if (input->window_end == input->extent.position + input->extent.bytes)
        return true;
    laz_stream *stream = chunk->streams;
    size_t kept = (size_t)(stream->end - stream->at);
    memmove(input->window, stream->at, kept);
    if (!fill_window(input, kept, error))
        return false;
    stream->at = input->window;
    stream->end = input->window + (input->window_end - input->window_position);
    return true;
}

// Decodes a chunk of any length run by run. With a request, hands the runs on as those of `part`.
static bool stream_chunk(chunk_input *input, laz_chunk *chunk, const column_set *wanted, size_t part,
                         const read_request *request, arena *scratch, stp_error *error) {
    uint64_t points = input->extent.points;
    uint32_t run_points = part_run_points(&(source_part){.count = points});
    if (!begin_chunk(input, chunk, wanted, run_points, scratch, error))
        return false;
    for (size_t run = 0; (uint64_t)run * run_points < points && !laz_chunk_faulty(chunk); run++) {
        chunk->count = (uint32_t)MIN(run_points, points - (uint64_t)run * run_points);
        if (run > 0 && !slide_window(input, chunk, error))
            return false;
        laz_code_together(SIMD_CHOOSE(laz_decoder), chunk, 1, run == 0);
        if (request &&
            !source_deliver(&input->las->base, part, run, input->columns, chunk->count, request, error))
            return false;
    }
    return true;
}

bool laz_measure_chunk(las_source *las, laz_table_entry *extent, arena *scratch, stp_error *error) {
    chunk_input input = {.las = las, .extent = *extent};
    laz_chunk chunk;
    if (!stream_chunk(&input, &chunk, NULL, 0, NULL, scratch, error))
        return false;
    extent->bytes = end_chunk(&input, &chunk, false) ? bytes_used(&input, &chunk) : 0;
    return true;
}

static bool read_long_chunk(las_source *las, size_t part, const read_request *request, stp_error *error) {
    chunk_input input = {.las = las, .extent = las->chunks[part]};
    laz_chunk chunk;
    if (!stream_chunk(&input, &chunk, request->columns, part, NULL, request->scratch, error))
        return false;
    if (!end_chunk(&input, &chunk, las->exact_chunks)) {
        source_mark_damaged(&las->base, part);
        return true;
    }
    arena_reset(request->scratch);
    return stream_chunk(&input, &chunk, request->columns, part, request, request->scratch, error);
}

static bool read_side_by_side(las_source *las, const size_t *parts, size_t count, const read_request *request,
                              stp_error *error) {
    chunk_input inputs[LAZ_LANES];
    laz_chunk chunks[LAZ_LANES];
    for (size_t i = 0; i < count; i++) {
        inputs[i] = (chunk_input){.las = las, .extent = las->chunks[parts[i]]};
        if (!begin_chunk(&inputs[i], &chunks[i], request->columns, (uint32_t)inputs[i].extent.points,
                         request->scratch, error))
            return false;
    }
    laz_code_together(SIMD_CHOOSE(laz_decoder), chunks, (int)count, 1);
    for (size_t i = 0; i < count; i++) {
        if (!end_chunk(&inputs[i], &chunks[i], las->exact_chunks))
            source_mark_damaged(&las->base, parts[i]);
        else if (!source_deliver(&las->base, parts[i], 0, inputs[i].columns, chunks[i].count, request, error))
            return false;
    }
    return true;
}

bool laz_read(stp_source *source, const size_t *parts, size_t count, const read_request *request,
              stp_error *error) {
    las_source *las = (las_source *)source;
    for (size_t taken; count > 0; parts += taken, count -= taken) {
        uint64_t points = las->chunks[parts[0]].points;
        for (taken = 1;
             taken < count && points + las->chunks[parts[taken]].points <= MOST_POINTS_SIDE_BY_SIDE; taken++)
            points += las->chunks[parts[taken]].points;
        arena_reset(request->scratch);
        if (!(points > MOST_BUFFERED_POINTS ? read_long_chunk(las, parts[0], request, error)
                                            : read_side_by_side(las, parts, taken, request, error)))
            return false;
    }
    return true;
}
