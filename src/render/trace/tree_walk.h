// A ray's way through a tree of boxes, the nearest first. Only kernels include this.
#pragma once

#include "render/lanes.h"
#include "render/trace/box_tree.h"

typedef struct {
    tree_link link;
    float entry;
} waiting_branch;

typedef struct {
    f32x8 slopes[3], offsets[3]; // from a plane to the distance at which the ray crosses it
    size_t near_planes[3];       // in bytes from a node
    waiting_branch *top;
    waiting_branch stack[MOST_TREE_DEPTH * (TREE_WIDTH - 1)];
} tree_walk;

ALWAYS_INLINE void walk_begin(tree_walk *walk, tree_link root, vec origin, vec direction) {
    for (size_t axis = 0; axis < 3; axis++) {
        const float slope = 1 / (fabsf(direction[axis]) > 1e-18F ? direction[axis] : 1e-18F);
        walk->slopes[axis] = all_f32(slope);
        walk->offsets[axis] = all_f32(-origin[axis] * slope);
        walk->near_planes[axis] = (2 * axis + (slope < 0)) * sizeof(f32x8);
    }
    walk->stack[0] = (waiting_branch){root, 0};
    walk->top = walk->stack + (root != NULL);
}

// A bit for each child that the ray enters before `far`.
ALWAYS_INLINE unsigned enter_children(const tree_walk *walk, tree_link node, float far, f32x8 *entries) {
    f32x8 nears[3], fars[3];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        const size_t near = walk->near_planes[axis];
        nears[axis] = multiply_add(*(const f32x8 *)(const void *)(node + near), walk->slopes[axis],
                                   walk->offsets[axis]);
        fars[axis] = multiply_add(*(const f32x8 *)(const void *)(node + (near ^ sizeof(f32x8))),
                                  walk->slopes[axis], walk->offsets[axis]);
    }
    *entries = max_f32(max_f32(nears[0], nears[1]), max_f32(nears[2], all_f32(0)));
    return lane_bits(*entries <= min_f32(min_f32(fars[0], fars[1]), min_f32(fars[2], all_f32(far))));
}

// The next leaf that the ray enters before `far`, or NULL. Without `in_order`, any will do.
ALWAYS_INLINE const void *walk_on(tree_walk *walk, float far, bool in_order) {
    waiting_branch *top = walk->top;
    while (top > walk->stack) {
        waiting_branch next = *--top;
        if (in_order && next.entry > far)
            continue;
        for (;;) {
            if ((uintptr_t)next.link & 1) {
                walk->top = top;
                return next.link - 1;
            }
            const tree_link *children = ((const tree_node *)(const void *)next.link)->children;
            f32x8 entries;
            unsigned bits = enter_children(walk, next.link, far, &entries);
            if (!bits)
                break;
            const waiting_branch *siblings = top;
            next = (waiting_branch){children[__builtin_ctz(bits)], entries[__builtin_ctz(bits)]};
            while ((bits &= bits - 1)) {
                waiting_branch other = {children[__builtin_ctz(bits)], entries[__builtin_ctz(bits)]},
                               *place = top++;
                __builtin_prefetch(other.link);
                if (in_order && other.entry < next.entry) {
                    *place = next;
                    next = other;
                    continue;
                }
                for (; in_order && place > siblings && place[-1].entry < other.entry; place--)
                    *place = place[-1];
                *place = other;
            }
        }
    }
    return NULL;
}
