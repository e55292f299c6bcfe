// The files that were opened lately, kept in the desktop's list of recent files.
#pragma once

#include "window/viewer.h"

#include <gtk/gtk.h>

void recent_add(const char *path);

// A heading and a button for each, newest first; nothing while there are none. It is filled when shown.
GtkWidget *recent_list_new(viewer *model);
