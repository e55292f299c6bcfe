#include "window/slider.h"

#include "window/numbers.h"
#include "window/value_entry.h"
#include "window/widgets.h"

#include <math.h>

enum { ENTRY_CHARACTERS = 6, STEPS_PER_PAGE = 10 };

typedef struct {
    viewer *model;
    GtkWidget *box, *scale, *entry;
    slider_receiver *receive;
    void *user;
    double step;
    bool updating;
} slider_state;

static slider_state *state_of(GtkWidget *slider) {
    return g_object_get_data(G_OBJECT(slider), "slider");
}

static void on_slid(slider_state *self) {
    if (!self->updating)
        self->receive(self->user, self->box,
                      round_to(gtk_range_get_value(GTK_RANGE(self->scale)), self->step));
}

static void on_entered(void *user, GtkWidget *entry, const char *text) {
    (void)entry;
    slider_state *self = user;
    double value = 0;
    if (read_typed_number(self->model, text, &value))
        self->receive(self->user, self->box, value);
}

GtkWidget *slider_new(const char *name, slider_receiver *receive, void *user) {
    GtkWidget *box = box_new(GTK_ORIENTATION_HORIZONTAL, 0, NULL),
              *scale = gtk_scale_new(GTK_ORIENTATION_HORIZONTAL, NULL);
    slider_state *self = widget_state(box, sizeof *self);
    *self = (slider_state){.box = box, .scale = scale, .receive = receive, .user = user, .step = 1};
    g_object_set_data(G_OBJECT(box), "slider", self);
    g_object_set(scale, "draw-value", FALSE, "round-digits", -1, "focus-on-click", FALSE, NULL);
    ignore_wheel(scale);
    set_accessible_name(scale, name);
    g_signal_connect_swapped(scale, "value-changed", G_CALLBACK(on_slid), self);
    box_add(box, scale, true);
    return box;
}

GtkWidget *slider_with_entry_new(viewer *model, const char *name, slider_receiver *receive, void *user) {
    GtkWidget *box = slider_new(name, receive, user);
    slider_state *self = state_of(box);
    self->model = model;
    self->entry = value_entry_new(name, on_entered, self);
    g_object_set(self->entry, "width-chars", ENTRY_CHARACTERS, "xalign", 1.0, "valign", GTK_ALIGN_CENTER,
                 NULL);
    box_add(box, self->entry, false);
    return box;
}

void slider_show(GtkWidget *slider, double value, double low, double high, double step) {
    slider_state *self = state_of(slider);
    self->step = step > 0 ? step : step_for_span(high - low);
    self->updating = true;
    gtk_adjustment_configure(gtk_range_get_adjustment(GTK_RANGE(self->scale)), value, low, fmax(high, low),
                             self->step, self->step * STEPS_PER_PAGE, 0);
    self->updating = false;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (self->entry)
        value_entry_update(self->entry, g_ascii_formatd(text, sizeof text,
                                                        fabs(value) < 1e4 ? "%.4g" : "%.6g", value + 0.0));
}
