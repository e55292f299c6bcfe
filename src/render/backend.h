// What turns a plan into pixels.
#pragma once

#include "render/plan.h"
#include "stippel/picture.h"

typedef struct backend backend;

// A back end's own struct begins with this.
struct backend {
    char name[128];
    // Draws one pass, over the earlier ones unless it is the first. The last pass is given the picture.
    bool (*draw)(backend *self, const plan *drawn, bool first, stp_picture *picture, stp_error *error);
    void (*destroy)(backend *self);
};

backend *cpu_backend_create(stp_context *context);

// With `hardware_only`, a software OpenGL counts as none.
backend *gl_backend_create(stp_context *context, bool hardware_only, stp_error *error);

// A point of a block, a triangle of a mesh, or with neither a place in a volume.
typedef struct {
    const planned_block *block;
    const planned_surface *surface;
    size_t index;
    int x, y; // the pixel that shows it
    float depth;
} picked;

// Draws a small part of the plan again on the CPU, whichever back end drew it, and sees what is there.
bool cpu_pick(const plan *drawn, pool *workers, int x, int y, int radius, picked *out);
