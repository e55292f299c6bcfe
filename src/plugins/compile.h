// From a plug-in's source to a shared library in the cache.
#pragma once

#include <glib.h>

// Returns the library's path, or NULL. Either way, what there is to say is added to `message`.
char *plugin_compile(const char *source, GString *message);
