// Closing pinholes, and eye-dome lighting. gl/finish.comp does the same.
#include "render/cpu/tile.h"
#include "render/lanes.h"

// A pixel between two opposite neighbours that are both much nearer is a gap in their surface, and takes
// the farther of the two. Outlines do not grow, since they have a neighbour on one side only.
static void fill_holes(tile *cells, const view *looking) {
    static const int OPPOSITES[] = {1, TILE_STRIDE, TILE_STRIDE + 1, TILE_STRIDE - 1};
    float gap = HOLE_DEPTH_PIXELS / (float)looking->focal;
    float factor = looking->orthographic ? 1 : 1 - gap, offset = looking->orthographic ? gap : 0;
    for (int y = 1; y < cells->bottom - cells->top - 1; y++) {
        for (int i = y * TILE_STRIDE + 1, end = i + cells->right - cells->left - 2; i < end; i += LANES) {
            f32x8 depth = load_f32x8(cells->depths + i), limit = depth * factor - offset;
            i32x8 color = load_i32x8(cells->colors + i);
#pragma GCC unroll 4
            for (size_t pair = 0; pair < G_N_ELEMENTS(OPPOSITES); pair++) {
                int step = OPPOSITES[pair];
                f32x8 before = load_f32x8(cells->depths + i - step),
                      after = load_f32x8(cells->depths + i + step);
                f32x8 farther = max_f32(before, after);
                i32x8 closes = farther < limit;
                limit = min_f32(farther, limit);
                depth = select_f32(closes, farther, depth);
                color = select_i32(closes,
                                   select_i32(before > after, load_i32x8(cells->colors + i - step),
                                              load_i32x8(cells->colors + i + step)),
                                   color);
            }
            store_x8(cells->filled_depths + i, (i32x8)depth);
            store_x8(cells->filled_colors + i, color);
        }
    }
}

// How much a neighbour shades the pixel: by how steeply it stands in front, with diminishing returns.
ALWAYS_INLINE f32x8 shadow_of(const float *neighbor, f32x8 depth, f32x8 slope) {
    return min_f32(max_f32((depth - load_f32x8(neighbor)) * slope, all_f32(0)), all_f32(LIGHT_STEEPEST));
}

ALWAYS_INLINE i32x8 light(const float *depths, i32x8 color, const plan *drawn) {
    int across = drawn->look.light_radius, down = across * TILE_STRIDE;
    f32x8 depth = load_f32x8(depths);
    f32x8 slope =
        drawn->looking.orthographic ? all_f32(drawn->look.light_slope) : drawn->look.light_slope / depth;
    f32x8 shadow = shadow_of(depths - across, depth, slope) * LIGHT_FROM_LEFT +
                   shadow_of(depths + across, depth, slope) * LIGHT_FROM_RIGHT +
                   shadow_of(depths - down, depth, slope) * LIGHT_FROM_ABOVE +
                   shadow_of(depths + down, depth, slope) * LIGHT_FROM_BELOW;
    u32x8 brightness = (u32x8) __builtin_convertvector(256 / (1 + shadow), i32x8), bits = (u32x8)color;
    return (i32x8)(((bits & 0xFF00FF) * brightness >> 8 & 0xFF00FF) |
                   ((bits & 0xFF00) * brightness >> 8 & 0xFF00) | 0xFF000000);
}

static void finish_tile(tile *cells, const plan *drawn, int apron, uint32_t *out, float *out_depths) {
    const float *depths = cells->depths;
    const uint32_t *colors = cells->colors;
    if (drawn->look.fill_holes) {
        fill_holes(cells, &drawn->looking);
        depths = cells->filled_depths;
        colors = cells->filled_colors;
    }
    int width = cells->right - cells->left - 2 * apron;
    i32x8 background = (i32x8)((u32x8){0} + drawn->look.background);
    for (int y = apron; y < cells->bottom - cells->top - apron; y++, out += drawn->looking.width) {
        if (out_depths)
            memcpy(out_depths + (size_t)(y - apron) * (size_t)drawn->looking.width,
                   depths + (y * TILE_STRIDE + apron), (size_t)width * sizeof *depths);
        for (int x = 0, i = y * TILE_STRIDE + apron; x < width; x += LANES, i += LANES) {
            i32x8 color = load_i32x8(colors + i);
            if (drawn->look.light_radius > 0)
                color = light(depths + i, color, drawn);
            color = select_i32(load_f32x8(depths + i) < INFINITY, color, background);
            if (LIKELY(x + LANES <= width))
                store_x8(out + x, color);
            else
                memcpy(out + x, &color, (size_t)(width - x) * sizeof *out);
        }
    }
}

const finish_kernels SIMD_NAME(finish_kernel_table) = {finish_tile};
