// Paths that keep their meaning when they are stored. Free the results with g_free.
#pragma once

#include "base/error.h"

// Links among the folders are resolved, as the system resolves "..". The last part stays as it is.
char *path_make_absolute(const char *path);

// The way from a folder to a path, both absolute.
char *path_make_relative(const char *path, const char *folder);

// Where a helper program of that name is.
char *path_beside_program(const char *name);

// Fails if `path` is one of `inputs`, which ends with NULL, under any name.
bool path_check_output(const char *path, char *const *inputs, stp_error *error);

// Up to `most` of the files in a folder and below it that count, sorted. NULL on failure.
GPtrArray *path_list_folder(const char *path, bool (*counts)(const char *path), size_t most,
                            stp_error *error);
