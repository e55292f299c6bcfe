// A mesh in Embree. It is cut into compact runs of patches, each built by one thread of the pool, so that the
// trees, and the hits where triangles coincide, are the same on any number of threads.
#pragma once

#include "render/trace/object.h"

enum { EMBREE_BYTES_PER_TRIANGLE = 100 };

struct triangle_run {
    struct RTCSceneTy *scene;
    const uint32_t *patches;
    size_t patch_count;
    uint32_t (*corners)[3]; // by place
    box bounds;             // among the vertices
    const float (*vertices)[3];
};

typedef struct {
    surface *shape;     // a reference
    affine to_integers; // from the vertices
    float (*vertices)[3];
    uint32_t *patches; // in the order of the runs
    triangle_run *runs;
    size_t run_count;
} traced_mesh;

traced_mesh *traced_mesh_create(surface *shape, pool *workers, const stp_progress *progress,
                                stp_error *error);
void traced_mesh_free(traced_mesh *mesh);

extern const object_kind TRIANGLES_OBJECT_KIND;
