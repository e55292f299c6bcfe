// The algorithms that `stippel run` can find. Plug-ins are loaded when they are asked for, and stay.
#pragma once

#include "stippel/plugin_loading.h"

#include <glib.h>

typedef struct {
    char *path;
    stp_plugin *plugin; // NULL if it cannot be used
    char *message;      // why not, or else the compiler's warnings or NULL
} catalog_entry;

bool catalog_is_path(const char *word);

// It prints the message. NULL if the plug-in cannot be used.
const stp_plugin *catalog_load(const char *path);

// Of catalog_entry pointers: everything in the user's folder.
const GPtrArray *catalog_installed(void);

// A name, a plug-in's path, or "PATH:NAME". It prints why there is none, and returns an exit status.
int catalog_find(const char *word, const stp_algorithm **out);

// NULL for a built-in algorithm.
const stp_plugin *catalog_owner(const stp_algorithm *algorithm);
