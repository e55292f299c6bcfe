// Triangles and volumes are drawn over the finished points, in tiles of their own that hold every sample of
// their pixels.
#pragma once

#include "render/plan.h"

enum {
    SURFACE_TILE_WIDTH = 96,
    SURFACE_TILE_HEIGHT = 72,
    PLANE_CELLS = SURFACE_TILE_WIDTH * SURFACE_TILE_HEIGHT + 16, // so that the planes do not share cache sets
    SAMPLE_CELLS = MOST_SAMPLES * PLANE_CELLS,
};
static const uint32_t NO_TRIANGLE = UINT32_MAX;

typedef struct {
    const planned_surface *planned;
    uint32_t index;                   // in its surface
    int16_t left, top, right, bottom; // the pixels that it may touch, both ends included
    float nearest;                    // depth
    uint32_t color;                   // its group's
    // Where each of its triangles has one colour and one normal, or is too small to show more, this is its
    // surface's place in the plan plus one. Otherwise it is 0.
    uint32_t plain;
    bool see_through;
} visible_patch;

// A triangle's id is its patch's place among the visible ones, times PATCH_TRIANGLES, plus its own in that.
typedef struct {
    // A plane for each sample. Colours are premultiplied.
    _Alignas(64) float depths[SAMPLE_CELLS];
    uint32_t ids[SAMPLE_CELLS];
    uint32_t colors[SAMPLE_CELLS];

    // See-through triangles are peeled from the front: each round finds the nearest between these two depths.
    float floors[SAMPLE_CELLS], ceilings[SAMPLE_CELLS];
    uint32_t fronts[SAMPLE_CELLS], backs[SAMPLE_CELLS];

    // What the volumes show between two depths.
    float reached[SAMPLE_CELLS], limits[SAMPLE_CELLS];
    uint32_t mist[SAMPLE_CELLS];

    const plan *drawn;
    const visible_patch *patches;
    int left, top, right, bottom; // the far ends excluded
    int samples;
    bool misty; // a volume may reach it
} surface_tile;

// Each edge of a triangle as a function of the pixel position, from `anchor`: factors for x and y, and a
// constant. Divided by their sum, they are the weights of the opposite corners.
typedef struct {
    float anchor[2], edges[3][3];
    bool faces_away;
} triangle_frame;

typedef struct {
    // Leaves the nearest triangle of these patches in the depths and ids, where it is nearer than they are.
    void (*draw)(surface_tile *cells, const uint32_t *patches, size_t count, bool peeling);
} triangle_kernels;

typedef struct {
    // Draws the opaque patches and then the others over `pixels`. `depths` is of the points, or NULL. Both
    // are the picture's.
    void (*compose)(surface_tile *cells, const uint32_t *patches, size_t opaque, size_t count,
                    const float *depths, uint32_t *pixels);
} compose_kernels;

typedef struct {
    // From ids to colours, where there is a triangle.
    void (*shade)(surface_tile *cells);
} shade_kernels;

typedef struct {
    // From `reached` and `limits` to `mist`.
    void (*trace)(surface_tile *cells);
    // The depth of what a pixel shows of the volumes, or INFINITY.
    float (*find_depth)(const plan *drawn, int x, int y, float farthest);
} volume_kernels;

SIMD_DECLARE(volume_kernels, volume_kernel_table);
SIMD_DECLARE(triangle_kernels, triangle_kernel_table);
SIMD_DECLARE(shade_kernels, shade_kernel_table);
SIMD_DECLARE(compose_kernels, compose_kernel_table);

// The patches that show, opaque ones first and then the nearest first, in `scratch`. False when memory runs
// out.
bool find_visible_patches(const plan *drawn, pool *workers, arena *scratch, visible_patch **out,
                          size_t *count);

// `tiles` has a place for each worker. It fails when memory runs out or the plan's progress cancels.
bool draw_surfaces(const plan *drawn, pool *workers, arena *scratch, surface_tile **tiles,
                   const float *depths, uint32_t *pixels, stp_error *error);
