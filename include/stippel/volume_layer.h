// A volume in a scene: how it is drawn, its values, and the panels of its slices.
#pragma once

#include "stippel/layer.h"
#include "stippel/volume.h"

// As stp_scene_open, for a volume that needs options.
stp_layer_id stp_scene_open_volume(stp_scene *scene, const char *path, const stp_volume_options *options,
                                   const stp_progress *progress, stp_error *error);

// NULL unless the layer is a volume. Close it with stp_volume_close.
stp_volume *stp_layer_volume(stp_scene *scene, stp_layer_id id);

// In the order of the choices of "volume-mode" after "auto".
typedef enum {
    STP_VOLUME_SURFACE,
    STP_VOLUME_COMPOSITE,
    STP_VOLUME_MIP,
    STP_VOLUME_XRAY,
    STP_VOLUME_SLICES,
} stp_volume_mode;

// A layer's style with all that it leaves open filled in.
typedef struct {
    stp_volume_mode mode;
    bool labels;
    double threshold;
    stp_curve opacity, colors;
    double opacity_length; // in millimetres: 1, except in the presets for voxels much smaller than that
    bool is_signed;        // it has values on both sides of a background of 0, as a statistical map does
    double window[2];
} stp_volume_look;

// False unless the layer is a volume.
bool stp_layer_volume_look(stp_scene *scene, stp_layer_id id, stp_volume_look *out);

typedef struct {
    int index[3];
    int channels;     // 1, or 3 for colours
    double values[3]; // in real units
} stp_voxel;

// The one nearest to a position in the scene. False outside the volume.
bool stp_layer_voxel_at(stp_scene *scene, stp_layer_id id, const double position[3], stp_voxel *out);

// While a volume shows as slices, a picture is these four, by rows.
typedef enum { STP_PANEL_AXIAL, STP_PANEL_CORONAL, STP_PANEL_SAGITTAL, STP_PANEL_3D } stp_panel;

// Its left, top, width and height in a picture of that size.
void stp_panel_area(int width, int height, stp_panel panel, int area[4]);
stp_panel stp_panel_at(int width, int height, double x, double y);

// The camera that fills a panel when the frame has `camera`, whose target and scale all panels share, and
// where in the scene the slices cross. A slice lies at its camera's target. False if there are no panels.
bool stp_scene_panel_camera(stp_scene *scene, const stp_style *style, const stp_camera *camera,
                            stp_panel panel, stp_camera *out, double crosshair[3]);
