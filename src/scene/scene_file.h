// A scene file between its text and a scene.
#pragma once

#include "scene/scene.h"
#include "stippel/scene_file.h"

#define SCENE_FILE_FORMAT "stippel-scene"

typedef struct {
    char *name, *path; // either may be NULL
    const char *demo;
    stp_shape *shape;
    stp_volume_options reading;
    bool visible, has_pose, has_pivot;
    double spin_degrees;
    stp_layer_style style;
    stp_pose pose;
} described_layer;

// In world coordinates. With an eye, the camera's distance and rotation are still to be worked out.
typedef struct {
    stp_camera camera;
    bool has_eye;
    double eye[3], roll;
} described_camera;

struct stp_scene_file {
    char *name;
    GArray *layers;         // of described_layer
    stp_presentation shown; // without its cameras
    described_camera camera, viewpoints[STP_MOST_VIEWPOINTS];
    scene_frame frame; // settled if the file has one
    char *assigned_crs, *assigned_height_unit;
};

// `folder` is what relative paths start from.
stp_scene_file *scene_file_parse(const char *text, const char *name, const char *folder, stp_error *error);

// What saving to `path` would write. Free it with g_free.
char *scene_file_text(stp_scene *scene, const stp_presentation *shown, const char *path, stp_error *error);

// The rest is called with the lock held, once the file's layers have been added with ids above `after`.

// The frame that the file would have if it were opened alone.
void scene_file_own_frame(const stp_scene *scene, const stp_scene_file *file, stp_layer_id after,
                          scene_frame *out);

// Whether the same world coordinates mean different places.
bool frames_differ(const scene_frame *a, const scene_frame *b);

// Brings its layers, and the cameras in `shown`, from its own frame into the scene's.
bool scene_file_carry(stp_scene *scene, const scene_frame *own, stp_layer_id after, stp_presentation *shown,
                      const char *name, stp_error *error);
