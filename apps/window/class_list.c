#include "window/class_list.h"

#include "window/widgets.h"

#include <string.h>

enum { SWATCH_SIDE = 13 };

typedef struct {
    viewer *model;
    GtkWidget *section, *rows;
    struct {
        GtkWidget *check, *count; // NULL for a class that is not there
    } classes[STP_CLASS_COUNT];
} class_list;

static uint64_t bit_of(unsigned code) {
    return (uint64_t)1 << code % 64;
}

static uint64_t *word_of(const class_list *self, unsigned code) {
    return &self->model->chosen.style.hidden_classes[code / 64];
}

static void on_toggled(GtkWidget *check, class_list *self) {
    unsigned code = GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(check), "class"));
    uint64_t *word = word_of(self, code);
    *word = is_checked(check) ? *word & ~bit_of(code) : *word | bit_of(code);
    viewer_announce(self->model, CHANGED_STYLE);
}

static void set_all(class_list *self, bool hidden) {
    stp_style *style = &self->model->chosen.style;
    memset(style->hidden_classes, hidden ? 0xff : 0, sizeof style->hidden_classes);
    viewer_announce(self->model, CHANGED_STYLE);
}

static void show_all(class_list *self) {
    set_all(self, false);
}

static void hide_all(class_list *self) {
    set_all(self, true);
}

static gboolean draw_swatch(GtkWidget *widget, cairo_t *cr, void *code) {
    (void)widget;
    cairo_rectangle(cr, 0.5, 0.5, SWATCH_SIDE - 1, SWATCH_SIDE - 1);
    set_source_color(cr, stp_class_color(GPOINTER_TO_UINT(code)));
    cairo_fill_preserve(cr);
    cairo_set_source_rgba(cr, 0, 0, 0, 0.35);
    cairo_set_line_width(cr, 1);
    cairo_stroke(cr);
    return GDK_EVENT_STOP;
}

static void add_row(class_list *self, unsigned code, int position) {
    GtkWidget *swatch = gtk_drawing_area_new();
    gtk_widget_set_has_window(swatch, FALSE);
    gtk_widget_set_size_request(swatch, SWATCH_SIDE, SWATCH_SIDE);
    gtk_widget_set_valign(swatch, GTK_ALIGN_CENTER);
    g_signal_connect(swatch, "draw", G_CALLBACK(draw_swatch), GUINT_TO_POINTER(code));

    g_autofree char *name = g_strdup_printf("%u %s", code, stp_class_name(code));
    GtkWidget *content = box_new(GTK_ORIENTATION_HORIZONTAL, 6, NULL);
    box_add(content, swatch, false);
    box_add(content, label_new(name, NULL), true);
    GtkWidget *check = self->classes[code].check = check_box_new(NULL, G_CALLBACK(on_toggled), self);
    g_object_set_data(G_OBJECT(check), "class", GUINT_TO_POINTER(code));
    gtk_container_add(GTK_CONTAINER(check), content);
    gtk_widget_set_tooltip_text(check, name);
    set_accessible_name(check, name);

    GtkWidget *row = box_new(GTK_ORIENTATION_HORIZONTAL, 6, NULL);
    GtkWidget *count = self->classes[code].count = gtk_label_new("");
    add_style_classes(count, "dim-label caption count");
    box_add(row, check, true);
    box_add(row, count, false);
    box_add(self->rows, row, false);
    gtk_box_reorder_child(GTK_BOX(self->rows), row, position);
    gtk_widget_show_all(row);
}

static void update(void *user) {
    class_list *self = user;
    int shown = 0;
    for (unsigned code = 0; code < STP_CLASS_COUNT; code++) {
        uint64_t points = self->model->summary.class_points[code];
        if (points == 0) {
            if (self->classes[code].check)
                gtk_widget_destroy(gtk_widget_get_parent(g_steal_pointer(&self->classes[code].check)));
            continue;
        }
        if (!self->classes[code].check)
            add_row(self, code, shown);
        char count[STP_COUNT_TEXT_SIZE];
        label_update(self->classes[code].count, stp_format_count(count, points));
        check_quietly(self->classes[code].check, !(*word_of(self, code) & bit_of(code)), self);
        shown++;
    }
    gtk_widget_set_visible(self->section, shown > 0);
}

static void add_button(class_list *self, GtkWidget *heading, const char *text, GCallback on_clicked) {
    GtkWidget *button = as_small_button(gtk_button_new_with_label(text));
    g_signal_connect_swapped(button, "clicked", on_clicked, self);
    box_add(heading, button, false);
}

GtkWidget *class_list_new(viewer *model) {
    GtkWidget *section = box_new(GTK_ORIENTATION_VERTICAL, 3, NULL);
    class_list *self = widget_state(section, sizeof *self);
    self->model = model;
    self->section = section;
    self->rows = box_new(GTK_ORIENTATION_VERTICAL, 1, NULL);
    GtkWidget *heading = box_new(GTK_ORIENTATION_HORIZONTAL, 2, NULL);
    box_add(heading, label_new("Classes", "heading"), true);
    add_button(self, heading, "All", G_CALLBACK(show_all));
    add_button(self, heading, "None", G_CALLBACK(hide_all));
    box_add(section, heading, false);
    box_add(section, self->rows, false);
    viewer_listen(model, CHANGED_SCENE | CHANGED_STYLE, update, self);
    return section;
}
