// Which blocks a frame shows, and how many points of each.
#pragma once

#include "render/plan.h"

typedef struct {
    cloud *layer; // with a reference
    cloud_slot *slot;
    affine pose; // as it was when the frame began
    float area_scale;
    float nearest;   // depth
    float interest;  // below 1 where it is out of view
    float urgency;   // larger for blocks that are nearer to the middle of the picture
    uint32_t needed; // for a complete picture
} visible_block;

// Everything here is called with the scene's lock held.

// Replaces the array's contents by the blocks in view, with the points that the plan's detail needs.
void select_visible(GArray *visible, const stp_scene *scene, const plan *drawn);
void selection_clear(GArray *visible);

// Asks the loader for the blocks from `first` on, as many as fit in memory together, and returns the end.
size_t wish_for_pass(stp_scene *scene, const GArray *visible, size_t first);

// Whether they fit in memory together.
bool selection_fits(const stp_scene *scene, const GArray *visible);

// Asks for all blocks, with less detail if that does not fit. Returns the share that is in memory.
double wish_for_all(stp_scene *scene, GArray *visible);

// Adds blocks to the plan, with as many of their points as its detail calls for and memory holds.
void plan_visible(plan *drawn, const stp_scene *scene, const color_scheme *colors, const GArray *visible,
                  size_t first, size_t end);
