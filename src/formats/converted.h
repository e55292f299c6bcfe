// Files that a plug-in in the user's folder reads. The program stippel-reader runs it and leaves a LAS file
// in the cache, so no plug-in is ever loaded here. Without plug-ins, it is not even started.
#pragma once

#include "base/byte_source.h"

// The lines that stippel-reader prints begin with one of these. Without a file, it tells the extensions.
#define SAYS_EXTENSIONS "extensions "
#define SAYS_UNUSABLE "unusable " // the path of a plug-in
#define SAYS_READING "reading "   // likewise
#define SAYS_PROGRESS "progress "
#define SAYS_FAILED "failed "
#define SAYS_CONVERTED "converted "

typedef enum { CONVERTED, CONVERSION_FAILED, NO_READER } conversion;

// Makes a local file's `bytes` those of LAS, under the same path and name.
conversion converted_open(byte_source *bytes, const stp_progress *progress, stp_error *error);

// Those of all readers, as in stp_reader. NULL without plug-ins. Free it with g_free.
char *converted_extensions(void);

bool has_extension_among(const char *path, const char *extensions);
