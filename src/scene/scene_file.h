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
    bool visible, has_pose;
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
    GArray *layers;         // of described_layer
    stp_presentation shown; // without its cameras
    described_camera camera, viewpoints[STP_MOST_VIEWPOINTS];
    scene_frame frame; // settled if the file has one
    char *assigned_crs, *assigned_height_unit;
};

// `folder` is what relative paths start from.
stp_scene_file *scene_file_parse(const char *text, const char *name, const char *folder, stp_error *error);
