// The built-in shapes, as meshes and as lines.
#include "scene/shapes.h"

#include "scene/camera_shape.h"
#include "scene/scene.h"

enum { AROUND = 64, SPHERE_RINGS = 32 };
static const uint32_t SHAPE_COLOR = 0xFFF0A04B;

const char *stp_shape_name(stp_shape_kind kind) {
    static const char *const NAMES[STP_SHAPE_COUNT] = {"box",    "wire-box", "tetrahedron", "pyramid",
                                                       "sphere", "plane",    "cylinder",    "line",
                                                       "label",  "camera"};
    return NAMES[kind];
}

void shape_free(stp_shape *shape) {
    if (!shape)
        return;
    g_free((void *)shape->colors);
    g_free((void *)shape->points);
    g_free(shape);
}

static uint32_t color_at(const stp_shape *shape, size_t index) {
    return shape->color_count > 0 ? shape->colors[index % shape->color_count] : 0;
}

typedef struct {
    const stp_shape *shape;
    GArray *positions, *triangles, *normal_corners, *face_colors;
    GByteArray *inner_edges;
    size_t faces;
} solid;

static void add_vertex(solid *out, double x, double y, double z) {
    g_array_append_vals(out->positions, ((double[3]){x, y, z}), 1);
}

// Convex, and anticlockwise from outside.
static void add_face(solid *out, const uint32_t *corners, size_t count, bool curved) {
    static const uint32_t FLAT[3] = {UINT32_MAX, UINT32_MAX, UINT32_MAX};
    uint32_t color = color_at(out->shape, out->faces++);
    for (size_t i = 1; i + 1 < count; i++) {
        const uint32_t triangle[3] = {corners[0], corners[i], corners[i + 1]};
        g_array_append_vals(out->triangles, triangle, 1);
        g_array_append_vals(out->normal_corners, curved ? triangle : FLAT, 1);
        g_array_append_val(out->face_colors, color);
        g_byte_array_append(out->inner_edges, &(uint8_t){(i > 1) | (i + 2 < count) << 2}, 1);
    }
}

// The corners of a square, anticlockwise from the south-west.
static void square_corner(size_t corner, double width, double z, double out[3]) {
    out[0] = corner == 1 || corner == 2 ? width / 2 : -width / 2;
    out[1] = corner >= 2 ? width / 2 : -width / 2;
    out[2] = z;
}

static void add_square(solid *out, double width, double z) {
    for (size_t corner = 0; corner < 4; corner++) {
        double position[3];
        square_corner(corner, width, z, position);
        g_array_append_vals(out->positions, position, 1);
    }
}

// The sides between two rings of vertices, and then the bottom and the top.
static void add_prism_faces(solid *out, uint32_t count, bool curved) {
    uint32_t bottom[AROUND], top[AROUND];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t next = (i + 1) % count;
        add_face(out, (uint32_t[4]){i, next, count + next, count + i}, 4, curved);
        out->faces -= curved && next > 0; // a curved side is one face
        bottom[i] = count - 1 - i;
        top[i] = count + i;
    }
    add_face(out, bottom, count, false);
    add_face(out, top, count, false);
}

static void add_ring(solid *out, double radius, double z) {
    for (int i = 0; i < AROUND; i++)
        add_vertex(out, radius * cos(2 * M_PI * i / AROUND), radius * sin(2 * M_PI * i / AROUND), z);
}

static void make_sphere(solid *out) {
    const uint32_t south = (SPHERE_RINGS - 1) * AROUND, last = south - AROUND;
    for (int ring = 1; ring < SPHERE_RINGS; ring++)
        add_ring(out, sin(M_PI * ring / SPHERE_RINGS) / 2, -cos(M_PI * ring / SPHERE_RINGS) / 2);
    add_vertex(out, 0, 0, -0.5);
    add_vertex(out, 0, 0, 0.5);
    for (uint32_t i = 0; i < AROUND; i++) {
        uint32_t next = (i + 1) % AROUND;
        add_face(out, (uint32_t[3]){south, next, i}, 3, true);
        for (uint32_t ring = 0; ring < last; ring += AROUND)
            add_face(out, (uint32_t[4]){ring + i, ring + next, ring + AROUND + next, ring + AROUND + i}, 4,
                     true);
        add_face(out, (uint32_t[3]){last + i, last + next, south + 1}, 3, true);
    }
}

static void make_tetrahedron(solid *out) {
    const double radius = sqrt(1.0 / 3), height = sqrt(2.0 / 3);
    add_vertex(out, -0.5, -radius / 2, -height / 4);
    add_vertex(out, 0.5, -radius / 2, -height / 4);
    add_vertex(out, 0, radius, -height / 4);
    add_vertex(out, 0, 0, 3 * height / 4);
    for (uint32_t i = 0; i < 3; i++)
        add_face(out, (uint32_t[3]){i, (i + 1) % 3, 3}, 3, false);
    add_face(out, (uint32_t[3]){2, 1, 0}, 3, false);
}

static void make_solid(solid *out) {
    switch (out->shape->kind) {
    case STP_SHAPE_TETRAHEDRON:
        make_tetrahedron(out);
        break;
    case STP_SHAPE_SPHERE:
        make_sphere(out);
        break;
    case STP_SHAPE_PLANE:
        add_square(out, 1, 0);
        add_face(out, (uint32_t[4]){0, 1, 2, 3}, 4, false);
        break;
    case STP_SHAPE_CYLINDER:
        add_ring(out, 0.5, -0.5);
        add_ring(out, 0.5, 0.5);
        add_prism_faces(out, AROUND, true);
        break;
    default:
        add_square(out, 1, -0.5);
        add_square(out, out->shape->kind == STP_SHAPE_PYRAMID ? out->shape->top : 1, 0.5);
        add_prism_faces(out, 4, false);
    }
}

static void add_vertex_values(stp_mesh *mesh, const stp_shape *shape) {
    size_t count = mesh->vertex_count;
    mesh->normals.count = count;
    mesh->normals.values = g_new(float, 3 * count);
    mesh->uvs = (corner_values){shape->kind == STP_SHAPE_PLANE ? g_new(float, 2 * count) : NULL, count, NULL};
    mesh->vertex_colors = shape->colors_blend && shape->color_count > 0 ? g_new(uint32_t, count) : NULL;
    for (size_t i = 0; i < count; i++) {
        for (size_t axis = 0; axis < 3; axis++)
            mesh->normals.values[3 * i + axis] =
                axis == 2 && shape->kind == STP_SHAPE_CYLINDER ? 0 : 2 * (float)mesh->positions[i][axis];
        for (size_t axis = 0; mesh->uvs.values && axis < 2; axis++)
            mesh->uvs.values[2 * i + axis] = (float)mesh->positions[i][axis] + 0.5F;
        if (mesh->vertex_colors)
            mesh->vertex_colors[i] = color_at(shape, i);
    }
}

static stp_mesh *make_mesh(const stp_shape *shape, const char *name) {
    solid made = {shape,
                  g_array_new(FALSE, FALSE, 3 * sizeof(double)),
                  g_array_new(FALSE, FALSE, 3 * sizeof(uint32_t)),
                  g_array_new(FALSE, FALSE, 3 * sizeof(uint32_t)),
                  g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                  g_byte_array_new(),
                  0};
    make_solid(&made);
    stp_mesh *mesh = mesh_create(name);
    mesh->vertex_count = made.positions->len;
    mesh->triangle_count = made.triangles->len;
    mesh->positions = (void *)g_array_free(made.positions, FALSE);
    mesh->triangles = (void *)g_array_free(made.triangles, FALSE);
    mesh->normals.corners = (void *)g_array_free(made.normal_corners, FALSE);
    mesh->face_colors =
        (void *)g_array_free(made.face_colors, shape->colors_blend || shape->color_count == 0);
    mesh->inner_edges = g_byte_array_free(made.inner_edges, FALSE);
    add_vertex_values(mesh, shape);
    if (shape->color_count == 0) {
        mesh->materials =
            g_memdup2(&(mesh_material){"shape", SHAPE_COLOR, true, NULL}, sizeof(mesh_material));
        mesh->material_count = 1;
    }
    mesh_measure(mesh);
    return mesh;
}

static void draw_wire_box(drawing *lines, const stp_shape *shape) {
    static const uint8_t PATHS[] = {0, 1, 2, 3, 0, 4, 5, 6, 7, 4, 1, 5, 2, 6, 3, 7};
    for (size_t i = 0; i < sizeof PATHS; i++) {
        drawing_vertex vertex = {.color = color_at(shape, PATHS[i]),
                                 .starts = i == 0 || (i >= 10 && i % 2 == 0)};
        square_corner(PATHS[i] % 4, 1, PATHS[i] < 4 ? -0.5 : 0.5, vertex.position);
        drawing_add(lines, &vertex);
    }
}

void shape_draw_lines(layer_entry *layer) {
    const stp_shape *shape = layer->shape;
    drawing *lines = drawing_create();
    if (shape->kind == STP_SHAPE_WIRE_BOX)
        draw_wire_box(lines, shape);
    if (shape->kind == STP_SHAPE_CAMERA)
        camera_shape_draw(lines, shape);
    if (shape->kind == STP_SHAPE_LABEL)
        drawing_add_label(lines, &(drawing_vertex){.color = color_at(shape, 0)}, true, layer->name);
    for (size_t i = 0; shape->kind == STP_SHAPE_LINE && i < shape->point_count; i++) {
        const double *point = shape->points[i];
        drawing_add(lines,
                    &(drawing_vertex){{point[0], point[1], point[2]}, color_at(shape, i), .starts = i == 0});
    }
    drawing_release(layer->lines);
    drawing_release(layer->placed);
    layer->lines = lines;
    layer->placed = drawing_keep(lines);
}

static bool check_shape(const stp_shape *shape, stp_error *error) {
    if ((unsigned)shape->kind >= STP_SHAPE_COUNT)
        return FAIL(error, STP_ERROR_ARGUMENT, "there is no shape %d", shape->kind);
    if (shape->kind == STP_SHAPE_PYRAMID && !(shape->top >= 0 && shape->top <= 1000))
        return FAIL(error, STP_ERROR_ARGUMENT, "a pyramid's top is from 0 to 1000 times as wide as its base");
    if (shape->kind == STP_SHAPE_CAMERA)
        return camera_shape_check(shape, error);
    for (size_t i = 0; i < shape->point_count; i++)
        if (!(vector_length(shape->points[i]) < 1e15))
            return FAIL(error, STP_ERROR_ARGUMENT, "a line must lie within 1e15 of the origin");
    return shape->kind != STP_SHAPE_LINE || shape->point_count >= 2 ||
           FAIL(error, STP_ERROR_ARGUMENT, "a line needs at least two points");
}

stp_layer_id stp_scene_add_shape(stp_scene *scene, const stp_shape *shape, const stp_pose *pose,
                                 stp_error *error) {
    if (!check_shape(shape, error) || !pose_check(pose, error))
        return 0;
    bool is_solid = shape->kind != STP_SHAPE_WIRE_BOX && shape->kind < STP_SHAPE_LINE;
    layer_entry *layer = layer_create(is_solid ? STP_LAYER_MESH : STP_LAYER_LINES,
                                      shape->name ? shape->name : stp_shape_name(shape->kind), NULL);
    layer->shape = g_memdup2(shape, sizeof *shape);
    layer->shape->name = NULL;
    layer->shape->colors = g_memdup2(shape->colors, shape->color_count * sizeof *shape->colors);
    layer->shape->points = g_memdup2(shape->points, shape->point_count * sizeof *shape->points);
    layer_pose(layer, pose);
    if (!is_solid)
        shape_draw_lines(layer);
    if (!is_solid || layer_take_mesh(scene, layer, make_mesh(shape, layer->name), error))
        return scene_add_layer(scene, layer);
    layer_free(layer);
    return 0;
}

bool stp_layer_get_shape(stp_scene *scene, stp_layer_id id, stp_shape *out) {
    pthread_mutex_lock(&scene->lock);
    const layer_entry *layer = scene_find_layer(scene, id);
    const bool found = layer && layer->shape;
    if (found) {
        *out = *layer->shape;
        out->colors = NULL;
        out->points = NULL;
        out->color_count = out->point_count = 0;
    }
    pthread_mutex_unlock(&scene->lock);
    return found;
}
