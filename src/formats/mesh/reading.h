// What the mesh readers share: the file's bytes, and a mesh that grows.
#pragma once

#include "base/context.h"
#include "base/scanner.h"
#include "formats/mesh/mesh_files.h"

// Colours are from 0 to 1 until one shows that they go to 255.
typedef struct {
    bool to_255;
} color_scale;

typedef struct {
    uint32_t vertex, uv, normal; // the last two may be NO_INDEX
} polygon_corner;

typedef struct {
    stp_context *context;
    const char *path;
    const char *bytes; // with a NUL after them
    size_t size;
    const stp_progress *progress;
    stp_error *error;

    stp_mesh *mesh;
    size_t vertex_capacity, triangle_capacity, normal_capacity, uv_capacity;
    bool has_triangle_arrays; // besides the vertices' indices
    color_scale vertex_scale, face_scale;
    polygon_corner *corners; // of the polygon that is being read
    size_t corner_capacity;
    GArray *wanted_textures;
    size_t warnings;
    bool rounded_to_floats;
} mesh_reading;

// These set the error, after the file's name, and are false. `at` is a place in the text.
bool reading_fail(const mesh_reading *state, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool reading_fail_at(const mesh_reading *state, const char *at, const char *format, ...) G_GNUC_PRINTF(3, 4);
void reading_warn(mesh_reading *state, const char *format, ...) G_GNUC_PRINTF(2, 3);

// For a line that is about to be passed over: it fails if an unseen character may hide its meaning.
bool check_keyword(const mesh_reading *state, const char *at);

// For formats that count their contents first, once those are read.
void warn_of_more_text(mesh_reading *state, const char *at);

// Now and then, by the number of an item. False if the user cancels.
static inline bool reading_goes_on(const mesh_reading *state, size_t item, const void *at) {
    return item % (1 << 18) != 0 ||
           progress_report(state->progress, (double)((const char *)at - state->bytes) / (double)state->size,
                           state->error);
}

// All that follow fail when the mesh would not fit in memory. The counts are of the whole mesh.
bool reserve_vertices(mesh_reading *state, size_t count);
bool reserve_triangles(mesh_reading *state, size_t count);

static inline bool add_vertex(mesh_reading *state, const double position[3]) {
    stp_mesh *mesh = state->mesh;
    if (mesh->vertex_count == state->vertex_capacity && !reserve_vertices(state, mesh->vertex_count + 1))
        return false;
    for (int axis = 0; axis < 3; axis++)
        mesh->positions[mesh->vertex_count][axis] = position[axis];
    if (mesh->vertex_colors)
        mesh->vertex_colors[mesh->vertex_count] = NO_COLOR;
    mesh->vertex_count++;
    return true;
}

static inline bool position_is_sound(const double position[3]) {
    return fabs(position[0]) < 1e15 && fabs(position[1]) < 1e15 && fabs(position[2]) < 1e15;
}
#define BEYOND_MEMORY "it is read whole, and is larger than the memory limit; raise --memory"
#define UNSOUND_POSITION "a coordinate is not a number, or beyond the limit of 1e15"

bool add_normal(mesh_reading *state, const double normal[3]);
bool add_uv(mesh_reading *state, const double uv[2]);

bool reserve_corners(mesh_reading *state, size_t count);

static inline bool set_corner(mesh_reading *state, size_t index, polygon_corner corner) {
    if (index >= state->corner_capacity && !reserve_corners(state, index + 1))
        return false;
    state->corners[index] = corner;
    return true;
}

bool add_any_polygon(mesh_reading *state, const polygon_corner *corners, size_t count, uint32_t material);

// As a fan, which triangulate_polygons corrects later. Fewer than three corners add nothing.
static inline bool add_polygon(mesh_reading *state, const polygon_corner *corners, size_t count,
                               uint32_t material) {
    stp_mesh *mesh = state->mesh;
    if (count != 3 || material != 0 || (corners->uv & corners->normal) != NO_INDEX ||
        state->has_triangle_arrays || mesh->triangle_count == state->triangle_capacity)
        return add_any_polygon(state, corners, count, material);
    uint32_t *triangle = mesh->triangles[mesh->triangle_count++];
    for (int k = 0; k < 3; k++)
        triangle[k] = corners[k].vertex;
    return true;
}

// For the triangles so far.
bool clear_face_materials(mesh_reading *state);

// Where every corner has its vertex's value, the corners' indices are dropped.
void store_with_vertices(const stp_mesh *mesh, corner_values *values);

// Red, green, blue and alpha, for the last vertex or for the triangles from `first` on. A negative alpha is
// opaque, and `most` is what stands for full, or 0 if that is unknown.
bool color_vertex(mesh_reading *state, const double color[4], double most);
bool color_triangles(mesh_reading *state, size_t first, const double color[4], double most);
uint32_t color_from_shares(const double color[4]);

// The new material's number.
uint32_t add_material(mesh_reading *state, const char *name);

// A picture is found from the model's folder, unless its `bytes` are given, which this takes. With `opaque`,
// its alpha is ignored. False if it is missing.
bool want_texture(mesh_reading *state, uint32_t material, const char *name, GBytes *bytes, bool opaque);
void load_textures(mesh_reading *state);

// A file that the model names, looked for as people misplace them. NULL if it is nowhere.
GBytes *read_companion(mesh_reading *state, const char *name);

// Once all indices are known to be sound.
void triangulate_polygons(stp_mesh *mesh);

bool read_ply(mesh_reading *state);
bool read_obj(mesh_reading *state);
bool read_stl(mesh_reading *state);
bool read_off(mesh_reading *state);

// `extension` is without its dot.
bool read_imported(mesh_reading *state, const char *extension);

// Adds a material library's materials to the mesh, and their names to the table, with their numbers plus one.
void read_mtl(mesh_reading *state, const char *names, GHashTable *materials);

// A whole file or URL, with a NUL after it. Wide text becomes UTF-8, and a byte-order mark goes.
GBytes *read_whole(const char *path, uint64_t most_bytes, stp_error *error);
