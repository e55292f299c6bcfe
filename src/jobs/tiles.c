#include "jobs/tiles.h"

enum { MOST_TILES = 200000, PIECE_ROWS = 50000 };

// Consecutive rows of one run.
typedef struct {
    uint64_t position;
    uint32_t rows;
} tile_piece;

// A point on a border belongs to the tile north or east of it.
static double tile_number(const tiling *split, double coordinate) {
    double tiles = coordinate / split->size;
    return floor(tiles + fabs(tiles) * 1e-15); // a size such as 0.1 is not exact
}

static uint64_t key_of(const void *user, const int32_t position[3]) {
    const tiling *split = user;
    uint64_t key = 0;
    for (int axis = 0; axis < 2; axis++) {
        double number =
            tile_number(split, field_scaled(&split->source->layout.fields[axis], position[axis])) -
            split->middle[axis];
        key = key << 32 | (uint64_t)(CLAMP(number, INT32_MIN, INT32_MAX) - INT32_MIN);
    }
    return key;
}

static void clear_tile(void *tile) {
    g_array_unref(((tile_contents *)tile)->pieces);
}

static GArray *pieces_of(tiling *split, GHashTable *by_key, uint64_t key) {
    GArray *pieces = g_hash_table_lookup(by_key, &key);
    if (pieces)
        return pieces;
    pieces = g_array_new(FALSE, FALSE, sizeof(tile_piece));
    g_hash_table_insert(by_key, g_memdup2(&key, sizeof key), pieces);
    tile_contents tile = {split->middle[0] + (double)(key >> 32) + INT32_MIN,
                          split->middle[1] + (double)(uint32_t)key + INT32_MIN, pieces};
    g_array_append_val(split->tiles, tile);
    return pieces;
}

static guint hash_key(const void *key) {
    return (guint)(*(const uint64_t *)key * 0x9E3779B97F4A7C15U >> 32);
}

static void collect_pieces(tiling *split) {
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(hash_key, g_int64_equal, g_free, NULL);
    for (size_t i = 0; i < split->sort.runs->len && split->tiles->len <= MOST_TILES; i++) {
        const sort_run *run = &g_array_index(split->sort.runs, sort_run, i);
        for (uint32_t fence = 0, next; fence < run->fence_count; fence = next) {
            for (next = fence + 1;
                 next < run->fence_count && run->fences[next].key == run->fences[fence].key;)
                next++;
            GArray *pieces = pieces_of(split, by_key, run->fences[fence].key);
            uint32_t end = next < run->fence_count ? run->fences[next].row : run->rows;
            for (uint32_t row = run->fences[fence].row; row < end; row += PIECE_ROWS)
                g_array_append_vals(
                    pieces,
                    &(tile_piece){run->position + row * split->sort.row_bytes, MIN(PIECE_ROWS, end - row)},
                    1);
        }
    }
}

static bool refuse_so_many(const tiling *split, stp_error *error) {
    return FAIL(error, STP_ERROR_ARGUMENT,
                "tiles of %g would be more than the limit of %d files; the size is in the output's units",
                split->size, MOST_TILES);
}

bool tiling_make(tiling *out, stp_source *source, double size, const sort_request *request,
                 stp_error *error) {
    *out =
        (tiling){.source = source, .size = size, .tiles = g_array_new(FALSE, FALSE, sizeof(tile_contents))};
    g_array_set_clear_func(out->tiles, clear_tile);
    for (int axis = 0; axis < 2; axis++) {
        out->middle[axis] = tile_number(out, source->first_point[axis]);
        if (size < 4 * fabs(source->layout.fields[axis].scale))
            return FAIL(error, STP_ERROR_ARGUMENT,
                        "tiles of %g would be smaller than a few steps of the coordinates", size);
    }
    sort_request keyed_request = *request;
    keyed_request.key_of = key_of;
    keyed_request.user = out;
    keyed_request.few_keys = true;
    stp_error failure;
    if (!point_sort_run(&out->sort, source, &keyed_request, &failure))
        return failure.code == STP_ERROR_ARGUMENT ? refuse_so_many(out, error) : error_pass(error, &failure);
    collect_pieces(out);
    return out->tiles->len <= MOST_TILES || refuse_so_many(out, error);
}

void tiling_free(tiling *split) {
    point_sort_free(&split->sort);
    g_clear_pointer(&split->tiles, g_array_unref);
}

typedef struct {
    stp_source base;
    const tiling *split;
    const GArray *pieces; // one for each part
} tile_source;

static bool read_pieces(stp_source *source, const size_t *parts, size_t count, const read_request *request,
                        stp_error *error) {
    const tile_source *tile = (const tile_source *)source;
    const point_sort *sort = &tile->split->sort;
    schema rows = source->layout; // the same columns, in longer records
    rows.record_bytes = (unsigned)sort->row_bytes;
    for (size_t i = 0; i < count; i++) {
        const tile_piece *piece = &g_array_index(tile->pieces, tile_piece, parts[i]);
        arena_reset(request->scratch);
        uint8_t *bytes = arena_take(request->scratch, piece->rows * sort->row_bytes);
        void **columns = take_columns(&rows, request->columns, piece->rows, request->scratch);
        if (!bytes || !columns)
            return FAIL_MEMORY(error, source->name);
        if (!byte_source_read(&sort->rows, piece->position, piece->rows * sort->row_bytes, bytes, error))
            return false;
        schema_split(&rows, bytes, piece->rows, columns);
        if (!source_deliver(source, parts[i], 0, columns, piece->rows, request, error))
            return false;
    }
    return true;
}

static void free_tile(stp_source *source) {
    g_free(source);
}

stp_source *tiling_open(const tiling *split, size_t index, stp_error *error) {
    static const source_methods METHODS = {read_pieces, NULL, NULL, free_tile};
    const tile_contents *contents = &g_array_index(split->tiles, tile_contents, index);
    tile_source *tile = g_new0(tile_source, 1);
    source_init(&tile->base, &METHODS, split->source->context, split->source->name);
    schema_copy(&tile->base.layout, &split->source->layout);
    tile->split = split;
    tile->pieces = contents->pieces;
    box *bounds = &tile->base.claimed_bounds;
    *bounds = scaled_bounds(&tile->base.layout, &split->sort.bounds);
    const double numbers[2] = {contents->column, contents->row};
    for (int axis = 0; axis < 2; axis++) {
        bounds->min[axis] = fmax(bounds->min[axis], numbers[axis] * split->size);
        bounds->max[axis] = fmin(bounds->max[axis], (numbers[axis] + 1) * split->size);
    }
    memcpy(tile->base.first_point, bounds->min, sizeof bounds->min);
    for (size_t i = 0; i < tile->pieces->len; i++) {
        if (!source_add_part(&tile->base, g_array_index(tile->pieces, tile_piece, i).rows)) {
            error_set(error, STP_ERROR_MEMORY, "%s: not enough memory", tile->base.name);
            stp_source_close(&tile->base);
            return NULL;
        }
    }
    return &tile->base;
}
