// What one pass of a frame draws, worked out once for both back ends.
#pragma once

#include "render/coloring.h"
#include "render/look.h"
#include "render/surface_plan.h"
#include "render/volume_plan.h"
#include "scene/point_filter.h"

// How much of a block goes with a share of all the points around it.
typedef struct {
    float first, end;     // the stretch of that share which the block holds
    float overview_share; // a filter draws on no more than this
} detail_rule;

// A block in view. The plan holds a reference to each of the three.
typedef struct {
    cloud *layer;
    survey *overview;
    block *points;
    const cloud_file *file;
    affine to_scene, pose; // the second comes after the first, and only in drawing
    float area_scale;
    detail_rule detail;
    uint32_t count; // of its points that may be drawn
    float thinning; // how many of all the points around it each of those stands for
    projection onto;
    painter paint;
    bool filtered; // only the points in `points->shown` are drawn
    bool outline;  // its one point stands for the whole block
    size_t first_batch;
} planned_block;

typedef struct {
    uint32_t block;
    uint16_t first;                   // of the block's points
    uint16_t count : 15;              // none for a batch that is left out
    uint16_t reaches_eye : 1;         // some points may lie before the near plane
    float width;                      // of its points, in pixels at depth 1 or in an orthographic view
    float widest;                     // in pixels
    int16_t left, top, right, bottom; // the pixels that it may touch, both ends included
} planned_batch;

enum { MOST_LIGHT_RADIUS = 7 };

// How the picture is finished.
typedef struct {
    bool fill_holes;
    int light_radius;  // in pixels; 0 for no eye-dome lighting
    float light_slope; // turns a difference in depth into a slope, once divided by depth in a perspective
    uint32_t background;
} finish;

typedef struct {
    view looking;
    finish look;
    float narrowest, widest; // points, in pixels
    float points_per_pixel;  // what the level of detail aims at; INFINITY draws all
    float filter_boost;      // how many times more are looked at, to make up for those that a filter hides
    bool searches;  // for a filter that passes so few that all points are looked at, whatever that costs
    bool surrounds; // what is out of view is wanted too, for its shadows and reflections
    uint64_t color_stamp;
    point_filter shown;

    GArray *blocks; // of planned_block
    planned_batch *batches;
    size_t batch_count, batch_capacity;
    uint64_t points_drawn, blocks_drawn;

    GArray *surfaces; // of planned_surface; they are drawn with the last pass
    int samples;      // of each pixel, for those
    volume_plan volumes;
    bool inset; // it is one of a picture's panels, and what it does not draw is still needed
    const stp_progress *progress; // may cancel the drawing of volumes; NULL outside a frame
} plan;

static inline planned_block *plan_block(const plan *drawn, size_t index) {
    return &g_array_index(drawn->blocks, planned_block, index);
}

static inline planned_surface *plan_surface(const plan *drawn, size_t index) {
    return &g_array_index(drawn->surfaces, planned_surface, index);
}

// Releases the blocks, and keeps the memory for the next pass.
void plan_clear(plan *drawn);
void plan_clear_surfaces(plan *drawn);
void plan_clear_volumes(plan *drawn);
void plan_free(plan *drawn);

// Culls and sizes the batches of the plan's blocks. False when memory runs out.
bool plan_batches(plan *drawn, pool *workers);

// The mean surface that some of a block's points stand for, judged from a few of them.
float mean_point_area(const survey *overview, const affine *to_scene, const block *points, uint32_t first,
                      uint32_t count);

// How wide a point has to be, in scene units, for surfaces to look closed.
static inline float closing_width(float area) {
    return 1.45F * sqrtf(area);
}

// Few points may have no surface to close, and should still be seen. In pixels, or 0.
static inline double least_point_width(uint64_t points) {
    return points < 100 ? 8 : points < 5000 ? 3 : points < 50000 ? 2 : 0;
}

// The share of a block's points, each standing for `area`, that gives the plan's points per pixel at that
// depth. It may be below 0 or above 1.
static inline float share_needed(const plan *drawn, const detail_rule *rule, float area, float depth) {
    float magnification = view_magnification(&drawn->looking, depth);
    float share = area > 0 ? drawn->points_per_pixel * area * magnification * magnification : INFINITY;
    share = fmaxf(share, fminf(share * drawn->filter_boost, drawn->searches ? 1 : rule->overview_share));
    return (share - rule->first) / (rule->end - rule->first);
}
