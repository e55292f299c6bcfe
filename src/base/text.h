#pragma once

#include <stddef.h>

// Copies text from outside, up to a NUL or `limit` bytes, as valid UTF-8 that fits `size`. Control
// characters become spaces, so that it cannot steer a terminal, and spaces at the ends go.
void text_copy(char *out, size_t size, const void *text, size_t limit);
