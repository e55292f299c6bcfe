// What the rest of the library needs of the mesh formats, besides stp_mesh_open.
#pragma once

#include "data/mesh.h"

enum { STL_HEAD_BYTES = 84, STL_RECORD_BYTES = 50 };

// `start` is a file's first bytes, at least STL_HEAD_BYTES if it has them, with a NUL after them.
bool stl_is_binary(const char *start, uint64_t size);

// The usual extension, without its dot, of the mesh format that a file has; or NULL. So may `start` be.
const char *mesh_format(const char *path, const char *start, uint64_t size);

// Any common picture format. NULL on failure, with a message that begins with the file's name.
texture *texture_open(const char *path, stp_error *error);

// Whether rounding to floats would move no vertex by more than a millionth of the mesh's size.
static inline bool mesh_is_near_origin(const stp_mesh *mesh) {
    return fmax(vector_length(mesh->bounds.min), vector_length(mesh->bounds.max)) <
           16 * box_longest_side(&mesh->bounds);
}

// A mesh as it is to be written.
typedef struct {
    const stp_mesh *mesh;
    affine placement; // it may mirror or stretch
    uint32_t color;   // replaces all of the mesh's own colours and textures, unless it is NO_COLOR
    texture *image;   // replaces the materials' textures, unless it is NULL
} placed_mesh;

// Writes the meshes as one file, in the format that the name's extension picks. `inputs` ends with NULL, and
// none of them is replaced. `note` says what the format could not hold, or is "".
bool meshes_write(const placed_mesh *meshes, size_t count, const char *path, char *const *inputs,
                  const stp_progress *progress, char note[512], stp_error *error);
