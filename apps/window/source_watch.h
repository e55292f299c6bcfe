// Tells when a file has been saved with another content, also by an editor that replaces it.
#pragma once

typedef struct source_watch source_watch;

source_watch *source_watch_create(const char *path, void (*saved)(void *user), void *user);
void source_watch_destroy(source_watch *self);
