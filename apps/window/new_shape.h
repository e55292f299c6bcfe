// Where a new shape goes, and how large it is.
#pragma once

#include "window/steering.h"

// At the pivot, or else at what is in the middle of the view. It appears a moment later.
void add_shape_in_view(steering *camera, stp_shape_kind kind);

// The name of its kind, with a number if a layer has that one.
void name_new_shape(const viewer *model, stp_shape_kind kind, char name[STP_NAME_SIZE]);
