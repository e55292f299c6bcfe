// What every layer has, whatever it holds. The scene's lock guards all of it.
#pragma once

#include "data/drawing.h"
#include "data/surface.h"
#include "data/volume.h"
#include "scene/cloud.h"
#include "stippel/volume_layer.h"

typedef struct {
    stp_layer_id id;
    stp_layer_kind kind;
    char name[256], note[512];
    stp_error problem; // a cloud has its own name, note and problem
    bool visible;
    stp_layer_style style;
    stp_pose pose;
    bool has_pose;       // until then it lies where its file says
    bool has_pivot;      // until then the pose's pivot and position count from the middle of the data
    double spin_degrees; // on top of the pose

    // Where it comes from: one of these three.
    char *path; // absolute, or a URL
    const char *demo;
    stp_shape *shape;
    stp_volume_options reading; // of `path`

    cloud *points; // the scene's list of clouds holds the reference
    surface *solid;
    stp_volume *voxels;
    stp_volume *even; // the same with even slices, for drawing
    GArray *outline;  // of `solid`, as double[3]
    texture *image;   // the style's
    drawing *lines;   // as they were read or made
    drawing *placed;  // in the scene, before the pose; NULL if they cannot be
    uint64_t placed_version;

    affine to_scene; // from `solid`, `voxels` or `placed`, or from where the cloud lies without a pose
} layer_entry;

// `path` may be NULL.
layer_entry *layer_create(stp_layer_kind kind, const char *name, const char *path);
void layer_free(layer_entry *layer);

// Makes the mesh a layer's. False when memory runs out.
bool layer_take_mesh(const stp_scene *scene, layer_entry *layer, stp_mesh *mesh, stp_error *error);

bool pose_check(const stp_pose *pose, stp_error *error);

// With a pose that has been checked. The layer has to be settled afterwards.
void layer_pose(layer_entry *layer, const stp_pose *pose);

// Its pose, with `middle` as the pivot unless it has one of its own.
stp_pose layer_pose_about(const layer_entry *layer, const double middle[3]);

// What a pose does to positions in a frame. A shape turns about its own 0.
affine pose_motion(const stp_pose *pose, const scene_frame *frame, bool of_shape);

// Adds to a note, unless it says that already.
void note_append(char note[512], const char *more);

// `files` are those that `path` stands for.
stp_layer_id scene_open_cloud(stp_scene *scene, const char *path, char **files, const stp_progress *progress,
                              stp_error *error);

// Takes the volume, which may be NULL after a failure. `path` and `options` may be NULL too.
stp_layer_id scene_add_volume(stp_scene *scene, stp_volume *volume, const char *path,
                              const stp_volume_options *options, stp_error *error);
void layer_set_reading(layer_entry *layer, const stp_volume_options *options);

// Takes the layer.
stp_layer_id scene_add_layer(stp_scene *scene, layer_entry *layer);

// The rest is called with the lock held.
layer_entry *scene_find_layer(const stp_scene *scene, stp_layer_id id);
stp_layer_id scene_insert_layer(stp_scene *scene, layer_entry *layer);

// Does nothing unless that layer is set aside.
void scene_put_back(stp_scene *scene, stp_layer_id id);

// After layers have come or gone: settles the frame, and every layer in it.
void scene_layers_changed(stp_scene *scene);

// Brings `placed` up to date for the layers from GeoJSON, and lends a frame to a scene that has none.
void scene_place_overlays(stp_scene *scene);

// Brings `to_scene` up to date.
void layer_settle(const stp_scene *scene, layer_entry *layer);

// From a layer's own coordinates to the world's.
affine layer_to_world(const stp_scene *scene, const layer_entry *layer);

bool layer_voxel_at(const layer_entry *layer, const double position[3], stp_voxel *out);

static inline bool layer_is_overlay(const layer_entry *layer) {
    return layer->lines && !layer->shape;
}

static inline bool layer_shows_rays(const layer_entry *layer) {
    return layer->shape && layer->shape->kind == STP_SHAPE_CAMERA;
}

// Where it is in the scene. Empty if it has nothing to draw.
box layer_bounds(const layer_entry *layer);

// The same before its pose and its spin.
box layer_rest_bounds(const stp_scene *scene, const layer_entry *layer);

// What the grid, the axes and the camera are made to suit: the main layer and those around it. Overlays count
// only where there is nothing else. Empty if nothing shows.
box scene_core_bounds(const stp_scene *scene);

// Of the visible layers that belong with the one nearest to a position, overlays included.
box scene_bounds_around(const stp_scene *scene, const double position[3]);

// An overlay may cover a whole county, so it counts only this near to the core.
static inline double overlay_reach(const box *core) {
    return box_longest_side(core) / 2;
}

// Whether it lies too far from the core to share a picture with it.
bool layer_strays(const layer_entry *layer, const box *core);

// Says so in `note` if it does.
void layer_note_straying(const stp_scene *scene, const layer_entry *layer, char note[512]);

// Where the axes start: at the origin if that is near the data, and else at its corner. Returns their length.
double scene_axes(const box *core, double origin[3]);

// Of the visible layers, with or without the overlays, which may reach far beyond the rest.
box scene_bounds(const stp_scene *scene, bool overlays);
