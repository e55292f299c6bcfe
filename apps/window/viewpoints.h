// The named cameras of a scene. No two have the same name, since `render --viewpoint` goes by it.
#pragma once

#include "window/viewer.h"

stp_viewpoint *viewpoint_at(const viewer *model, size_t index);

// For one from a file: it counts as no change, and is not announced. A name that is taken gets a number.
bool viewpoints_append(viewer *model, const stp_viewpoint *added);

void viewpoints_add_present(viewer *model);
void viewpoints_rename(viewer *model, size_t index, const char *name);
void viewpoints_remove(viewer *model, size_t index);
