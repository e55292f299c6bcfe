// The side panel's page for the camera: how it turns, its viewpoints and its matrix.
#pragma once

#include "window/steering.h"

GtkWidget *views_page_new(steering *camera);
