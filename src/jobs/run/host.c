#include "jobs/run/host.h"

#include "base/text.h"
#include "jobs/run/pass.h"
#include "jobs/run/voxel_input.h"

#include <stdlib.h>

typedef struct {
    memo_key key;
    const void *value;
    memo_entry *hold;
} held_block;

bool host_check(step *self, bool returned) {
    return (returned || workshop_fail_with(self->shop, STP_ERROR_FORMAT, "%s: it failed without saying why",
                                           self->algorithm->name)) &&
           !self->shop->failed;
}

void tile_work_init(tile_work *work, step *owner, int level) {
    *work = (tile_work){{.run = &owner->run},
                        owner,
                        SIMD_CHOOSE(neighbor_kernel_table),
                        {{.data = &owner->inputs[0]}, {.data = &owner->inputs[1]}},
                        g_array_new(FALSE, FALSE, sizeof(held_block)),
                        level,
                        0};
}

void tile_work_rest(tile_work *work, double side) {
    for (size_t i = 0; i < work->blocks->len; i++)
        memo_release(&work->owner->shop->made, g_array_index(work->blocks, held_block, i).hold);
    g_array_set_size(work->blocks, 0);
    searcher_rest(&work->searchers[0], side);
    searcher_rest(&work->searchers[1], side);
}

void tile_work_free(tile_work *work) {
    tile_work_rest(work, 0);
    searcher_free(&work->searchers[0]);
    searcher_free(&work->searchers[1]);
    g_array_unref(work->blocks);
}

static stp_neighbors neighbors(stp_tile *tile, const stp_query *query, double x, double y, double z) {
    tile_work *work = (tile_work *)tile;
    searcher *own = &work->searchers[query->among == STP_REFERENCE];
    if (query->most == 0 || !(query->radius >= 0) || !isfinite(x + y + z) || work->owner->shop->failed ||
        (!own->room && !searcher_make_room(own, 0)))
        return (stp_neighbors){0};
    return work->kernels->find(own, query, (double[3]){x, y, z});
}

static bool visit(stp_tile *tile, stp_input among, const double min[3], const double max[3],
                  stp_visitor *visitor, void *user) {
    step *owner = ((tile_work *)tile)->owner;
    dataset *data = &owner->inputs[among == STP_REFERENCE];
    g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(nearby_cell));
    bool goes_on = list_cells(data, &(box){{min[0], min[1], min[2]}, {max[0], max[1], max[2]}}, cells);
    for (size_t i = 0; goes_on && i < cells->len; i++) {
        nearby_cell *cell = &g_array_index(cells, nearby_cell, i);
        const stp_points *points = cell_points(data, cell->file, cell->index, cell->holds);
        goes_on = points && visitor(user, points) && !owner->shop->failed;
        memo_release(&owner->shop->made, cell->holds[0]);
    }
    return goes_on;
}

typedef struct {
    const tile_work *asking;
    int level;
    int64_t column, row;
} block_order;

static void *make_block(void *user, size_t *bytes) {
    const block_order *order = user;
    step *owner = order->asking->owner;
    tile_work work;
    tile_work_init(&work, owner, order->level);
    tile_work_rest(&work, 4 * order->asking->searchers[0].usual_margin);
    void *made = owner->algorithm->make_block(&work.tile, order->level, order->column, order->row, bytes);
    tile_work_free(&work);
    if (!host_check(owner, made != NULL))
        g_clear_pointer(&made, free);
    return made;
}

static const void *find_block(stp_tile *tile, int level, int64_t column, int64_t row) {
    tile_work *work = (tile_work *)tile;
    step *owner = work->owner;
    held_block wanted = {.key = {owner->block_owner, MEMO_BLOCK + (int64_t)level, {column, row}}};
    for (size_t i = work->blocks->len; i-- > 0;)
        if (memcmp(&g_array_index(work->blocks, held_block, i).key, &wanted.key, sizeof wanted.key) == 0)
            return g_array_index(work->blocks, held_block, i).value;
    if (!owner->algorithm->make_block || level < 0 || level >= work->level)
        workshop_fail_with(owner->shop, STP_ERROR_FORMAT,
                           "%s: a block needs make_block, and may ask only for lower levels, from 0",
                           owner->algorithm->name);
    if (!owner->shop->failed &&
        (wanted.value = memo_get(&owner->shop->made, wanted.key,
                                 (memo_maker){make_block, free, &(block_order){work, level, column, row}},
                                 &wanted.hold)))
        g_array_append_val(work->blocks, wanted);
    return wanted.value;
}

static void report(const stp_run *run, const char *name, const double *values, size_t count) {
    const step *owner = (const step *)run;
    workshop *shop = owner->shop;
    char clean[STP_NAME_SIZE];
    text_copy(clean, sizeof clean, name, SIZE_MAX);
    pthread_mutex_lock(&shop->lock);
    if (shop->options.report)
        shop->options.report(shop->options.user, owner->number, clean, values, count);
    pthread_mutex_unlock(&shop->lock);
}

static stp_error message_of(const stp_run *run, const char *format, va_list arguments) {
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    stp_error message;
    error_set(&message, STP_ERROR_FORMAT, "%s: %s", ((const step *)run)->algorithm->name, text);
    return message;
}

static void note(const stp_run *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const stp_error message = message_of(run, format, arguments);
    va_end(arguments);
    workshop_note(((const step *)run)->shop, message.message);
}

static bool fail(const stp_run *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const stp_error message = message_of(run, format, arguments);
    va_end(arguments);
    return workshop_fail(((const step *)run)->shop, &message);
}

static bool stopped(const stp_run *run) {
    return ((const step *)run)->shop->failed;
}

static stp_mesh_place nearest_on_mesh(const stp_run *run, const double position[3], double radius) {
    const mesh_search *mesh = ((const step *)run)->mesh;
    stp_mesh_place found = {NAN, {NAN, NAN, NAN}, {NAN, NAN, NAN}};
    if (mesh)
        found.distance = mesh_search_nearest(mesh, position, radius, found.place, found.normal);
    return found;
}

static double mesh_height(const stp_run *run, const double position[3]) {
    const mesh_search *mesh = ((const step *)run)->mesh;
    return mesh ? mesh_search_height(mesh, position) : NAN;
}

static bool to_metres(const stp_run *run, stp_input of, double (*positions)[3], size_t count) {
    const step *owner = (const step *)run;
    workshop *shop = owner->shop;
    if (!shop->first)
        return true;
    stp_source *source =
        of == STP_REFERENCE && owner->given->reference_count > 0 ? owner->given->references[0] : shop->first;
    const crs *own = source_crs(source), *wanted = source_crs(shop->first);
    stp_error error;
    transform *change = NULL;
    if (transform_is_needed(own, wanted) && !(change = transform_create(own, wanted, source->name, &error)))
        return workshop_fail(shop, &error);
    const affine map = workshop_to_metres(shop);
    bool defined = true;
    for (size_t i = 0; i < count; i++) {
        double *at = positions[i];
        defined &= !change || transform_points(change, at, at + 1, at + 2, 1);
        for (int axis = 0; !change && axis < 3; axis++)
            at[axis] *= crs_unit_ratio(own, wanted, axis);
        affine_apply(&map, at, at);
    }
    if (change)
        transform_destroy(change);
    return defined || fail(run, "a position lies outside the coordinate system of %s", source->name);
}

static piece_rank rank_of(const stp_run *run, const stp_tile *tile, int64_t order) {
    return (piece_rank){order, run->pass,
                        !tile                    ? UINT64_MAX
                        : tile->points.count > 0 ? tile->points.ids[0]
                                                 : ((const tile_work *)tile)->task};
}

static bool add(const stp_run *run, const stp_tile *tile, const stp_piece *piece) {
    return product_add(&((step *)run)->made, rank_of(run, tile, piece->order), piece);
}

static bool add_raster(const stp_run *run, const stp_tile *tile, const stp_raster_piece *piece) {
    return product_add_raster(&((step *)run)->made, rank_of(run, tile, 0), piece);
}

const stp_host HOST = {
    neighbors,       visit,       find_block, report,          note, fail,       stopped,
    nearest_on_mesh, mesh_height, to_metres,  pass_over_tasks, add,  add_raster, voxel_input_read};
