// The part of the cache that holds compiled plug-ins, and the files that their readers have converted.
#pragma once

#include "base/error.h"

// Makes it if need be. NULL also if others could put code in it. Free it with g_free.
char *plugin_cache_open(stp_error *error);

// "FOLDER/SUBJECT-STATE.EXTENSION", with hashes of those two texts. Free it with g_free.
char *plugin_cache_path(const char *folder, const char *subject, const char *state, const char *extension);

// Removes the files for the other states of the subject that `path` is for.
void plugin_cache_drop_others(const char *path);

// A folder with all that is in it, or a file. Links are not followed.
bool plugin_cache_remove(const char *path);

bool plugin_cache_clear(stp_error *error);
