// What the mesh writers share.
#pragma once

#include "base/output_file.h"
#include "formats/mesh/mesh_files.h"

typedef struct {
    const stp_mesh *mesh;
    const char *path;
    char *const *inputs;
    const stp_progress *progress;
    stp_error *error;
    bool floats; // hold every coordinate exactly

    output_file file;
    char *buffer, *at;   // with room for any one item after writing_goes_on
    GString *lost;       // what the format cannot hold, with commas between
    GPtrArray *pictures; // the distinct textures
    GArray *companions;  // of output_file, which appear together with the mesh
} mesh_writing;

stp_mesh *meshes_join(const placed_mesh *meshes, size_t count, const char *name, stp_error *error);

// After each item, with the share of the work that is done.
bool writing_goes_on(mesh_writing *out, double fraction);

void put_bytes(mesh_writing *out, const void *bytes, size_t size);
void put_text(mesh_writing *out, const char *text);
void put_integer(mesh_writing *out, uint64_t value);

// After a space, in the fewest digits that give the same double, or with `single` the same float.
void put_number(mesh_writing *out, double value, bool single);

void writing_loses(mesh_writing *out, bool happens, const char *what);

// A file beside the mesh, whose name ends in `ending` in place of the mesh's extension. Returns its name
// without the folder, or NULL. Free it with g_free.
char *write_companion(mesh_writing *out, const char *ending, const void *bytes, size_t size);

// Writes the textures, and returns their names in the order of `pictures`, or NULL.
GPtrArray *write_pictures(mesh_writing *out);

// The product of a triangle's material's colour and its face's. It may be NO_COLOR.
uint32_t flat_color(const stp_mesh *mesh, size_t triangle);

// Whether rounding to floats would move no vertex by more than a millionth of the mesh's size.
static inline bool mesh_is_near_origin(const stp_mesh *mesh) {
    return fmax(vector_length(mesh->bounds.min), vector_length(mesh->bounds.max)) <
           16 * box_longest_side(&mesh->bounds);
}

bool write_ply(mesh_writing *out);
bool write_obj(mesh_writing *out);
bool write_stl(mesh_writing *out);
