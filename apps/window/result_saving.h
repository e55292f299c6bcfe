// Results that leave the window's own folder: with a scene, or as a file.
#pragma once

#include "window/viewer.h"

// The first copies the layers' results into a folder beside a scene file that is about to be written. The
// second then has that file refer to the copies.
bool results_copy_beside(const viewer *model, const char *scene_path, stp_error *error);
bool results_refer_beside(const viewer *model, const char *scene_path, stp_error *error);

// In the background. Another extension than the result's converts it.
void save_result(viewer *model, const char *result, const char *chosen);
