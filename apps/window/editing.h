// The user's changes to layers, most of which can be undone. What the library refuses becomes a notice.
#pragma once

#include "window/viewer.h"

void edit_add_shape(viewer *model, const stp_shape *shape, const stp_pose *pose);
void edit_remove(viewer *model, stp_layer_id id);
void edit_visibility(viewer *model, stp_layer_id id, bool visible);
void edit_pose(viewer *model, stp_layer_id id, const stp_pose *pose);
void edit_stand_on(viewer *model, stp_layer_id id, const double place[3]); // in the scene
void edit_layer_style(viewer *model, stp_layer_id id, const stp_layer_style *style);

// These are for the selected layer.
void edit_replace_shape(viewer *model, stp_shape shape); // it keeps its name, place and style
void edit_name(viewer *model, const char *name);
void edit_layer_option(viewer *model, const stp_option *option, const char *value);
bool can_pose_layer(const viewer *model);

// A file goes back to where it says that it lies, and a shape to how it came into the window.
void edit_reset_pose(viewer *model);
