#include "render/backend.h"

#include "render/cpu/tile.h"

#include <stdlib.h>

// The key nearest to the middle of the cells. Among those as near, the one nearest to the eye.
static uint64_t central_key(const tile *cells, int radius) {
    uint64_t best = EMPTY_KEY;
    int best_distance = radius * radius;
    for (int y = -radius; y <= radius; y++) {
        for (int x = -radius; x <= radius; x++) {
            uint64_t key = cells->keys[(y + radius) * TILE_STRIDE + x + radius];
            int distance = x * x + y * y;
            if (key != EMPTY_KEY && (distance < best_distance || (distance == best_distance && key < best))) {
                best = key;
                best_distance = distance;
            }
        }
    }
    return best;
}

bool cpu_pick(const plan *drawn, int x, int y, int radius, picked_point *out) {
    if (x < -radius || y < -radius || x >= drawn->looking.width + radius ||
        y >= drawn->looking.height + radius)
        return false;
    g_autofree tile *cells = aligned_alloc(_Alignof(tile), sizeof *cells);
    if (!cells)
        return false;
    cells->left = x - radius;
    cells->top = y - radius;
    cells->right = x + radius + 1;
    cells->bottom = y + radius + 1;
    g_autoptr(GArray) near = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < drawn->batch_count; i++) {
        const planned_batch *batch = &drawn->batches[i];
        if (batch->left < cells->right && batch->right >= cells->left && batch->top < cells->bottom &&
            batch->bottom >= cells->top)
            g_array_append_val(near, i);
    }
    SIMD_CHOOSE(raster_kernel_table)->draw(cells, drawn, (const uint32_t *)(void *)near->data, near->len);
    uint64_t key = central_key(cells, radius);
    if (key == EMPTY_KEY)
        return false;
    const planned_batch *batch = &drawn->batches[(uint32_t)key / BATCH_POINTS];
    *out = (picked_point){plan_block(drawn, batch->block), batch->first + key % BATCH_POINTS};
    return true;
}
