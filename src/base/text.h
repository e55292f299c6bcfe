#pragma once

#include "stippel/base.h"

// Copies text from outside, up to a NUL or `limit` bytes, as valid UTF-8 that fits `size`. Control
// characters become spaces, so that it cannot steer a terminal, and spaces at the ends go.
void text_copy(char *out, size_t size, const void *text, size_t limit);

// A text file as UTF-8, whatever its byte-order mark says it is. Free it with g_free.
char *text_read_file(const char *path, stp_error *error);

// A colour's name or "#rrggbb", as 0xAARRGGBB, opaque. The second returns `out`, which has room for 16 bytes.
bool text_parse_color(const char *text, uint32_t *color);
char *text_format_color(char *out, uint32_t color);
