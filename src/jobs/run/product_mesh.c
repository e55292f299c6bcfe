// Triangles as one mesh. Each piece is welded as it comes, which saves memory, and the whole once more.
#include "base/endian.h"
#include "formats/mesh/mesh_files.h"
#include "jobs/run/product.h"

// Leaves the distinct positions at the front, and in `places` where each has gone. Returns how many they are,
// or 0 when memory runs out.
static size_t weld(double (*positions)[3], size_t count, uint32_t *places) {
    const unsigned bits = g_bit_storage(count + count / 2);
    g_autofree uint32_t *slots = count < UINT32_MAX ? g_try_new0(uint32_t, (size_t)1 << bits) : NULL;
    uint32_t distinct = 0;
    for (size_t i = 0; slots && i < count; i++) {
        const double *own = positions[i];
        uint64_t hash = 0;
        for (int axis = 0; axis < 3; axis++)
            hash = ((hash ^ hash >> 29) + load_u64((const uint8_t *)&(double){own[axis] + 0.0})) *
                   0x9E3779B97F4A7C15U;
        size_t slot = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15U >> (64 - bits);
        for (; slots[slot]; slot = (slot + 1) & (((size_t)1 << bits) - 1)) {
            const double *other = positions[slots[slot] - 1];
            if (own[0] == other[0] && own[1] == other[1] && own[2] == other[2])
                break;
        }
        if (!slots[slot]) {
            memmove(positions[distinct], own, sizeof *positions);
            slots[slot] = ++distinct;
        }
        places[i] = slots[slot] - 1;
    }
    return distinct;
}

bool product_weld_piece(product_piece *piece) {
    piece->corner_count = piece->count;
    if (!(piece->corners = g_try_new(uint32_t, piece->count)) ||
        !(piece->count = weld(piece->positions, piece->count, piece->corners)))
        return false;
    piece->positions = g_realloc_n(piece->positions, piece->count, sizeof *piece->positions);
    return true;
}

static bool join_pieces(const product *made, stp_mesh *mesh) {
    size_t count = 0;
    for (size_t i = 0; i < made->pieces->len; i++) {
        count += product_piece_at(made, i)->count;
        mesh->triangle_count += product_piece_at(made, i)->corner_count / 3;
    }
    g_autofree uint32_t *places = g_try_new(uint32_t, count);
    if (!places || MAX(count, mesh->triangle_count) > MOST_MESH_ITEMS ||
        !(mesh->positions = g_try_malloc_n(count, sizeof *mesh->positions)) ||
        !(mesh->triangles = g_try_malloc_n(mesh->triangle_count, sizeof *mesh->triangles)))
        return false;
    for (size_t i = 0, first = 0; i < made->pieces->len; first += product_piece_at(made, i++)->count)
        memcpy(mesh->positions + first, product_piece_at(made, i)->positions,
               product_piece_at(made, i)->count * sizeof *mesh->positions);
    if (!(mesh->vertex_count = weld(mesh->positions, count, places)))
        return false;
    for (size_t i = 0, first = 0, written = 0; i < made->pieces->len; i++) {
        const product_piece *piece = product_piece_at(made, i);
        for (size_t corner = 0; corner < piece->corner_count; corner++, written++)
            mesh->triangles[written / 3][written % 3] = places[first + piece->corners[corner]];
        first += piece->count;
    }
    mesh_measure(mesh);
    return true;
}

bool product_write_mesh(const product *made, const char *path, stp_convert_result *result, stp_error *error) {
    stp_mesh *mesh = mesh_create(path);
    const bool written = (join_pieces(made, mesh) || FAIL_MEMORY(error, path)) &&
                         meshes_write(&(placed_mesh){mesh, affine_identity(), NO_COLOR, NULL}, 1, path,
                                      (char *[]){NULL}, &made->shop->progress, result->note, error);
    stp_mesh_close(mesh);
    return written;
}
