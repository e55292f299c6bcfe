#include "jobs/run/host.h"

#include "base/text.h"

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
                        level};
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

const stp_host HOST = {neighbors, visit, find_block, report, note, fail, stopped};
