// The surfaces and textures that are on the card. What a frame does not use is dropped after it.
#pragma once

#include "base/pool.h"
#include "render/gl/context.h"
#include "render/surface_plan.h"

// As surface.vert reads it. Without a texture, the last member is left out.
typedef struct {
    int32_t position[3];
    uint32_t color, normal, hidden_edges;
    float uv[2];
} card_corner;

// Corners in one buffer that share a material.
typedef struct {
    GLuint buffer;
    GLsizei stride, first, count;
    uint32_t group;
} corner_run;

typedef struct mesh_cache mesh_cache;

mesh_cache *mesh_cache_create(pool *workers);

// What is on the card goes with the context.
void mesh_cache_destroy(mesh_cache *cache);

// Of corner_run, valid until the sweep. NULL on failure.
const GArray *mesh_cache_runs(mesh_cache *cache, const planned_surface *planned, stp_error *error);
GLuint mesh_cache_texture(mesh_cache *cache, texture *image);
void mesh_cache_sweep(mesh_cache *cache);
