#include "render/backend.h"

#include "render/cpu/surface_tile.h"
#include "render/cpu/tile.h"

#include <stdlib.h>
#include <string.h>

static void draw_points(tile *cells, const plan *drawn) {
    g_autoptr(GArray) near = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < drawn->batch_count; i++) {
        const planned_batch *batch = &drawn->batches[i];
        if (batch->left < cells->right && batch->right >= cells->left && batch->top < cells->bottom &&
            batch->bottom >= cells->top)
            g_array_append_val(near, i);
    }
    SIMD_CHOOSE(raster_kernel_table)->draw(cells, drawn, (const uint32_t *)(void *)near->data, near->len);
}

// Meshes count as opaque, and lines not at all.
static void draw_triangles(surface_tile *cells, size_t count) {
    g_autoptr(GArray) near = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++) {
        const visible_patch *seen = &cells->patches[i];
        if (!seen->planned->shape->on_screen && seen->left < cells->right && seen->right >= cells->left &&
            seen->top < cells->bottom && seen->bottom >= cells->top)
            g_array_append_val(near, i);
    }
    for (int i = 0; i < PLANE_CELLS; i++) {
        cells->depths[i] = INFINITY;
        cells->ids[i] = NO_TRIANGLE;
    }
    SIMD_CHOOSE(triangle_kernel_table)->draw(cells, (const uint32_t *)(void *)near->data, near->len, false);
}

static picked what_shows(const plan *drawn, const tile *points, const surface_tile *triangles, int x, int y) {
    uint64_t key = points->keys[(y - points->top) * TILE_STRIDE + x - points->left];
    int cell = (y - triangles->top) * SURFACE_TILE_WIDTH + x - triangles->left;
    picked found = {.x = x, .y = y};
    memcpy(&found.depth, &(uint32_t){(uint32_t)(key >> 32)}, sizeof found.depth);
    float in_volume = drawn->volumes.count > 0
                          ? SIMD_CHOOSE(volume_kernel_table)
                                ->find_depth(drawn, x, y, fminf(found.depth, triangles->depths[cell]))
                          : INFINITY;
    if (in_volume < INFINITY) {
        found.depth = in_volume;
    } else if (triangles->depths[cell] < found.depth) {
        const visible_patch *seen = &triangles->patches[triangles->ids[cell] / PATCH_TRIANGLES];
        found.surface = seen->planned;
        found.index =
            seen->planned->shape
                ->triangles[(size_t)seen->index * PATCH_TRIANGLES + triangles->ids[cell] % PATCH_TRIANGLES];
        found.depth = triangles->depths[cell];
    } else if (key != EMPTY_KEY) {
        const planned_batch *batch = &drawn->batches[(uint32_t)key / BATCH_POINTS];
        found.block = plan_block(drawn, batch->block);
        found.index = batch->first + key % BATCH_POINTS;
    }
    return found;
}

bool cpu_pick(const plan *drawn, pool *workers, int x, int y, int radius, picked *out) {
    const view *looking = &drawn->looking;
    if (x < -radius || y < -radius || x >= looking->width + radius || y >= looking->height + radius)
        return false;
    g_autofree tile *points = aligned_alloc(_Alignof(tile), sizeof *points);
    g_autofree surface_tile *triangles = aligned_alloc(_Alignof(surface_tile), sizeof *triangles);
    arena scratch = {0};
    visible_patch *patches = NULL;
    size_t count = 0;
    *out = (picked){.depth = INFINITY};
    if (points && triangles && find_visible_patches(drawn, workers, &scratch, &patches, &count)) {
        points->left = triangles->left = MAX(x - radius, 0);
        points->top = triangles->top = MAX(y - radius, 0);
        points->right = triangles->right = MIN(x + radius + 1, looking->width);
        points->bottom = triangles->bottom = MIN(y + radius + 1, looking->height);
        triangles->drawn = drawn;
        triangles->patches = patches;
        triangles->samples = 1;
        draw_points(points, drawn);
        draw_triangles(triangles, count);
        // The nearest to the pixel, and among those the nearest to the eye.
        for (int row = points->top, best = radius * radius; row < points->bottom; row++) {
            for (int column = points->left; column < points->right; column++) {
                int distance = (column - x) * (column - x) + (row - y) * (row - y);
                if (distance > best)
                    continue;
                picked found = what_shows(drawn, points, triangles, column, row);
                if (found.depth < INFINITY &&
                    (distance < best || (distance == best && found.depth < out->depth))) {
                    *out = found;
                    best = distance;
                }
            }
        }
    }
    arena_free(&scratch);
    return out->depth < INFINITY;
}
