// Showing and copying the 4x4 matrix of the selected layer or of the camera.
#pragma once

#include "window/viewer.h"

#include <gtk/gtk.h>

typedef enum { MATRIX_OF_LAYER, MATRIX_OF_CAMERA } matrix_kind;

// It starts folded, with the button that copies beside its title.
GtkWidget *matrix_panel_new(viewer *model, matrix_kind kind);

// Four lines of four numbers that read back exactly.
void matrix_copy(viewer *model, matrix_kind kind);
