// Labels: those that do not cover each other are lettered into one texture, and each gets a rectangle. These
// lie in front of everything, since a label that is partly hidden reads as another.
#include "render/lettering.h"
#include "render/strokes.h"

#include <string.h>

enum { MOST_LABELS = 400, PADDING = 5, HEIGHT = 20, RISE = 6, SHEET_WIDTH = 4096 };

typedef struct {
    const char *text;
    uint32_t color;
    double opacity, depth;
    int left, top, width; // in the picture
    int sheet_x, sheet_y;
} placed_label;

// So far with only a place in the picture, as `left` and `top`.
static void collect(GArray *labels, const stroked_drawing *stroke, const view *looking) {
    const affine to_eye = stroke_to_eye(stroke, looking);
    for (size_t i = 0; i < stroke->lines->labels->len; i++) {
        const drawing_label *label = &g_array_index(stroke->lines->labels, drawing_label, i);
        const drawing_vertex *vertex = drawing_at(stroke->lines, label->vertex);
        double eye[3];
        affine_apply(&to_eye, vertex->position, eye);
        double w = looking->orthographic ? 1 : eye[2], x = eye[0] / w + looking->width / 2.0,
               y = eye[1] / w + looking->height / 2.0;
        if (eye[2] > looking->near && x >= 0 && x <= looking->width && y >= 0 && y <= looking->height &&
            label->text[0])
            g_array_append_vals(labels,
                                &(placed_label){label->text, stroke->color ? stroke->color : vertex->color,
                                                stroke->opacity, eye[2], (int)x, (int)y, 0, 0, 0},
                                1);
    }
}

static int nearer_first(const void *a, const void *b) {
    double first = ((const placed_label *)a)->depth, second = ((const placed_label *)b)->depth;
    return (first > second) - (first < second);
}

static bool is_free(const placed_label *kept, size_t count, int left, int top, int width, int height) {
    for (const placed_label *other = kept; other < kept + count; other++)
        if (left < other->left + other->width && other->left < left + width && abs(top - other->top) < height)
            return false;
    return true;
}

// Keeps the labels that have room, and gives each a place on the sheet. Returns the sheet's size.
static void lay_out(GArray *labels, const view *looking, cairo_t *cairo, double scale, int size[2]) {
    placed_label *kept = (placed_label *)(void *)labels->data;
    int height = (int)ceil(HEIGHT * scale), x = 1, y = 1;
    size_t count = 0;
    for (size_t i = 0; i < labels->len && count < MOST_LABELS; i++) {
        placed_label label = kept[i];
        label.top = MAX(label.top - height - (int)(RISE * scale), 0);
        if (!is_free(kept, count, label.left, label.top, 1, height))
            continue;
        label.width =
            (int)fmin(ceil((lettering_width(cairo, label.text) + 2 * PADDING) * scale), SHEET_WIDTH - 2);
        label.left = MAX(MIN(label.left - label.width / 2, looking->width - label.width), 0);
        if (!is_free(kept, count, label.left, label.top, label.width, height))
            continue;
        if (x + label.width >= SHEET_WIDTH) {
            x = 1;
            y += height + 1;
        }
        label.sheet_x = x;
        label.sheet_y = y;
        x += label.width + 1;
        size[0] = MAX(size[0], x);
        size[1] = y + height + 1;
        kept[count++] = label;
    }
    g_array_set_size(labels, count);
}

static void letter(texture *sheet, const GArray *labels, double scale) {
    const texture_level *level = sheet->levels;
    memset(level->pixels, 0, (size_t)level->width * (size_t)level->height * sizeof *level->pixels);
    cairo_t *cairo = lettering_begin(level->pixels, level->width, level->height, scale);
    for (size_t i = 0; i < labels->len; i++) {
        const placed_label *label = &g_array_index(labels, placed_label, i);
        cairo_save(cairo);
        cairo_translate(cairo, label->sheet_x / scale, label->sheet_y / scale);
        lettering_panel(cairo, 0, 0, label->width / scale, HEIGHT,
                        label->color && !color_is_light(label->color, 70) ? LIGHT_PANEL : DARK_PANEL);
        lettering_text(cairo, PADDING, HEIGHT / 2.0, label->color ? label->color : UINT32_MAX, label->text);
        cairo_restore(cairo);
    }
    cairo_destroy(cairo);
    texture_finish(sheet);
}

static stp_mesh *make_rectangles(const GArray *labels, const view *looking, int height, const int size[2]) {
    GArray *positions = g_array_new(FALSE, FALSE, 3 * sizeof(double)),
           *colors = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
           *triangles = g_array_new(FALSE, FALSE, 3 * sizeof(uint32_t));
    float *uvs = g_new(float, 8 * (size_t)labels->len), *uv = uvs;
    for (uint32_t i = 0; i < labels->len; i++) {
        const placed_label *label = &g_array_index(labels, placed_label, i);
        for (int corner = 0; corner < 4; corner++) {
            int across = corner % 2 * label->width, down = corner / 2 * height;
            g_array_append_vals(
                positions,
                ((double[3]){label->left + across - looking->width / 2.0,
                             label->top + down - looking->height / 2.0, 1.005 * looking->near}),
                1);
            g_array_append_vals(colors, &(uint32_t){(uint32_t)ceil(255 * label->opacity) << 24 | 0xFFFFFF},
                                1);
            *uv++ = (float)(label->sheet_x + across) / (float)size[0];
            *uv++ = 1 - (float)(label->sheet_y + down) / (float)size[1];
        }
        g_array_append_vals(triangles,
                            ((uint32_t[6]){4 * i, 4 * i + 1, 4 * i + 2, 4 * i + 1, 4 * i + 3, 4 * i + 2}), 2);
    }
    stp_mesh *mesh = screen_mesh(positions, colors, triangles);
    mesh->uvs = (corner_values){uvs, mesh->vertex_count, NULL};
    return mesh;
}

stp_mesh *labels_mesh(const GArray *strokes, const view *looking, double scale) {
    g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(placed_label));
    for (size_t i = 0; i < strokes->len; i++)
        collect(labels, &g_array_index(strokes, stroked_drawing, i), looking);
    if (labels->len == 0)
        return NULL;
    g_array_sort(labels, nearer_first);
    uint32_t pixel = 0;
    int size[2] = {1, 1};
    cairo_t *ruler = lettering_begin(&pixel, 1, 1, scale);
    lay_out(labels, looking, ruler, scale, size);
    cairo_destroy(ruler);
    texture *sheet = texture_create(size[0], size[1]);
    if (!sheet)
        return NULL;
    letter(sheet, labels, scale);
    stp_mesh *mesh = make_rectangles(labels, looking, (int)ceil(HEIGHT * scale), size);
    mesh->materials = g_memdup2(&(mesh_material){"labels", UINT32_MAX, false, sheet}, sizeof(mesh_material));
    mesh->material_count = 1;
    return mesh;
}
