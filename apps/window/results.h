// The files that algorithms write. Each has a folder of its own under the user's data folder.
#pragma once

#include "window/viewer.h"

// A name that no other result has, in a new folder; NULL with errno set on failure. Free it with g_free.
char *result_new_path(viewer *model, const char *layer_name, const char *algorithm, const char *extension);

bool is_result(const char *path);

// Its file name without the letters that make it unique. Free it with g_free.
char *result_plain_name(const char *path);

// Does nothing unless this window has made that file, and has not been told to keep it.
void result_delete(viewer *model, const char *path);

// The first spares those that the layers show from the second, which is for when the window closes.
void results_keep_shown(viewer *model);
void results_delete_rest(viewer *model);
