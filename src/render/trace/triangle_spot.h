// A place on a triangle: its normals, and its colour from the mesh's colours, textures and edges.
#pragma once

#include "render/trace/triangles.h"

void describe_triangle(const ray *path, const ray_hit *found, float pixel, spot *out);
