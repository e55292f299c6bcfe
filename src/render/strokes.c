#include "render/strokes.h"

static const double SHORTEST_PIXELS = 1.5, ROUNDED_FROM = 2.5, SMALLEST_DOT = 7;

typedef struct {
    const view *looking;
    const stroked_drawing *stroke;
    double width;
    GArray *positions, *colors, *triangles;
} pen;

typedef struct {
    double eye[3];
    uint32_t color;
} line_end;

affine stroke_to_eye(const stroked_drawing *stroke, const view *looking) {
    affine from_target = stroke->to_scene, to_eye;
    for (int row = 0; row < 3; row++) {
        from_target.rows[row][3] -= looking->target[row];
        for (int column = 0; column < 4; column++)
            to_eye.rows[row][column] = looking->rows[row][column];
    }
    return affine_join(&to_eye, &from_target);
}

double stroke_depth(const stroked_drawing *stroke, const view *looking, double depth, double pixels) {
    double shift = pixels * (looking->orthographic ? 1 : depth) / looking->focal + stroke->lift;
    return fmax(stroke->yields ? depth + shift : fmax(depth - shift, depth / 2), 1.01 * looking->near);
}

stp_mesh *screen_mesh(GArray *positions, GArray *colors, GArray *triangles) {
    stp_mesh *mesh = mesh_create("drawing");
    mesh->vertex_count = positions->len;
    mesh->triangle_count = triangles->len;
    mesh->positions = (void *)g_array_free(positions, FALSE);
    mesh->vertex_colors = (void *)g_array_free(colors, FALSE);
    mesh->triangles = (void *)g_array_free(triangles, FALSE);
    if (mesh->triangle_count == 0)
        g_clear_pointer(&mesh, stp_mesh_close);
    return mesh;
}

static void to_pixels(const view *looking, const double eye[3], double out[2]) {
    for (int axis = 0; axis < 2; axis++)
        out[axis] = eye[axis] / (looking->orthographic ? 1 : eye[2]);
}

// Part of a circle around an end, which starts at `radius` from it and turns by equal steps.
static void add_arc(pen *out, const line_end *end, double radius_x, double radius_y, int count, double cosine,
                    double sine) {
    double middle[2],
        depth = stroke_depth(out->stroke, out->looking, end->eye[2], 1 + 3 * hypot(radius_x, radius_y));
    to_pixels(out->looking, end->eye, middle);
    for (int i = 0; i < count; i++) {
        g_array_append_vals(out->positions, ((double[3]){middle[0] + radius_x, middle[1] + radius_y, depth}),
                            1);
        g_array_append_val(out->colors, end->color);
        double turned = radius_x * cosine - radius_y * sine;
        radius_y = radius_x * sine + radius_y * cosine;
        radius_x = turned;
    }
}

static void add_fan(pen *out, uint32_t first) {
    for (uint32_t i = first + 2; i < out->positions->len; i++)
        g_array_append_vals(out->triangles, ((uint32_t[3]){first, i - 1, i}), 1);
}

// How far inside each of the picture's five sides a position lies.
static void side_distances(const pen *out, const double eye[3], double distances[5]) {
    const view *looking = out->looking;
    double w = looking->orthographic ? 1 : eye[2], margin = 2 * out->width + SMALLEST_DOT;
    for (int side = 0; side < 4; side++)
        distances[side] = ((side < 2 ? looking->width : looking->height) / 2.0 + margin) * w +
                          (side % 2 ? eye[side / 2] : -eye[side / 2]);
    distances[4] = looking->orthographic ? 1 : eye[2] - looking->near;
}

static line_end between(const line_end *from, const line_end *to, double share) {
    line_end out = {0};
    for (int axis = 0; axis < 3; axis++)
        out.eye[axis] = from->eye[axis] + (to->eye[axis] - from->eye[axis]) * share;
    for (int shift = 0; shift < 32; shift += 8)
        out.color |=
            (uint32_t)((from->color >> shift & 255) * (1 - share) + (to->color >> shift & 255) * share + 0.5)
            << shift;
    return out;
}

static bool clip(const pen *out, line_end *from, line_end *to) {
    double before[5], after[5], start = 0, end = 1;
    side_distances(out, from->eye, before);
    side_distances(out, to->eye, after);
    for (int side = 0; side < 5; side++) {
        if (before[side] < 0 && after[side] < 0)
            return false;
        if (before[side] < 0)
            start = fmax(start, before[side] / (before[side] - after[side]));
        if (after[side] < 0)
            end = fmin(end, before[side] / (before[side] - after[side]));
    }
    line_end original = *from;
    if (start > 0)
        *from = between(&original, to, start);
    if (end < 1)
        *to = between(&original, to, end);
    return start <= end;
}

static void add_dot(pen *out, line_end place, double width) {
    enum { CORNERS = 12 };
    uint32_t first = out->positions->len;
    if (clip(out, &place, &(line_end){{place.eye[0], place.eye[1], place.eye[2]}, 0}))
        add_arc(out, &place, width / 2, 0, CORNERS, cos(2 * M_PI / CORNERS), sin(2 * M_PI / CORNERS));
    add_fan(out, first);
}

// False if it is too short to be worth its triangles, and `may_wait` for the next vertex.
static bool add_segment(pen *out, line_end from, line_end to, bool may_wait) {
    if (!clip(out, &from, &to))
        return true;
    double start[2], end[2];
    to_pixels(out->looking, from.eye, start);
    to_pixels(out->looking, to.eye, end);
    double along[2] = {end[0] - start[0], end[1] - start[1]},
           length = sqrt(along[0] * along[0] + along[1] * along[1]);
    if (length < SHORTEST_PIXELS && may_wait)
        return false;
    if (length < 1e-3) { // it points at the eye
        add_dot(out, from.eye[2] < to.eye[2] ? from : to, out->width);
        return true;
    }
    double factor = out->width / 2 / length, half = sqrt(0.5);
    bool rounded = out->width >= ROUNDED_FROM;
    uint32_t first = out->positions->len;
    add_arc(out, &from, -along[1] * factor, along[0] * factor, rounded ? 5 : 2, rounded ? half : -1,
            rounded ? half : 0);
    add_arc(out, &to, along[1] * factor, -along[0] * factor, rounded ? 5 : 2, rounded ? half : -1,
            rounded ? half : 0);
    add_fan(out, first);
    return true;
}

static void add_lines(pen *out, double scale) {
    const stroked_drawing *stroke = out->stroke;
    const drawing *lines = stroke->lines;
    const affine to_eye = stroke_to_eye(stroke, out->looking);
    const drawing_label *label = (const drawing_label *)(void *)lines->labels->data;
    line_end from = {0};
    for (size_t i = 0, labels_left = lines->labels->len; i < lines->vertices->len; i++) {
        const drawing_vertex *vertex = drawing_at(lines, i);
        if (labels_left > 0 && label->vertex == i && (labels_left--, !label++->shows_dot))
            continue;
        uint32_t color = stroke->color ? stroke->color : vertex->color ? vertex->color : PLAIN_LINE_COLOR;
        line_end to = {.color = (color & 0xFFFFFF) | (uint32_t)ceil((color >> 24) * stroke->opacity) << 24};
        affine_apply(&to_eye, vertex->position, to.eye);
        bool ends = i + 1 == lines->vertices->len || vertex[1].starts;
        if (vertex->starts && ends)
            add_dot(out, to, fmax(SMALLEST_DOT * scale, 2 * out->width));
        if (vertex->starts || add_segment(out, from, to, !ends))
            from = to;
    }
}

stp_mesh *strokes_mesh(const GArray *strokes, const view *looking, double scale) {
    pen out = {.looking = looking,
               .positions = g_array_new(FALSE, FALSE, 3 * sizeof(double)),
               .colors = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
               .triangles = g_array_new(FALSE, FALSE, 3 * sizeof(uint32_t))};
    for (size_t i = 0; i < strokes->len; i++) {
        out.stroke = &g_array_index(strokes, stroked_drawing, i);
        out.width = out.stroke->width * scale;
        add_lines(&out, scale);
    }
    return screen_mesh(out.positions, out.colors, out.triangles);
}
