// A .stippel file: a scene's layers, by path, and the way that it is shown.
#pragma once

#include "stippel/layer.h"

enum { STP_SCENE_FILE_VERSION = 1, STP_MOST_VIEWPOINTS = 256 };

typedef struct {
    char name[STP_NAME_SIZE];
    stp_camera camera;
} stp_viewpoint;

// All that a scene file holds besides the layers.
typedef struct {
    stp_style style;
    bool has_camera;
    stp_camera camera; // without `has_camera`, only its angle of view and its projection count
    int width, height; // 0 unless given
    double scale;      // as in stp_frame
    bool trackball, auto_rotate;
    size_t viewpoint_count;
    stp_viewpoint viewpoints[STP_MOST_VIEWPOINTS];
} stp_presentation;

// Read and checked, with none of its data files opened yet.
typedef struct stp_scene_file stp_scene_file;

// A mistake is named by its line, or by the path of keys that leads to it.
stp_scene_file *stp_scene_file_read(const char *path, stp_error *error);
void stp_scene_file_free(stp_scene_file *file);

// A generated scene. `stp_demo_names` ends with NULL.
stp_scene_file *stp_scene_file_demo(const char *name, stp_error *error);
const char *const *stp_demo_names(void);

const stp_style *stp_scene_file_style(const stp_scene_file *file);

// The data files, folders and URLs that it names. Free it with stp_free_list.
char **stp_scene_file_inputs(const stp_scene_file *file);

// Adds the file's layers. One that cannot be opened becomes a layer of the kind STP_LAYER_MISSING.
// Where the scene is in another coordinate system than the file, layers and cameras are brought across.
bool stp_scene_add_file(stp_scene *scene, const stp_scene_file *file, stp_presentation *out,
                        const stp_progress *progress, stp_error *error);

// An existing file is replaced only by a complete one, and never if it is a layer's.
bool stp_scene_save(stp_scene *scene, const stp_presentation *shown, const char *path, stp_error *error);

// Fails if saving would replace a file that holds something more, such as a layer, a viewpoint or an option.
bool stp_scene_check_save(stp_scene *scene, const stp_presentation *shown, const char *path,
                          stp_error *error);

// Writes the visible meshes and solids, where they stand, as one PLY, OBJ or STL file. `note` says what was
// left out, or is "".
bool stp_scene_export_meshes(stp_scene *scene, const char *path, const stp_progress *progress, char note[512],
                             stp_error *error);
