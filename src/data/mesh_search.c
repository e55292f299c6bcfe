#include "data/mesh_search.h"

#include "data/box_tree.h"

#include <float.h>

// Places nearer than this share of the mesh's size are the same one.
static const double TOUCHING = 1e-11;

struct mesh_search {
    const stp_mesh *mesh;
    double middle[3], (*positions)[3]; // from the middle
    double touching;
    tree_store store;
    tree_link root; // a leaf is four times a triangle's index
};

typedef struct probe probe;

struct probe {
    const mesh_search *search;
    void (*test)(probe *self, size_t triangle, const double corners[3][3]); // from `at`
    double at[3];
    double square; // of how far it still looks
    bool vertical;
    size_t triangle; // the best so far, or SIZE_MAX
    double offset[3], normal[3];
    bool on_rim;
};

static void corners_from(const mesh_search *search, size_t triangle, const double at[3], double out[3][3]) {
    for (int corner = 0; corner < 3; corner++)
        vector_subtract(out[corner], search->positions[search->mesh->triangles[triangle][corner]], at);
}

// Of twice the triangle's area in length. Returns the square of that.
static double area_normal(const double corners[3][3], double out[3]) {
    double sides[2][3];
    vector_subtract(sides[0], corners[1], corners[0]);
    vector_subtract(sides[1], corners[2], corners[0]);
    vector_cross(out, sides[0], sides[1]);
    return vector_dot(out, out);
}

static branch leaf_branch(const mesh_search *search, size_t triangle) {
    double corners[3][3];
    corners_from(search, triangle, (double[3]){0}, corners);
    box bounds = box_empty();
    for (int corner = 0; corner < 3; corner++)
        box_add(&bounds, corners[corner]);
    bounds = box_grown(&bounds, search->touching / TOUCHING * FLT_EPSILON);
    return bough_of_leaf(4 * triangle, to_vec(bounds.min), to_vec(bounds.max)).branches[0];
}

mesh_search *mesh_search_create(const stp_mesh *mesh, const affine *placement, stp_error *error) {
    const box bounds = affine_apply_box(placement, &mesh->bounds);
    if (!(box_longest_side(&bounds) < 1e30)) {
        error_set(error, STP_ERROR_FORMAT, "%s: it is too large to measure against", mesh->name);
        return NULL;
    }
    mesh_search *search = g_new(mesh_search, 1);
    *search = (mesh_search){mesh, .positions = g_try_malloc_n(mesh->vertex_count + 1, sizeof(double[3])),
                            .touching = TOUCHING * box_longest_side(&bounds)};
    g_autofree branch *leaves = g_try_new(branch, mesh->triangle_count + 1);
    if (leaves && search->positions) {
        box_middle(&bounds, search->middle);
        for (size_t i = 0; i < mesh->vertex_count; i++) {
            affine_apply(placement, mesh->positions[i], search->positions[i]);
            vector_subtract(search->positions[i], search->positions[i], search->middle);
        }
        for (size_t i = 0; i < mesh->triangle_count; i++)
            leaves[i] = leaf_branch(search, i);
        search->root = tree_over(leaves, mesh->triangle_count, &search->store).link;
        if (!search->store.failed)
            return search;
    }
    error_set(error, STP_ERROR_MEMORY, "%s: not enough memory", mesh->name);
    mesh_search_destroy(search);
    return NULL;
}

void mesh_search_destroy(mesh_search *search) {
    if (!search)
        return;
    tree_store_free(&search->store);
    g_free(search->positions);
    g_free(search);
}

// The nearest branch first, since what it holds may rule out the others.
static void descend(probe *self, tree_link link) {
    if (link & LEAF_TAG) {
        double corners[3][3];
        corners_from(self->search, link / 4, self->at, corners);
        self->test(self, link / 4, corners);
    }
    if (link & (LEAF_TAG | END_TAG))
        return;
    const tree_node *node = (const tree_node *)link; // NOLINT(performance-no-int-to-ptr)
    double squares[TREE_WIDTH] = {0};
    for (int axis = 0; axis < 3; axis++) {
        for (int i = 0; i < TREE_WIDTH; i++) {
            const double below = node->planes[axis][0][i] - self->at[axis],
                         above = self->at[axis] - node->planes[axis][1][i], gap = MAX(MAX(below, above), 0);
            squares[i] += gap * gap;
        }
        for (int i = 0; self->vertical && axis == 1 && i < TREE_WIDTH; i++)
            squares[i] = squares[i] > 0 ? INFINITY : 0;
    }
    for (;;) {
        int next = 0;
        for (int i = 1; i < TREE_WIDTH; i++)
            next = squares[i] < squares[next] ? i : next;
        if (!(squares[next] <= self->square && squares[next] < INFINITY))
            return;
        squares[next] = INFINITY;
        descend(self, (tree_link)((uint64_t)node->links[1][next] << 32 | node->links[0][next]));
    }
}

// The triangle's place that is nearest to the origin. True if that is on an edge or a corner.
static bool nearest_place(const double corners[3][3], const double normal[3], double out[3]) {
    double least = INFINITY;
    for (int corner = 0; corner < 3; corner++) {
        double side[3], across[3], place[3];
        vector_subtract(side, corners[(corner + 1) % 3], corners[corner]);
        vector_cross(across, corners[corner], side);
        if (vector_dot(across, normal) > 0)
            continue;
        const double along = -vector_dot(corners[corner], side) / vector_dot(side, side);
        vector_add_scaled(place, corners[corner], side, CLAMP(along, 0, 1));
        if (vector_dot(place, place) < least) {
            least = vector_dot(place, place);
            memcpy(out, place, sizeof place);
        }
    }
    if (least == INFINITY)
        vector_add_scaled(out, (double[3]){0}, normal,
                          vector_dot(corners[0], normal) / vector_dot(normal, normal));
    return least < INFINITY;
}

static bool improves(probe *self, size_t triangle, double square) {
    if (!(square < self->square || (square == self->square && triangle < self->triangle)))
        return false;
    self->square = square;
    self->triangle = triangle;
    return true;
}

static void test_nearest(probe *self, size_t triangle, const double corners[3][3]) {
    double normal[3], offset[3];
    if (!(area_normal(corners, normal) > 0))
        return;
    const bool on_rim = nearest_place(corners, normal, offset);
    if (!improves(self, triangle, vector_dot(offset, offset)))
        return;
    self->on_rim = on_rim;
    memcpy(self->offset, offset, sizeof offset);
    memcpy(self->normal, normal, sizeof normal);
}

static void add_normal(probe *self, size_t triangle, const double corners[3][3]) {
    (void)triangle;
    double normal[3], offset[3], angle = M_PI;
    const double length = sqrt(area_normal(corners, normal));
    if (!(length > 0))
        return;
    nearest_place(corners, normal, offset);
    if (vector_dot(offset, offset) > self->square)
        return;
    for (int corner = 0; corner < 3; corner++)
        if (vector_dot(corners[corner], corners[corner]) <= self->square)
            angle = atan2(length, vector_dot(corners[(corner + 1) % 3], corners[(corner + 2) % 3]));
    vector_add_scaled(self->normal, self->normal, normal, angle / length);
}

double mesh_search_nearest(const mesh_search *search, const double position[3], double radius,
                           double place[3], double normal[3]) {
    probe nearest = {search, test_nearest, .square = radius * radius, .triangle = SIZE_MAX},
          around = {search, add_normal, .square = search->touching * search->touching};
    vector_subtract(nearest.at, position, search->middle);
    descend(&nearest, search->root);
    if (nearest.triangle == SIZE_MAX)
        return NAN;
    vector_add_scaled(place, position, nearest.offset, 1);
    vector_add_scaled(around.at, nearest.at, nearest.offset, 1);
    if (nearest.on_rim)
        descend(&around, search->root);
    // Faces that lie back to back cancel.
    const double *sum = vector_length(around.normal) > 1e-9 ? around.normal : nearest.normal;
    vector_add_scaled(normal, (double[3]){0}, sum, 1 / vector_length(sum));
    return sqrt(nearest.square);
}

// Two triangles get exactly opposite areas for the edge that they share, so no vertical slips between them.
static void test_vertical(probe *self, size_t triangle, const double corners[3][3]) {
    double total = 0, height = 0;
    bool left = false, right = false;
    for (int corner = 0; corner < 3; corner++) {
        const double *a = corners[(corner + 1) % 3], *b = corners[(corner + 2) % 3],
                     area = a[0] * b[1] - a[1] * b[0];
        left |= area > 0;
        right |= area < 0;
        total += area;
        height += area * corners[corner][2];
    }
    if (left != right && improves(self, triangle, height / total * (height / total)))
        self->offset[2] = height / total;
}

double mesh_search_height(const mesh_search *search, const double position[3]) {
    probe line = {search, test_vertical, .square = INFINITY, .vertical = true, .triangle = SIZE_MAX};
    vector_subtract(line.at, position, search->middle);
    descend(&line, search->root);
    return line.triangle == SIZE_MAX ? NAN : position[2] + line.offset[2];
}
