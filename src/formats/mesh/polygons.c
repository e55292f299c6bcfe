// Polygons are read as fans. Those that are concave are cut anew here, ear by ear.
#include "formats/mesh/reading.h"

enum { INNER_LAST = 4 };

// A smaller turn may be an error of rounding, and its sign means nothing.
static const double IN_LINE = 1e-14;

typedef struct {
    polygon_corner corner;
    double x, y; // in the polygon's plane, where it runs anticlockwise and has a size of about 1
    uint32_t before, after;
    bool inner; // the edge to the next
} ring_corner;

static double turn(const ring_corner *a, const ring_corner *b, const ring_corner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool same_place(const ring_corner *a, const ring_corner *b) {
    return a->x == b->x && a->y == b->y;
}

static void gather_ring(const stp_mesh *mesh, size_t first, ring_corner *ring, uint32_t count) {
    const double *origin = mesh->positions[mesh->triangles[first][0]];
    double normal[3] = {0}, previous[3] = {0}, size = DBL_MIN;
    for (uint32_t i = 0; i < count; i++) {
        size_t triangle = first + (i < 2 ? 0 : i - 2), k = MIN(i, 2);
        ring[i] = (ring_corner){{mesh->triangles[triangle][k],
                                 mesh->uvs.corners ? mesh->uvs.corners[triangle][k] : NO_INDEX,
                                 mesh->normals.corners ? mesh->normals.corners[triangle][k] : NO_INDEX},
                                .before = (i + count - 1) % count,
                                .after = (i + 1) % count};
        double offset[3], area[3];
        vector_subtract(offset, mesh->positions[ring[i].corner.vertex], origin);
        for (int axis = 0; axis < 3; axis++)
            size = MAX(size, fabs(offset[axis]));
        vector_cross(area, previous, offset);
        vector_add_scaled(normal, normal, area, 1);
        vector_add_scaled(previous, offset, offset, 0);
    }
    int up = fabs(normal[0]) > fabs(normal[1]) ? 0 : 1;
    up = fabs(normal[2]) > fabs(normal[up]) ? 2 : up;
    for (uint32_t i = 0; i < count; i++) {
        const double *position = mesh->positions[ring[i].corner.vertex];
        ring[i].x = (position[(up + 1) % 3] - origin[(up + 1) % 3]) / size;
        ring[i].y = (position[(up + 2) % 3] - origin[(up + 2) % 3]) / (normal[up] < 0 ? -size : size);
    }
}

static bool is_convex(const ring_corner *ring, uint32_t index) {
    return turn(&ring[ring[index].before], &ring[index], &ring[ring[index].after]) > IN_LINE;
}

// A hole is joined to the outline by an edge that is there twice, so a corner may lie on the ear's own.
static bool is_ear(const ring_corner *ring, uint32_t index, const GArray *dents) {
    const ring_corner *tip = &ring[index], *a = &ring[tip->before], *c = &ring[tip->after];
    if (!is_convex(ring, index))
        return same_place(a, tip) || same_place(tip, c);
    for (size_t i = 0; i < dents->len; i++) {
        const ring_corner *other = &ring[g_array_index(dents, uint32_t, i)];
        if (other->after != NO_INDEX && turn(a, tip, other) >= -IN_LINE && turn(tip, c, other) >= -IN_LINE &&
            turn(c, a, other) >= -IN_LINE && !same_place(other, a) && !same_place(other, tip) &&
            !same_place(other, c))
            return false;
    }
    return true;
}

static void cut_ear(stp_mesh *mesh, size_t triangle, ring_corner *ring, uint32_t index, bool last) {
    ring_corner *corners[3] = {&ring[ring[index].before], &ring[index], &ring[ring[index].after]};
    for (int k = 0; k < 3; k++) {
        mesh->triangles[triangle][k] = corners[k]->corner.vertex;
        if (mesh->uvs.corners)
            mesh->uvs.corners[triangle][k] = corners[k]->corner.uv;
        if (mesh->normals.corners)
            mesh->normals.corners[triangle][k] = corners[k]->corner.normal;
    }
    mesh->inner_edges[triangle] =
        (uint8_t)(corners[0]->inner | corners[1]->inner << 1 | (!last || corners[2]->inner) << 2);
    corners[0]->after = corners[1]->after;
    corners[0]->inner = true;
    corners[2]->before = corners[1]->before;
    corners[1]->after = NO_INDEX;
}

// A polygon that crosses itself may have no ear, and then loses any corner. So does one that takes too long.
static void cut_into_ears(stp_mesh *mesh, size_t first, ring_corner *ring, uint32_t count,
                          const GArray *dents) {
    uint64_t tries_left = (UINT64_C(1) << 31) / dents->len;
    for (uint32_t left = count, index = 1; left >= 3; left--) {
        for (uint32_t tried = 0; left > 3 && tried < left && tries_left > 0; tried++, tries_left--) {
            if (is_ear(ring, index, dents))
                break;
            index = ring[index].after;
        }
        uint32_t next = ring[index].after;
        cut_ear(mesh, first + count - left, ring, index, left == 3);
        index = next;
    }
}

void triangulate_polygons(stp_mesh *mesh) {
    g_autoptr(GArray) ring = g_array_new(FALSE, FALSE, sizeof(ring_corner)),
                      dents = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (size_t first = 0, end; mesh->inner_edges && first < mesh->triangle_count; first = end) {
        for (end = first + 1; mesh->inner_edges[end - 1] & INNER_LAST;)
            end++;
        uint32_t count = (uint32_t)(end - first) + 2;
        if (count == 3)
            continue;
        ring_corner *corners = (ring_corner *)(void *)g_array_set_size(ring, count)->data;
        gather_ring(mesh, first, corners, count);
        g_array_set_size(dents, 0);
        for (uint32_t i = 0; i < count; i++)
            if (!is_convex(corners, i))
                g_array_append_val(dents, i);
        if (dents->len > 0)
            cut_into_ears(mesh, first, corners, count, dents);
    }
}
