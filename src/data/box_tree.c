#include "data/box_tree.h"

#include "base/bulk.h"
#include "base/select.h"

enum { PAGE_BYTES = 1 << 20, PAGE_SLACK = 64 };

static bool make_room(tree_store *store, size_t bytes) {
    if (store->pages && (size_t)(store->next_leaf - store->next_node) >= bytes)
        return true;
    store->page_bytes = store->page_bytes ? store->page_bytes : PAGE_BYTES;
    char *page = bulk_allocate(store->page_bytes);
    store->failed |= !page;
    if (!page)
        return false;
    store->pages = store->pages ? store->pages : g_ptr_array_new();
    g_ptr_array_add(store->pages, page);
    store->next_node = page;
    store->next_leaf = page + store->page_bytes - PAGE_SLACK;
    return true;
}

void *tree_store_leaf(tree_store *store, size_t bytes) {
    bytes = (bytes + 3) / 4 * 4;
    return make_room(store, bytes) ? store->next_leaf -= bytes : NULL;
}

void tree_store_free(tree_store *store) {
    for (size_t i = 0; store->pages && i < store->pages->len; i++)
        bulk_free(store->pages->pdata[i], store->page_bytes);
    g_clear_pointer(&store->pages, g_ptr_array_unref);
    *store = (tree_store){0};
}

branch bough_seal(const bough *whole, tree_store *store) {
    branch sealed = {gray(INFINITY), gray(-INFINITY), END_TAG, 0};
    if (whole->count <= 1 || !make_room(store, sizeof(tree_node)))
        return whole->count > 0 ? whole->branches[0] : sealed;
    tree_node *node = (tree_node *)(void *)store->next_node;
    store->next_node += sizeof *node;
    const branch none = sealed;
    for (int i = 0; i < TREE_WIDTH; i++) {
        const branch *child = i < whole->count ? &whole->branches[i] : &none;
        node->links[0][i] = (uint32_t)child->link;
        node->links[1][i] = (uint32_t)((uint64_t)child->link >> 32);
        sealed.most_waiting = MAX(sealed.most_waiting, child->most_waiting + whole->count - 1);
        for (int axis = 0; axis < 3; axis++) {
            node->planes[axis][0][i] = child->min[axis];
            node->planes[axis][1][i] = child->max[axis];
            sealed.min[axis] = MIN(sealed.min[axis], child->min[axis]);
            sealed.max[axis] = MAX(sealed.max[axis], child->max[axis]);
        }
    }
    sealed.link = (tree_link)node;
    return sealed;
}

void bough_join(bough *into, const bough *other, tree_store *store) {
    // One that is less than half full goes up a level as it is.
    const bool crowded = into->count + other->count > TREE_WIDTH;
    if (crowded && into->count >= TREE_WIDTH / 2) {
        into->branches[0] = bough_seal(into, store);
        into->count = 1;
    }
    if (crowded && other->count >= TREE_WIDTH / 2)
        into->branches[into->count++] = bough_seal(other, store);
    else
        for (int i = 0; i < other->count; i++)
            into->branches[into->count++] = other->branches[i];
}

#define BRANCH_MIDDLE(item) ((item).min[axis] / 2 + (item).max[axis] / 2)
DEFINE_SELECT(select_branch, branch, BRANCH_MIDDLE)

static bough bough_over(branch *branches, size_t count, tree_store *store) {
    if (count <= 1)
        return count ? (bough){1, {branches[0]}} : (bough){0};
    box middles = box_empty();
    for (size_t i = 0; i < count; i++)
        box_add(&middles, (double[3]){(double)branches[i].min[0] + branches[i].max[0],
                                      (double)branches[i].min[1] + branches[i].max[1],
                                      (double)branches[i].min[2] + branches[i].max[2]});
    select_branch(branches, count, count / 2, box_longest_axis(&middles));
    bough first = bough_over(branches, count / 2, store),
          second = bough_over(branches + count / 2, count - count / 2, store);
    bough_join(&first, &second, store);
    return first;
}

branch tree_over(branch *branches, size_t count, tree_store *store) {
    const bough whole = bough_over(branches, count, store);
    return bough_seal(&whole, store);
}
