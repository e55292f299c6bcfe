// The two records that make a LAZ file a Cloud Optimized Point Cloud.
#pragma once

#include <stdint.h>
#include <string.h>

enum { COPC_INFO_RECORD = 1, COPC_HIERARCHY_RECORD = 1000, COPC_DEEPEST = 30 };

typedef struct {
    double center[3], half_size, spacing;
    uint64_t root_page_position, root_page_bytes;
    double time_range[2];
    uint64_t reserved[11];
} copc_info;

typedef struct {
    int32_t depth, cell[3];
} copc_key;

typedef struct {
    copc_key key;
    uint64_t position;
    int32_t bytes;
    int32_t points; // -1: the position is that of another page
} copc_entry;

_Static_assert(sizeof(copc_info) == 160 && sizeof(copc_entry) == 32, "these are stored as they are");

static inline copc_key copc_parent(copc_key key) {
    return (copc_key){key.depth - 1, {key.cell[0] >> 1, key.cell[1] >> 1, key.cell[2] >> 1}};
}

// For sorting and searching anything that begins with a key. Parents come before their children.
static inline int copc_compare_keys(const void *a, const void *b) {
    const copc_key *first = a, *second = b;
    return first->depth != second->depth ? first->depth - second->depth
                                         : memcmp(first->cell, second->cell, sizeof first->cell);
}
