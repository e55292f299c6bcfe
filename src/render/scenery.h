// What rays can hit in a frame: the choice of points, their trees, and the world that holds them with the
// meshes and volumes. It is kept for as long as it fits the scene.
#pragma once

#include "render/trace/world.h"
#include "stippel/render.h"

// All zeros is a new one.
typedef struct {
    world objects;
    uint64_t stamp; // changes whenever the objects do

    GArray *trees;    // of point_tree; NULL until they are whole
    uint64_t content; // stands for the clouds, colours and filter that they were made from
    uint64_t detail;  // and for how many points of each block
    double target[3]; // near which they are finest
    bool thinned;
    uint64_t lent_bytes;
} scenery;

typedef struct {
    stp_scene *scene;
    const stp_frame *frame;
    plan *drawn; // with its view, filter, surfaces and volumes; its blocks are cleared
    const color_scheme *colors;
    GArray *visible;
    const stp_ray_grids *seen_by; // what the detail has to suit, in place of the plan's view; or NULL
    uint64_t other_bytes;         // that the caller needs besides
    bool only_rays;               // the frame draws no points in any other way
    bool waits;                   // for the points that it needs
} scenery_request;

typedef struct {
    bool usable;         // there are objects, if perhaps with the detail of an earlier view
    bool final;          // waiting would change nothing
    bool wished;         // the loader has been asked for points
    double completeness; // of those
} scenery_state;

// Call these without the scene's lock. A preview builds nothing.
bool scenery_update(scenery *self, const scenery_request *request, scenery_state *out, stp_error *error);
void scenery_free(scenery *self, stp_scene *scene);

// Stands for all that there is to hit, whatever the view.
uint64_t scenery_fingerprint(const scenery_request *request);
