// One file of triangles. It is read whole, in double precision, and keeps the file's own axes.
#pragma once

#include "stippel/base.h"

// Never changes, so any thread may use it.
typedef struct stp_mesh stp_mesh;

// PLY, OBJ, STL, OFF, glTF, GLB, FBX, COLLADA or 3MF, from a file or a URL.
stp_mesh *stp_mesh_open(stp_context *context, const char *path, const stp_progress *progress,
                        stp_error *error);
void stp_mesh_close(stp_mesh *mesh);

// Strings live as long as the mesh, are UTF-8 without control characters, and are never NULL.
typedef struct {
    const char *name;
    const char *format; // such as "PLY, binary"
    uint64_t vertices, triangles;
    double min[3], max[3]; // of the vertices that triangles use
    char up;               // 'x', 'y' or 'z', as the format says
    bool vertex_colors, face_colors, normals, texture_coordinates;
    size_t materials, textures;
    const char *warning; // such as a texture that is missing, beginning with the file's name; or ""
} stp_mesh_info;

stp_mesh_info stp_mesh_describe(const stp_mesh *mesh);

// Whether the name ends in ".ply", ".obj" or ".stl", which are the formats that can be written.
bool stp_names_mesh_output(const char *path);
