#include "render/panels.h"

#include "base/rotation.h"
#include "render/guides.h"
#include "render/lettering.h"
#include "scene/volume_look.h"

#include <string.h>

enum { MARGIN = 8, ROW = 20, PADDING = 6, GAP = 7, SMALLEST_WIDTH = 150, SMALLEST_HEIGHT = 100 };

static void append_number(GString *text, const char *before, const char *format, double number) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(text, "%s%s", before,
                           g_ascii_formatd(digits, sizeof digits, format, number + 0.0));
}

// The first panel gives the value at the crosshair, and the second the window.
void panel_notes_make(panel_notes *out, const stp_scene *scene, const stp_style *style) {
    static const char *const NAMES[3] = {"Axial  ", "Coronal  ", "Sagittal  "};
    const layer_entry *layer = scene_slices(scene, style, &out->slices);
    if (!layer)
        return;
    stp_volume_look look;
    stp_voxel voxel;
    double world[3];
    volume_look(scene, layer, &look);
    frame_to_world(&scene->frame, out->slices.crosshair, world);
    out->anatomical = layer->voxels->anatomical;
    for (stp_panel panel = 0; panel < STP_PANEL_3D; panel++) {
        g_autoptr(GString) text = g_string_new(out->anatomical ? NAMES[panel] : "");
        append_number(g_string_append_c(text, "XYZ"[panel_axis(panel)]), " ", "%.4g",
                      world[panel_axis(panel)]);
        for (int i = 0; panel == STP_PANEL_AXIAL && layer_voxel_at(layer, out->slices.crosshair, &voxel) &&
                        i < voxel.channels;
             i++)
            append_number(text, i == 0 ? "    value " : ", ", "%.6g", voxel.values[i]);
        if (panel == STP_PANEL_CORONAL && layer->voxels->grid.channels == 1) {
            append_number(text, "    window ", "%.4g", look.window[1] - look.window[0]);
            append_number(text, ", level ", "%.4g", (look.window[0] + look.window[1]) / 2);
        }
        g_strlcpy(out->captions[panel], text->str, sizeof out->captions[panel]);
    }
}

// `x` is where the text would start if `shift` were 0, and its middle or end for 0.5 and 1.
static void draw_note(cairo_t *cairo, double x, double y, double shift, const char *text) {
    double width = lettering_width(cairo, text) + 2 * PADDING, left = round(x - width * shift);
    lettering_panel(cairo, left, y - ROW / 2.0, width, ROW, DARK_PANEL);
    lettering_text(cairo, left + PADDING, y, 0xFFE8EAEC, text);
}

// The nearest axis, and another if the direction leans well towards it.
static void name_direction(const double direction[3], double sign, char out[3]) {
    int first = 0, second = -1;
    for (int axis = 1; axis < 3; axis++)
        first = fabs(direction[axis]) > fabs(direction[first]) ? axis : first;
    for (int axis = 0; axis < 3; axis++)
        second = axis != first && fabs(direction[axis]) > (second < 0 ? 0.45 : fabs(direction[second]))
                     ? axis
                     : second;
    out[0] = (direction[first] * sign > 0 ? "RAS" : "LPI")[first];
    out[1] = second < 0 ? '\0' : (direction[second] * sign > 0 ? "RAS" : "LPI")[second];
    out[2] = '\0';
}

void draw_directions(const stp_camera *camera, double scale, stp_picture *picture) {
    double width = picture->width / scale, height = picture->height / scale, right[3], up[3], back[3];
    if (width < SMALLEST_WIDTH || height < SMALLEST_HEIGHT)
        return;
    stp_camera_axes(camera, right, up, back);
    cairo_t *cairo = lettering_begin(picture->pixels, picture->width, picture->height, scale);
    for (int side = 0; side < 2; side++) {
        char name[3];
        name_direction(right, side ? 1 : -1, name);
        draw_note(cairo, side ? width - MARGIN : MARGIN, round(height / 2), side, name);
        name_direction(up, side ? -1 : 1, name);
        draw_note(cairo, width / 2, side ? height - MARGIN - ROW / 2.0 : MARGIN + ROW / 2.0, 0.5, name);
    }
    cairo_destroy(cairo);
}

// Each line is where another panel's slice cuts this one, in the colour of that slice's axis.
static void draw_crosshair(cairo_t *cairo, stp_panel panel, const double at[2], const double size[2]) {
    cairo_set_line_width(cairo, 1);
    for (int along = 0; along < 2; along++) {
        int axis = along == 0 ? (panel == STP_PANEL_AXIAL ? 1 : 2) : panel == STP_PANEL_SAGITTAL;
        double across = floor(CLAMP(at[!along], -9, size[!along] + 9)) + 0.5,
               gap = CLAMP(at[along], -GAP, size[along] + GAP),
               ends[4] = {-2 * GAP, gap - GAP, gap + GAP, size[along] + 2 * GAP};
        for (int i = 0; i < 4; i++)
            (i % 2 ? cairo_line_to : cairo_move_to)(cairo, along ? across : ends[i],
                                                    along ? ends[i] : across);
        lettering_color(cairo, AXIS_COLORS[axis]);
        cairo_stroke(cairo);
    }
}

void panel_annotate(const panel_notes *notes, stp_panel panel, const stp_camera *camera, double scale,
                    stp_picture *picture) {
    const double size[2] = {picture->width / scale, picture->height / scale};
    double seen[3];
    stp_camera_project(camera, picture->width, picture->height, notes->slices.crosshair, seen);
    cairo_t *cairo = lettering_begin(picture->pixels, picture->width, picture->height, scale);
    draw_crosshair(cairo, panel, (double[2]){seen[0] / scale, seen[1] / scale}, size);
    // Beside the letter at the top where there is room, and else under it.
    bool fits = lettering_width(cairo, notes->captions[panel]) + 2 * PADDING + MARGIN + ROW < size[0] / 2 ||
                !notes->anatomical;
    if (size[0] >= 2 * SMALLEST_WIDTH && size[1] >= 2 * SMALLEST_HEIGHT)
        draw_note(cairo, MARGIN, MARGIN + ROW * (fits ? 0.5 : 1.7), 0, notes->captions[panel]);
    cairo_destroy(cairo);
    if (notes->anatomical)
        draw_directions(camera, scale, picture);
}

// Where a slice crosses one of the volume's faces, whose corners go round it.
static void trace_face(cairo_t *cairo, const slice_frame *slices, const double normal[3],
                       const int corners[4], const stp_camera *camera, const stp_picture *picture) {
    const double level = vector_dot(normal, slices->crosshair), most_pixels = 1e6;
    cairo_new_sub_path(cairo);
    for (int i = 0; i < 4; i++) {
        const double *from = slices->corners[corners[i]], *to = slices->corners[corners[(i + 1) % 4]];
        double before = vector_dot(normal, from) - level, after = vector_dot(normal, to) - level, place[3],
               seen[3];
        vector_subtract(place, to, from);
        vector_add_scaled(place, from, place, before / (before - after));
        if ((before < 0) != (after < 0) &&
            stp_camera_project(camera, picture->width, picture->height, place, seen) &&
            hypot(seen[0], seen[1]) < most_pixels)
            cairo_line_to(cairo, seen[0], seen[1]);
    }
}

void outline_slices(const slice_frame *slices, const stp_camera *camera, double scale, stp_picture *picture) {
    static const int FACES[6][4] = {{0, 1, 3, 2}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                    {2, 3, 7, 6}, {0, 2, 6, 4}, {1, 3, 7, 5}};
    cairo_t *cairo = lettering_begin(picture->pixels, picture->width, picture->height, 1);
    cairo_set_line_width(cairo, scale);
    for (int axis = 0; axis < 3; axis++) {
        double normal[3];
        rotation_apply(normal, slices->rotation, (double[3]){axis == 0, axis == 1, axis == 2});
        for (int face = 0; face < 6; face++)
            trace_face(cairo, slices, normal, FACES[face], camera, picture);
        lettering_color(cairo, AXIS_COLORS[axis]);
        cairo_stroke(cairo);
    }
    cairo_destroy(cairo);
}

void panel_place(const stp_picture *part, stp_panel panel, bool bare, stp_picture *whole) {
    const uint32_t line = 0xFF505458;
    int area[4];
    stp_panel_area(whole->width, whole->height, panel, area);
    // With an odd size, the first column or row is repeated in the gap.
    int extra_x = panel % 2 && whole->width > 2 * area[2], extra_y = panel / 2 && whole->height > 2 * area[3];
    for (int y = -extra_y; y < area[3]; y++) {
        uint32_t *row = whole->pixels + (size_t)(area[1] + y) * (size_t)whole->width + area[0];
        memcpy(row, part->pixels + (size_t)MAX(y, 0) * (size_t)part->width, (size_t)area[2] * sizeof *row);
        row[-extra_x] = !bare && panel % 2 ? line : row[0];
        for (int x = -extra_x; !bare && panel / 2 && y == -extra_y && x < area[2]; x++)
            row[x] = line;
    }
}
