#include "window/curve_editor.h"

#include "window/curve_plot.h"
#include "window/numbers.h"
#include "window/volume_editing.h"
#include "window/volume_text.h"
#include "window/widgets.h"

#include <math.h>
#include <string.h>

enum { PLOT_HEIGHT = 140, DRAG_THRESHOLD = 2, FOOT_WIDTH = 14, POINT_ROW_HEIGHT = 30 };

typedef struct {
    viewer *model;
    stp_layer_id shown;
    curve_plot plot;
    GtkWidget *area, *ends[2], *caption, *color, *remove;
    bool dragging, moved;
} curve_editor;

static stp_curve chosen_curve(const curve_editor *self) {
    return *plot_curve(&self->plot, self->plot.chosen.kind);
}

static void set_chosen_curve(curve_editor *self, const stp_curve *curve) {
    stp_layer_style style = volume_style_to_edit(self->model);
    *(self->plot.chosen.kind == CURVE_OPACITY ? &style.opacity_curve : &style.color_curve) = *curve;
    edit_layer_style(self->model, self->model->selected, &style);
}

static void show_chosen(curve_editor *self) {
    const curve_handle chosen = self->plot.chosen;
    const stp_curve *curve = plot_curve(&self->plot, chosen.kind);
    gtk_widget_set_visible(self->color, chosen.index >= 0 && chosen.kind == CURVE_COLOR);
    gtk_widget_set_visible(self->remove, chosen.index >= 0 && curve->count > 1);
    gtk_widget_queue_draw(self->area);
    if (chosen.index < 0) {
        label_update(self->caption, "Drag a point, or click to add one");
        return;
    }
    const stp_curve_point *point = &curve->points[chosen.index];
    g_autofree char *value = describe_value(self->plot.info, point->value);
    if (chosen.kind == CURVE_OPACITY) {
        label_printf(self->caption, "%s hides %.3g%% per mm", value, point->opacity * 100);
    } else {
        label_printf(self->caption, "Colour at %s", value);
        color_button_show(self->color, point->color);
    }
}

static void update(void *user) {
    curve_editor *self = user;
    const viewer *model = self->model;
    curve_plot *plot = &self->plot;
    plot->has_colors = model->volume && model->look.mode == STP_VOLUME_COMPOSITE &&
                       !model->layer_style.solid_color && !g_str_has_prefix(model->volume_info.type, "rgb");
    if (self->shown != model->selected || plot->chosen.index >= (int)chosen_curve(self).count ||
        (plot->chosen.kind == CURVE_COLOR && !plot->has_colors))
        plot->chosen.index = -1;
    self->shown = model->selected;
    if (!model->volume)
        return;
    if (!self->dragging)
        plot_suit_curve(plot);
    for (int end = 0; end < 2; end++) {
        const double *range = plot->info->histogram_range;
        g_autofree char *text =
            describe_value(plot->info, round_to(range[end], step_for_span(range[1] - range[0])));
        label_update(self->ends[end], text);
    }
    show_chosen(self);
}

// Returns its index.
static int insert_point(stp_curve *curve, stp_curve_point added) {
    size_t index = curve->count++;
    for (; index > 0 && curve->points[index - 1].value > added.value; index--)
        curve->points[index] = curve->points[index - 1];
    curve->points[index] = added;
    return (int)index;
}

static void add_point(curve_editor *self, double x, double y) {
    stp_curve curve = chosen_curve(self);
    stp_curve_point added = {.value = plot_value_at(&self->plot, x)};
    if (self->plot.chosen.kind == CURVE_OPACITY)
        added.opacity = plot_opacity_at(&self->plot, y);
    else
        added.color = stp_curve_color(&curve, added.value);
    // A curve is level beyond its ends, so a new first point alone would turn the air to fog.
    stp_curve_point foot = {plot_value_at(&self->plot, x - FOOT_WIDTH), curve.points[0].opacity, 0};
    bool needs_foot = self->plot.chosen.kind == CURVE_OPACITY && added.value < curve.points[0].value &&
                      foot.value < added.value;
    if (curve.count + needs_foot >= STP_MOST_CURVE_POINTS)
        return;
    if (needs_foot)
        insert_point(&curve, foot);
    self->plot.chosen.index = insert_point(&curve, added);
    set_chosen_curve(self, &curve);
}

static void remove_chosen(curve_editor *self) {
    stp_curve curve = chosen_curve(self);
    if (self->plot.chosen.index < 0 || curve.count < 2)
        return;
    size_t index = (size_t)self->plot.chosen.index;
    memmove(&curve.points[index], &curve.points[index + 1], (--curve.count - index) * sizeof *curve.points);
    self->plot.chosen.index = -1;
    set_chosen_curve(self, &curve);
}

static void on_drag_begin(GtkGestureSingle *gesture, double x, double y, curve_editor *self) {
    stop_typing(self->area);
    self->plot.chosen = plot_handle_at(&self->plot, x, y);
    self->dragging = gtk_gesture_single_get_current_button(gesture) == GDK_BUTTON_PRIMARY;
    self->moved = false;
    if (gtk_gesture_single_get_current_button(gesture) == GDK_BUTTON_SECONDARY)
        remove_chosen(self);
    else if (self->dragging && self->plot.chosen.index < 0)
        add_point(self, x, y);
    show_chosen(self);
}

// A point stays between its neighbours.
static void on_drag_update(GtkGestureDrag *gesture, double offset_x, double offset_y, curve_editor *self) {
    int index = self->plot.chosen.index;
    self->moved |= hypot(offset_x, offset_y) >= DRAG_THRESHOLD;
    if (!self->dragging || !self->moved || index < 0)
        return;
    double x = 0, y = 0;
    gtk_gesture_drag_get_start_point(gesture, &x, &y);
    stp_curve curve = chosen_curve(self);
    stp_curve_point *point = &curve.points[index];
    point->value = plot_value_at(&self->plot, x + offset_x);
    if (index > 0)
        point->value = fmax(point->value, point[-1].value);
    if (index + 1 < (int)curve.count)
        point->value = fmin(point->value, point[1].value);
    if (self->plot.chosen.kind == CURVE_OPACITY)
        point->opacity = plot_opacity_at(&self->plot, y + offset_y);
    set_chosen_curve(self, &curve);
}

static void on_drag_end(curve_editor *self) {
    self->dragging = false;
}

static void on_color_picked(curve_editor *self) {
    stp_curve curve = chosen_curve(self);
    if (self->plot.chosen.index < 0)
        return;
    curve.points[self->plot.chosen.index].color = color_button_color(self->color);
    set_chosen_curve(self, &curve);
}

static void on_reset(curve_editor *self) {
    self->plot.chosen.index = -1;
    stp_layer_style style = volume_style_to_edit(self->model);
    style.opacity_curve.count = style.color_curve.count = 0;
    style.threshold = NAN;
    edit_layer_style(self->model, self->model->selected, &style);
}

static gboolean on_draw(GtkWidget *area, cairo_t *cr, curve_editor *self) {
    self->plot.width = gtk_widget_get_allocated_width(area);
    self->plot.height = gtk_widget_get_allocated_height(area);
    if (self->model->volume)
        plot_draw(&self->plot, cr);
    return GDK_EVENT_STOP;
}

static void add_plot(curve_editor *self, GtkWidget *column) {
    self->area = gtk_drawing_area_new();
    gtk_widget_set_size_request(self->area, -1, PLOT_HEIGHT);
    gtk_widget_add_events(self->area,
                          GDK_BUTTON_PRESS_MASK | GDK_BUTTON_RELEASE_MASK | GDK_BUTTON_MOTION_MASK);
    set_accessible_name(self->area, "Curves");
    g_signal_connect(self->area, "draw", G_CALLBACK(on_draw), self);
    GtkGestureSingle *drag = widget_keep(self->area, gtk_gesture_drag_new(self->area));
    gtk_gesture_single_set_button(drag, 0);
    g_signal_connect(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
    g_signal_connect(drag, "drag-update", G_CALLBACK(on_drag_update), self);
    g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_drag_end), self);
    box_add(column, self->area, false);
    GtkWidget *scale = box_new(GTK_ORIENTATION_HORIZONTAL, 0, NULL);
    for (int end = 0; end < 2; end++)
        box_add(scale, self->ends[end] = label_new("", "dim-label caption"), end == 0);
    box_add(column, scale, false);
}

static void add_point_row(curve_editor *self, GtkWidget *column) {
    GtkWidget *row = box_new(GTK_ORIENTATION_HORIZONTAL, 6, NULL);
    gtk_widget_set_size_request(row, -1, POINT_ROW_HEIGHT); // with or without its buttons
    box_add(row, self->caption = label_new("", "caption"), true);
    gtk_label_set_max_width_chars(GTK_LABEL(self->caption), 1);
    box_add(row, self->color = color_button_new("Colour of the point"), false);
    box_add(row, self->remove = icon_button_new("user-trash-symbolic", "Remove the point"), false);
    g_signal_connect_swapped(self->color, "color-set", G_CALLBACK(on_color_picked), self);
    g_signal_connect_swapped(self->remove, "clicked", G_CALLBACK(remove_chosen), self);
    box_add(column, row, false);
}

GtkWidget *add_curve_editor(GtkWidget *page, viewer *model) {
    GtkWidget *heading = NULL, *section = add_section(page, "Opacity and colour", &heading);
    GtkWidget *reset = as_small_button(gtk_button_new_with_label("Auto"));
    curve_editor *self = widget_state(section, sizeof *self);
    *self = (curve_editor){.model = model, .plot = {&model->volume_info, &model->look, .chosen.index = -1}};
    set_accessible_name(reset, "Automatic curves");
    g_signal_connect_swapped(reset, "clicked", G_CALLBACK(on_reset), self);
    box_add(heading, reset, false);
    gtk_box_set_spacing(GTK_BOX(section), 1);
    add_plot(self, section);
    add_point_row(self, section);
    viewer_listen(model, CHANGED_SCENE | CHANGED_SELECTION, update, self);
    return section;
}
