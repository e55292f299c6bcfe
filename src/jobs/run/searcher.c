#include "jobs/run/searcher.h"

enum { TREE_PAGE_BYTES = 16 << 10, LEAST_ROOM = 256 };

static void close_cells(searcher *self) {
    for (size_t i = 0; self->nearby && i < self->nearby->len; i++)
        for (int hold = 0; hold < 2; hold++)
            memo_release(&self->data->shop->made, g_array_index(self->nearby, nearby_cell, i).holds[hold]);
    self->nearby =
        self->nearby ? g_array_set_size(self->nearby, 0) : g_array_new(FALSE, FALSE, sizeof(nearby_cell));
    self->open_count = 0;
    self->reach = box_empty();
}

void searcher_rest(searcher *self, double side) {
    close_cells(self);
    self->usual_margin = side / 4;
    self->last_query.most = 0;
}

void searcher_free(searcher *self) {
    close_cells(self);
    g_array_unref(self->nearby);
    g_free(self->candidates);
    g_free(self->ranked);
    g_free(self->keys);
    g_free(self->pending);
    g_free(self->found);
}

bool searcher_reach(searcher *self, const box *needed, double radius) {
    close_cells(self);
    self->reach_margin = fmax(self->usual_margin, radius / 4);
    const box reach = box_grown(needed, self->reach_margin);
    if (!list_cells(self->data, &reach, self->nearby))
        return false;
    self->reach = reach;
    return true;
}

static void free_tree(void *argument) {
    cell_tree *tree = argument;
    tree_store_free(&tree->store);
    g_free(tree);
}

static void *make_tree(void *user, size_t *bytes) {
    const stp_points *points = user;
    const size_t room = points->count + 16;
    *bytes = sizeof(cell_tree) + 4 * room * sizeof(float);
    cell_tree *tree = g_try_malloc(*bytes);
    if (!tree)
        return NULL;
    *tree = (cell_tree){.store.page_bytes = TREE_PAGE_BYTES};
    for (size_t column = 0; column < 4; column++)
        tree->columns[column] = (float *)(tree + 1) + column * room;
    if (!SIMD_CHOOSE(neighbor_kernel_table)->grow_tree(tree, points))
        g_clear_pointer(&tree, free_tree);
    *bytes += tree && tree->store.pages ? (size_t)tree->store.pages->len * TREE_PAGE_BYTES : 0;
    return tree;
}

bool searcher_open(searcher *self, nearby_cell *cell) {
    const dataset *data = self->data;
    self->open_count++;
    if (!cell->points && !(cell->points = cell_points(data, cell->file, cell->index, &cell->holds[0])))
        return false;
    cell->tree = memo_get(&data->shop->made,
                          (memo_key){data->owner, MEMO_TREE, {cell->file - data->files, cell->index}},
                          (memo_maker){make_tree, free_tree, (void *)cell->points}, &cell->holds[1]);
    return cell->tree || workshop_fail_with(data->shop, STP_ERROR_MEMORY, "%s: not enough memory",
                                            cell->file->source->name);
}

static bool grow(void *array, size_t count, size_t size) {
    void *grown = g_try_realloc_n(*(void **)array, count, size);
    *(void **)array = grown ? grown : *(void **)array;
    return grown != NULL;
}

bool searcher_make_room(searcher *self, size_t count) {
    const size_t room = 2 * count + LEAST_ROOM;
    if (!grow(&self->candidates, room, sizeof(candidate)) || !grow(&self->ranked, room, sizeof(candidate)) ||
        !grow(&self->keys, room, sizeof(float)) || !grow(&self->pending, room, sizeof(uint32_t)) ||
        !grow(&self->found, room, sizeof(stp_neighbor)))
        return workshop_fail_with(self->data->shop, STP_ERROR_MEMORY,
                                  "not enough memory for a point's %zu neighbours", count);
    self->room = room;
    return true;
}

bool searcher_covers_all(const searcher *self, const box *bounds) {
    const dataset *data = self->data;
    for (const indexed_file *file = data->files; file < data->files + data->file_count; file++) {
        if (box_is_empty(&file->bounds))
            continue;
        if (!file->ready)
            return false;
        for (const indexed_cell *cell = file->cells; cell < file->cells + file_cell_count(file); cell++)
            if (cell->count > 0 &&
                !(box_contains(bounds, cell->bounds.min) && box_contains(bounds, cell->bounds.max)))
                return false;
    }
    return true;
}
