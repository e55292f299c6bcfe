// Finding and loading plug-ins. Loading one runs its code, so load only what the user has named or installed.
#pragma once

#include "stippel/base.h"
#include "stippel/plugin.h"

typedef struct {
    char *path;    // absolute
    char *library; // what was loaded: the same, or the compiled file in the cache
    size_t algorithm_count, reader_count;
    stp_algorithm algorithms[STP_MOST_EXPORTS];
    stp_reader readers[STP_MOST_EXPORTS];
} stp_plugin;

// $XDG_DATA_HOME/stippel/plugins, which need not exist. Free it with free.
char *stp_plugin_folder(void);

// The ".c" and ".so" files in that folder, sorted. It loads none. Free it with stp_free_list.
char **stp_plugin_list(void);

// A ".c" file is compiled first, unless the cache has it; any other is a shared library. `message` gets the
// reason for a failure, or else the compiler's warnings or NULL. It may have many lines; free it with free.
stp_plugin *stp_plugin_load(const char *path, char **message);

// Its code stays in memory. NULL is fine.
void stp_plugin_free(stp_plugin *plugin);
