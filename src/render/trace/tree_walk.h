// The ways of many rays through a tree of boxes. A single ray would wait for each node and guess most of its
// branches wrong, so they take turns, a node or a leaf at a time, and no step branches. Only kernels include
// this.
#pragma once

#include "base/lanes.h"
#include "data/box_tree.h"

enum { MOST_WALKERS = 64, STACK_ROOM = 6144 + 336 };

typedef struct {
    vec origin, direction;
    vec slopes, offsets;    // from a plane to the distance at which the ray crosses it
    const char *next;       // node or leaf
    uint32_t *bottom, *top; // of its stack, among the entries
    float far;
    uint8_t near_planes[3]; // in bytes from a node
    uint8_t index;          // of its ray
} ray_walker;

typedef struct {
    ray_walker walkers[MOST_WALKERS];
    size_t count, most, stack_size;
    // The distance at which each waiting branch is entered, as bits, and then the two halves of its link.
    uint32_t stacks[3 * STACK_ROOM];
    tree_link root;
} tree_walk;

ALWAYS_INLINE void walk_begin(tree_walk *walk, const branch *root) {
    walk->stack_size = ((size_t)root->most_waiting + 2 + LANES) | 4;
    walk->most = MIN(MOST_WALKERS, STACK_ROOM / walk->stack_size);
    walk->count = 0;
    walk->root = root->link;
}

// Whether the walk is full, and has to be run.
ALWAYS_INLINE bool walk_add(tree_walk *walk, size_t index, vec origin, vec direction, float far) {
    ray_walker *walker = &walk->walkers[walk->count];
    uint32_t *stack = walk->stacks + walk->count++ * walk->stack_size;
    const vec slopes = 1 / (direction + 1e-25F);
    walker->origin = origin;
    walker->direction = direction;
    walker->slopes = slopes;
    walker->offsets = -origin * slopes;
    walker->bottom = stack + 1;
    walker->top = stack + 2;
    walker->far = far;
    walker->index = (uint8_t)index;
    for (size_t axis = 0; axis < 3; axis++)
        walker->near_planes[axis] = (uint8_t)((2 * axis + (slopes[axis] < 0)) * sizeof(f32x8));
    stack[STACK_ROOM] = END_TAG;
    stack[STACK_ROOM + 1] = (uint32_t)walk->root;
    stack[2 * (size_t)STACK_ROOM] = 0;
    stack[2 * (size_t)STACK_ROOM + 1] = (uint32_t)((uint64_t)walk->root >> 32);
    return walk->count == walk->most;
}

// Each pair of lanes puts its larger one where `first` is set.
#define ORDER_PAIRS(keys, first, ...)                                                                        \
    blend_bits(max_f32(keys, __builtin_shufflevector(keys, keys, __VA_ARGS__)),                              \
               min_f32(keys, __builtin_shufflevector(keys, keys, __VA_ARGS__)), first)

ALWAYS_INLINE f32x8 largest_first(f32x8 keys) {
    keys = ORDER_PAIRS(keys, 0x55, 1, 0, 3, 2, 5, 4, 7, 6);
    keys = ORDER_PAIRS(keys, 0x33, 3, 2, 1, 0, 7, 6, 5, 4);
    keys = ORDER_PAIRS(keys, 0x55, 1, 0, 3, 2, 5, 4, 7, 6);
    keys = ORDER_PAIRS(keys, 0x0F, 7, 6, 5, 4, 3, 2, 1, 0);
    keys = ORDER_PAIRS(keys, 0x33, 2, 3, 0, 1, 6, 7, 4, 5);
    return ORDER_PAIRS(keys, 0x55, 1, 0, 3, 2, 5, 4, 7, 6);
}

// Stacks the children that the ray enters, with the nearest on top if `in_order`. Returns the new top.
ALWAYS_INLINE uint32_t *enter_node(const ray_walker *walker, bool in_order) {
    const tree_node *node = (const tree_node *)(const void *)walker->next;
    f32x8 nears[3], fars[3];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        const size_t near = walker->near_planes[axis];
        const f32x8 slope = all_f32(((const float *)&walker->slopes)[axis]),
                    offset = all_f32(((const float *)&walker->offsets)[axis]);
        nears[axis] = multiply_add(*(const f32x8 *)(const void *)(walker->next + near), slope, offset);
        fars[axis] = multiply_add(*(const f32x8 *)(const void *)(walker->next + (near ^ sizeof(f32x8))),
                                  slope, offset);
    }
    const f32x8 entries = max_f32(max_f32(nears[0], nears[1]), max_f32(nears[2], all_f32(1e-30F)));
    const i32x8 missed = entries > min_f32(min_f32(fars[0], fars[1]), min_f32(fars[2], all_f32(walker->far)));
    const unsigned bits = lane_bits(missed) ^ 255;
    uint32_t *top = walker->top;
    if (in_order) {
        const i32x8 keys = (i32x8)largest_first(
            (f32x8)(((i32x8)select_f32(missed, all_f32(-1), entries) & -LANES) | LANE_INDICES));
        store_x8(top, keys);
        store_x8(top + STACK_ROOM, pick_lanes(load_i32x8(node->links[0]), keys));
        store_x8(top + 2 * (size_t)STACK_ROOM, pick_lanes(load_i32x8(node->links[1]), keys));
    } else {
        store_packed(top + STACK_ROOM, load_i32x8(node->links[0]), packing_of(bits));
        store_packed(top + 2 * (size_t)STACK_ROOM, load_i32x8(node->links[1]), packing_of(bits));
    }
    return top + __builtin_popcount(bits);
}

// After a hit, drops the branches behind it.
ALWAYS_INLINE uint32_t *prune(const ray_walker *walker) {
    uint32_t *kept = walker->bottom;
    for (uint32_t *from = kept; from < walker->top; from += LANES) {
        const unsigned bits = lane_bits(((f32x8)load_i32x8(from) <= walker->far) &
                                        (LANE_INDICES < (int32_t)(walker->top - from)));
        for (size_t part = 0; part < 3; part++)
            store_packed(kept + part * STACK_ROOM, load_i32x8(from + part * STACK_ROOM), packing_of(bits));
        kept += __builtin_popcount(bits);
    }
    return kept;
}

#define FOR_EACH_WALKER(walk, which)                                                                         \
    for (ray_walker * walker; (which) && (walker = &(walk)->walkers[__builtin_ctzll(which)]);                \
         (which) &= (which)-1)

// The sets of walkers are bits. Lists would be stored at places that depend on the last step, and on many
// processors the next step's loads wait for those.
ALWAYS_INLINE void take_next(tree_walk *walk, uint64_t which, uint64_t *at_nodes, uint64_t *at_leaves) {
    FOR_EACH_WALKER(walk, which) {
        const uint32_t *top = --walker->top;
        const uint64_t link = top[STACK_ROOM] | (uint64_t)top[2 * (size_t)STACK_ROOM] << 32;
        walker->next = (const char *)(uintptr_t)link; // NOLINT(performance-no-int-to-ptr)
        for (size_t line = 0; line < sizeof(tree_node); line += 64)
            __builtin_prefetch(walker->next + line);
        *at_nodes |= (uint64_t)((link & (LEAF_TAG | END_TAG)) == 0) << __builtin_ctzll(which);
        *at_leaves |= (link & LEAF_TAG) << __builtin_ctzll(which);
    }
}

// Whether the ray hits something in the leaf, before its `far`, which is then shortened.
typedef bool leaf_visitor(void *job, ray_walker *walker, const void *leaf);

// Takes the rays that have been added to their ends, or with `any` to a first hit, and empties the walk.
ALWAYS_INLINE void walk_run(tree_walk *walk, bool any, leaf_visitor *visit, void *job) {
    uint64_t moved = walk->count ? UINT64_MAX >> (64 - walk->count) : 0, at_leaves = 0;
    while (moved) {
        uint64_t at_nodes = 0;
        take_next(walk, moved, &at_nodes, &at_leaves);
        // Leaves wait until there are enough of them to overlap.
        const bool leaves_go = 2 * __builtin_popcountll(at_leaves) >= __builtin_popcountll(at_nodes);
        moved = at_nodes | (leaves_go ? at_leaves : 0);
        FOR_EACH_WALKER(walk, at_nodes) {
            walker->top = enter_node(walker, !any);
        }
        if (!leaves_go)
            continue;
        uint64_t hit = 0;
        FOR_EACH_WALKER(walk, at_leaves) {
            hit |= (uint64_t)visit(job, walker, walker->next - LEAF_TAG) << __builtin_ctzll(at_leaves);
        }
        moved &= any ? ~hit : moved;
        if (!any)
            FOR_EACH_WALKER(walk, hit) {
                walker->top = prune(walker);
            }
    }
    walk->count = 0;
}
