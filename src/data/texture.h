// A picture for a mesh, with ever smaller copies for looking at it from afar.
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { MOST_TEXTURE_SIDE = 32768, MOST_TEXTURE_LEVELS = 16 };

// Rows from the top. A pixel is 0xAARRGGBB with premultiplied alpha.
typedef struct {
    int width, height;
    uint32_t *pixels;
} texture_level;

typedef struct {
    atomic_int references;
    texture_level levels[MOST_TEXTURE_LEVELS]; // each half the size of the last, rounded down, to 1 by 1
    int level_count;
    bool see_through; // some pixel is not opaque
    size_t bytes;
    GBytes *file; // what it was decoded from, so that it can be written as it came; or NULL
} texture;

// The caller fills the first level and then finishes it. NULL when memory runs out.
texture *texture_create(int width, int height);
void texture_finish(texture *image);

texture *texture_keep(texture *image);
void texture_release(texture *image);
