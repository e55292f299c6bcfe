// Exact questions about a mesh, in doubles. Only the tree's boxes are floats, and they err outwards.
#pragma once

#include "data/mesh.h"

// Never changes, so any thread may use it.
typedef struct mesh_search mesh_search;

// Of the mesh as `placement` puts it, which must not mirror. The mesh must outlive it.
mesh_search *mesh_search_create(const stp_mesh *mesh, const affine *placement, stp_error *error);
void mesh_search_destroy(mesh_search *search);

// The distance to the nearest place, or NAN if that is more than `radius`. The normal is the angle-weighted
// one of Baerentzen and Aanaes, also where the triangles share no vertices.
double mesh_search_nearest(const mesh_search *search, const double position[3], double radius,
                           double place[3], double normal[3]);

// The height nearest to the position's own at which its vertical meets the mesh, or NAN.
double mesh_search_height(const mesh_search *search, const double position[3]);
