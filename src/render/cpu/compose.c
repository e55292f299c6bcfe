// A tile from the points' pixels to the finished ones: opaque triangles, see-through ones and volumes, and
// the mean of each pixel's samples. gl/compose.comp does the same.
#include "render/cpu/surface_tile.h"
#include "render/lanes.h"

enum { PIXEL_CELLS = SURFACE_TILE_WIDTH * SURFACE_TILE_HEIGHT };

// Both are premultiplied.
ALWAYS_INLINE i32x8 lay_over(i32x8 front, i32x8 back) {
    u32x8 clear = 255 - ((u32x8)front >> 24);
    u16x16 share = (u16x16)(clear | clear << 16), even = ((u16x16)back & 255) * share + 128,
           odd = ((u16x16)back >> 8) * share + 128;
    return (i32x8)((u32x8)front + (u32x8)((even + (even >> 8)) >> 8 | ((odd + (odd >> 8)) & 0xFF00)));
}

static void copy_in(const surface_tile *cells, void *plane, const void *picture) {
    for (size_t y = (size_t)cells->top; y < (size_t)cells->bottom; y++)
        memcpy((uint32_t *)plane + (y - (size_t)cells->top) * SURFACE_TILE_WIDTH,
               (const uint32_t *)picture + y * (size_t)cells->drawn->looking.width + cells->left,
               (size_t)(cells->right - cells->left) * sizeof(uint32_t));
}

static void clear(surface_tile *cells, const float *depths) {
    for (int i = 0; i < PLANE_CELLS; i++)
        cells->depths[i] = INFINITY;
    if (depths)
        copy_in(cells, cells->depths, depths);
    for (size_t sample = 1; sample < (size_t)cells->samples; sample++)
        memcpy(cells->depths + sample * PLANE_CELLS, cells->depths, PLANE_CELLS * sizeof *cells->depths);
    memset(cells->ids, 0xFF, (size_t)cells->samples * PLANE_CELLS * sizeof *cells->ids);
}

// Takes the volumes under what is in front, as far as the layer that has just been drawn, or else to the end.
static void take_mist(surface_tile *cells, bool to_layer) {
    for (int i = 0; i < cells->samples * PLANE_CELLS; i += LANES) {
        i32x8 open = (u32x8)load_i32x8(cells->fronts + i) < 0xFF000000;
        if (to_layer)
            open &= load_i32x8(cells->ids + i) != (int32_t)NO_TRIANGLE;
        store_x8(cells->limits + i,
                 select_i32(open, load_i32x8((to_layer ? cells->depths : cells->ceilings) + i),
                            load_i32x8(cells->reached + i)));
    }
    SIMD_NAME(volume_kernel_table).trace(cells);
    for (int i = 0; i < cells->samples * PLANE_CELLS; i += LANES) {
        store_x8(cells->fronts + i, lay_over(load_i32x8(cells->fronts + i), load_i32x8(cells->mist + i)));
        store_x8(cells->reached + i, load_i32x8(cells->limits + i));
    }
}

// Takes one layer under those in front of it. False if there is no need for another.
static bool take_layer(surface_tile *cells) {
    i32x8 any = {0};
    for (int i = 0; i < cells->samples * PLANE_CELLS; i += LANES) {
        i32x8 found = load_i32x8(cells->ids + i) != (int32_t)NO_TRIANGLE;
        i32x8 front = lay_over(load_i32x8(cells->fronts + i), load_i32x8(cells->colors + i) & found),
              open = found & ((u32x8)front < 0xFF000000);
        store_x8(cells->fronts + i, front);
        store_x8(cells->floors + i, load_i32x8(cells->depths + i));
        store_x8(cells->depths + i, load_i32x8(cells->ceilings + i) & open);
        store_x8(cells->ids + i, (i32x8){0} - 1);
        any |= open;
    }
    return lane_bits(any) != 0;
}

static void peel(surface_tile *cells, const uint32_t *patches, size_t count) {
    size_t bytes = (size_t)cells->samples * PLANE_CELLS * sizeof(uint32_t);
    memcpy(cells->ceilings, cells->depths, bytes);
    memset(cells->fronts, 0, bytes);
    if (cells->misty)
        memset(cells->reached, 0, bytes);
    if (count > 0) {
        memset(cells->floors, 0, bytes);
        memset(cells->ids, 0xFF, bytes);
    }
    for (int layers = 0; count > 0 && layers < MOST_SEE_THROUGH_LAYERS; layers++) {
        SIMD_NAME(triangle_kernel_table).draw(cells, patches, count, true);
        SIMD_NAME(shade_kernel_table).shade(cells);
        if (cells->misty)
            take_mist(cells, true);
        if (!take_layer(cells))
            break;
    }
    if (cells->misty)
        take_mist(cells, false);
    for (int i = 0; i < cells->samples * PLANE_CELLS; i += LANES)
        store_x8(cells->backs + i, lay_over(load_i32x8(cells->fronts + i), load_i32x8(cells->backs + i)));
}

static void write_means(const surface_tile *cells, uint32_t *pixels) {
    const int width = cells->right - cells->left;
    for (int y = cells->top; y < cells->bottom; y++) {
        const uint32_t *row = cells->backs + (size_t)(y - cells->top) * SURFACE_TILE_WIDTH;
        uint32_t means[SURFACE_TILE_WIDTH];
        for (int x = 0; cells->samples > 1 && x < width; x += LANES) {
            u16x16 even = (u16x16){0} + MOST_SAMPLES / 2, odd = even;
            for (size_t sample = 0; sample < MOST_SAMPLES; sample++) {
                even += (u16x16)load_i32x8(row + sample * PLANE_CELLS + x) & 255;
                odd += (u16x16)load_i32x8(row + sample * PLANE_CELLS + x) >> 8;
            }
            store_x8(means + x, (i32x8)(even / MOST_SAMPLES | odd / MOST_SAMPLES << 8));
        }
        memcpy(pixels + (size_t)y * (size_t)cells->drawn->looking.width + cells->left,
               cells->samples > 1 ? means : row, (size_t)width * sizeof *pixels);
    }
}

static void compose(surface_tile *cells, const uint32_t *patches, size_t opaque, size_t count,
                    const float *depths, uint32_t *pixels) {
    clear(cells, depths);
    if (opaque > 0) {
        SIMD_NAME(triangle_kernel_table).draw(cells, patches, opaque, false);
        SIMD_NAME(shade_kernel_table).shade(cells);
    }
    copy_in(cells, cells->backs, pixels);
    for (int i = 0; i < PIXEL_CELLS; i += LANES) {
        i32x8 behind = load_i32x8(cells->backs + i);
        for (int cell = i; cell < cells->samples * PLANE_CELLS; cell += PLANE_CELLS)
            store_x8(cells->backs + cell, select_i32(load_i32x8(cells->ids + cell) == (int32_t)NO_TRIANGLE,
                                                     behind, load_i32x8(cells->colors + cell)));
    }
    if (count > opaque || cells->misty)
        peel(cells, patches + opaque, count - opaque);
    write_means(cells, pixels);
}

const compose_kernels SIMD_NAME(compose_kernel_table) = {compose};
