// What the mesh writers share.
#pragma once

#include "base/output_file.h"
#include "formats/mesh/mesh_files.h"

#include <string.h>

enum { WRITING_BUFFER_BYTES = 1 << 19 };

typedef struct {
    const stp_mesh *mesh;
    const char *path;
    char *const *inputs;
    const stp_progress *progress;
    stp_error *error;
    bool floats; // hold every coordinate exactly

    output_file file;
    char *buffer, *at;   // with room for any one item after writing_goes_on
    GString *lost;       // what the format cannot hold, with "or" between
    GPtrArray *pictures; // the distinct textures
    GArray *companions;  // of output_file, which appear together with the mesh
} mesh_writing;

stp_mesh *meshes_join(const placed_mesh *meshes, size_t count, const char *name, stp_error *error);

bool writing_flush(mesh_writing *out, double fraction);

// After each item, with the share of the work that is done.
static inline bool writing_goes_on(mesh_writing *out, double fraction) {
    return out->at - out->buffer < WRITING_BUFFER_BYTES || writing_flush(out, fraction);
}

static inline void put_bytes(mesh_writing *out, const void *bytes, size_t size) {
    char *at = out->at;
    memcpy(at, bytes, size);
    out->at = at + size;
}

static inline void put_text(mesh_writing *out, const char *text) {
    put_bytes(out, text, strlen(text));
}

void put_integer(mesh_writing *out, uint64_t value);

// After a space, in few digits that give the same double, or with `single` the same float.
void put_number(mesh_writing *out, double value, bool single);

void writing_loses(mesh_writing *out, bool happens, const char *what);

// A file beside the mesh, whose name ends in `ending` in place of the mesh's extension, after a number if
// another's file has that name. Returns its name without the folder, or NULL. Free it with g_free.
char *write_companion(mesh_writing *out, const char *ending, const void *bytes, size_t size);

// Writes the textures, and returns their names in the order of `pictures`, or NULL.
GPtrArray *write_pictures(mesh_writing *out);

// The product of a triangle's material's colour and its face's. It may be NO_COLOR.
uint32_t flat_color(const stp_mesh *mesh, size_t triangle);
bool has_flat_colors(const stp_mesh *mesh);

bool write_ply(mesh_writing *out);
bool write_obj(mesh_writing *out);
bool write_stl(mesh_writing *out);
