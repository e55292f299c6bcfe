// A file on a web server, read by range requests.
#pragma once

#include "base/byte_source.h"

bool http_is_url(const char *path);

// The URL without the password and the query, which often holds a token. Free it with g_free.
char *http_public_name(const char *url);

// Fills in `remote`, `size` and `version`.
bool http_open(byte_source *bytes, stp_error *error);
void http_close(http_file *remote);

// The pieces are fetched at the same time.
bool http_read(const byte_source *bytes, const byte_piece *pieces, size_t count, stp_error *error);

// Lets `progress`, which may be NULL, cancel this thread's waits for a server. Returns the one before it.
const stp_progress *http_watch(const stp_progress *progress);
