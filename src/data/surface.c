#include "data/surface.h"

#include "base/bulk.h"
#include "base/key_sort.h"

#include <string.h>

enum {
    TASK_ITEMS = 1 << 16,
    TASK_PATCHES = 128,
    CURVE_BITS = 11,
    INTEGER_BITS = 30,
    SCREEN_BITS = 23,
    AHEAD = 12
};

typedef struct {
    surface *out;
    const stp_mesh *mesh;
    int32_t (*integers)[3];
    keyed *order;
    uint32_t *patch_starts; // in `order`
    atomic_bool out_of_memory;
} building;

static size_t task_count(size_t items, size_t each) {
    return (items + each - 1) / each;
}

static void round_vertices(void *argument, size_t task, int worker) {
    (void)worker;
    const building *job = argument;
    const affine *map = &job->out->from_integers;
    const double factor = 1 / map->rows[0][0];
    for (size_t i = task * TASK_ITEMS; i < MIN((task + 1) * TASK_ITEMS, job->mesh->vertex_count); i++) {
        const double *position = job->mesh->positions[i];
        for (int axis = 0; axis < 3; axis++) { // a vertex that no triangle uses may lie anywhere
            double scaled = (position[axis] - map->rows[axis][3]) * factor;
            job->integers[i][axis] = fabs(scaled) < INT32_MAX ? (int32_t)(scaled + copysign(0.5, scaled)) : 0;
        }
        if (job->out->on_screen)
            memcpy(&job->integers[i][2], &(float){(float)position[2]}, sizeof(float));
    }
}

static bool has_alpha(const stp_mesh *mesh, size_t triangle) {
    uint32_t face = mesh->face_colors ? mesh->face_colors[triangle] : NO_COLOR;
    bool found = face != NO_COLOR && face < 0xFF000000;
    for (int corner = 0; mesh->vertex_colors && corner < 3; corner++) {
        uint32_t color = mesh->vertex_colors[mesh->triangles[triangle][corner]];
        found |= color != NO_COLOR && color < 0xFF000000;
    }
    return found;
}

// The material, then whether it has a see-through colour, then the place along a space-filling curve.
static void make_keys(void *argument, size_t task, int worker) {
    (void)worker;
    const building *job = argument;
    const stp_mesh *mesh = job->mesh;
    for (size_t i = task * TASK_ITEMS; i < MIN((task + 1) * TASK_ITEMS, mesh->triangle_count); i++) {
        const mesh_material *material = triangle_material(mesh, i);
        uint64_t group = 2 * (material ? (uint64_t)(material - mesh->materials) + 1 : 0) + has_alpha(mesh, i),
                 key = group << 3 * CURVE_BITS;
        const int32_t *a = job->integers[mesh->triangles[i][0]], *b = job->integers[mesh->triangles[i][1]];
        for (int axis = 0; axis < (job->out->on_screen ? 2 : 3); axis++) {
            uint32_t sum = (uint32_t)a[axis] + (uint32_t)b[axis];
            key |=
                spread_bits((sum >> ((job->out->on_screen ? SCREEN_BITS : INTEGER_BITS) + 1 - CURVE_BITS)) &
                            ((1 << CURVE_BITS) - 1))
                << axis;
        }
        job->order[i] = (keyed){key, (uint32_t)i};
    }
}

static void cut_into_patches(building *job, GArray *starts) {
    const stp_mesh *mesh = job->mesh;
    for (uint32_t first = 0, end; first < mesh->triangle_count; first = end) {
        uint64_t key = job->order[first].key >> 3 * CURVE_BITS;
        for (end = first; end < mesh->triangle_count && job->order[end].key >> 3 * CURVE_BITS == key;)
            end++;
        const mesh_material *material = triangle_material(mesh, job->order[first].index);
        patch_group group = {starts->len, (uint32_t)task_count(end - first, PATCH_TRIANGLES), material,
                             (key & 1) || (material && material->color < 0xFF000000)};
        g_array_append_val(job->out->groups, group);
        for (uint32_t start = first; start < end; start += PATCH_TRIANGLES)
            g_array_append_val(starts, start);
    }
    job->out->patch_count = starts->len;
    g_array_append_vals(starts, &(uint32_t){(uint32_t)mesh->triangle_count}, 1);
}

static uint32_t face_normal(const int32_t a[3], const int32_t b[3], const int32_t c[3]) {
    double sides[2][3], normal[3];
    for (int axis = 0; axis < 3; axis++) {
        sides[0][axis] = ((double)b[axis] - a[axis]) * 0x1p-12; // so that the squares fit in floats
        sides[1][axis] = ((double)c[axis] - a[axis]) * 0x1p-12;
    }
    vector_cross(normal, sides[0], sides[1]);
    return pack_normal((float)normal[0], (float)normal[1], (float)normal[2]);
}

// Numbers the vertices that a patch uses, and returns how many there are.
static size_t number_vertices(const building *job, size_t index, uint32_t *vertices) {
    enum { SLOT_BITS = 10, SLOTS = 1 << SLOT_BITS };
    uint16_t slots[SLOTS] = {0}; // a vertex's number plus one
    surface *out = job->out;
    size_t count = 0, place = index * PATCH_TRIANGLES;
    memset(out->corners + place, 0, PATCH_TRIANGLES * sizeof *out->corners);
    for (size_t i = job->patch_starts[index]; i < job->patch_starts[index + 1]; i++, place++) {
        __builtin_prefetch(
            job->mesh->triangles[job->order[MIN(i + AHEAD, job->mesh->triangle_count - 1)].index]);
        out->triangles[place] = job->order[i].index;
        for (int corner = 0; corner < 3; corner++) {
            uint32_t vertex = job->mesh->triangles[job->order[i].index][corner],
                     slot = vertex * 0x9E3779B1 >> (32 - SLOT_BITS);
            while (slots[slot] && vertices[slots[slot] - 1] != vertex)
                slot = (slot + 1) % SLOTS;
            if (!slots[slot]) {
                __builtin_prefetch(job->integers[vertex]);
                vertices[count] = vertex;
                slots[slot] = (uint16_t)++count;
            }
            out->corners[place][corner] = (uint16_t)(slots[slot] - 1);
        }
    }
    return count;
}

// Returns how many coordinates it has written.
static size_t fill_patch(const building *job, size_t index, int32_t *coordinates) {
    surface *out = job->out;
    uint32_t vertices[MOST_PATCH_VERTICES] = {0};
    size_t count = number_vertices(job, index, vertices), padded = task_count(count, 8) * 8;
    integer_box bounds = {{INT32_MAX, INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN, INT32_MIN}};
    for (size_t i = 0; i < padded; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            int32_t value = coordinates[axis * padded + i] = job->integers[vertices[MIN(i, count - 1)]][axis];
            bounds.min[axis] = MIN(bounds.min[axis], value);
            bounds.max[axis] = MAX(bounds.max[axis], value);
        }
    }
    out->boxes[index] = bounds;
    out->patches[index] = (patch){NULL, (uint16_t)padded,
                                  (uint16_t)(job->patch_starts[index + 1] - job->patch_starts[index]), 0};
    for (size_t i = 0, place = index * PATCH_TRIANGLES; i < out->patches[index].triangle_count;
         i++, place++) {
        const uint16_t *corners = out->corners[place];
        out->face_normals[place] =
            face_normal(job->integers[vertices[corners[0]]], job->integers[vertices[corners[1]]],
                        job->integers[vertices[corners[2]]]);
    }
    return 3 * padded;
}

static void fill_patches(void *argument, size_t task, int worker) {
    (void)worker;
    building *job = argument;
    surface *out = job->out;
    size_t first = task * TASK_PATCHES, end = MIN(first + TASK_PATCHES, out->patch_count), used = 0;
    int32_t *coordinates = g_try_new(int32_t, (end - first) * 3 * MOST_PATCH_VERTICES);
    if (!coordinates) {
        job->out_of_memory = true;
        return;
    }
    for (size_t i = first; i < end; i++)
        used += fill_patch(job, i, coordinates + used);
    out->storage->pdata[task] = coordinates = g_renew(int32_t, coordinates, used);
    for (size_t i = first; i < end; i++) {
        out->patches[i].coordinates = coordinates;
        coordinates += 3 * (size_t)out->patches[i].vertex_count;
    }
}

static size_t place_bytes(const surface *arranged) {
    return arranged->patch_count * PATCH_TRIANGLES * (2 * sizeof(uint32_t) + sizeof *arranged->corners);
}

static bool make_patches(building *job, pool *workers) {
    surface *out = job->out;
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    cut_into_patches(job, starts);
    job->patch_starts = (uint32_t *)(void *)starts->data;
    out->patches = g_try_new(patch, out->patch_count);
    out->boxes = g_try_new(integer_box, out->patch_count);
    out->triangles = bulk_allocate(place_bytes(out));
    if (!out->patches || !out->boxes || !out->triangles)
        return false;
    out->face_normals = out->triangles + out->patch_count * PATCH_TRIANGLES;
    out->corners = (uint16_t(*)[3])(out->face_normals + out->patch_count * PATCH_TRIANGLES);
    g_ptr_array_set_size(out->storage, (int)task_count(out->patch_count, TASK_PATCHES));
    pool_run(workers, out->storage->len, fill_patches, job);
    if (job->out_of_memory)
        return false;
    out->bounds = out->boxes[0];
    for (uint32_t index = 0; index < out->groups->len; index++) {
        const patch_group *group = surface_group(out, index);
        for (size_t i = group->first_patch; i < group->first_patch + group->patch_count; i++) {
            out->patches[i].group = index;
            integer_box_join(&out->bounds, &out->boxes[i]);
        }
    }
    return true;
}

static bool arrange(surface *out, pool *workers) {
    const stp_mesh *mesh = out->mesh;
    size_t integer_bytes = mesh->vertex_count * 3 * sizeof(int32_t),
           order_bytes = mesh->triangle_count * sizeof(keyed);
    building job = {out, mesh, bulk_allocate(integer_bytes), bulk_allocate(order_bytes), NULL, false};
    keyed *spare = bulk_allocate(order_bytes);
    bool has_room = job.integers && job.order && spare;
    if (has_room) {
        pool_run(workers, task_count(mesh->vertex_count, TASK_ITEMS), round_vertices, &job);
        pool_run(workers, task_count(mesh->triangle_count, TASK_ITEMS), make_keys, &job);
        sort_keyed(job.order, spare, mesh->triangle_count);
    }
    bulk_free(spare, order_bytes);
    bool made = has_room && make_patches(&job, workers);
    bulk_free(job.integers, integer_bytes);
    bulk_free(job.order, order_bytes);
    return made;
}

surface *surface_wrap(stp_mesh *mesh) {
    static _Atomic uint64_t last_identity;
    surface *out = g_atomic_rc_box_new0(surface);
    *out = (surface){.identity = ++last_identity,
                     .mesh = mesh_keep(mesh),
                     .groups = g_array_new(FALSE, FALSE, sizeof(patch_group)),
                     .storage = g_ptr_array_new_with_free_func(g_free)};
    return out;
}

surface *surface_build(stp_mesh *mesh, bool on_screen, pool *workers) {
    surface *out = surface_wrap(mesh);
    out->on_screen = on_screen;
    double side = box_longest_side(&mesh->bounds);
    // A power of two, so that round coordinates stay exact.
    int exponent = side > 0 ? ilogb(side * 1.001) + 1 - INTEGER_BITS : 0;
    for (int axis = 0; axis < 3; axis++) {
        out->from_integers.rows[axis][axis] = on_screen ? 1.0 / SUBPIXELS : ldexp(1, MAX(exponent, -1000));
        out->from_integers.rows[axis][3] =
            on_screen || mesh->triangle_count == 0 ? 0 : mesh->bounds.min[axis];
    }
    if (mesh->triangle_count > 0 && !arrange(out, workers))
        g_clear_pointer(&out, surface_release);
    return out;
}

surface *surface_keep(surface *arranged) {
    return g_atomic_rc_box_acquire(arranged);
}

static void clear_surface(void *argument) {
    surface *arranged = argument;
    bulk_free(arranged->triangles, place_bytes(arranged));
    g_free(arranged->patches);
    g_free(arranged->boxes);
    g_free(arranged->vertex_normals[0]);
    g_free(arranged->vertex_normals[1]);
    g_array_unref(arranged->groups);
    g_ptr_array_unref(arranged->storage);
    stp_mesh_close(arranged->mesh);
}

void surface_release(surface *arranged) {
    if (arranged)
        g_atomic_rc_box_release_full(arranged, clear_surface);
}
