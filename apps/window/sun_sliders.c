#include "window/sun_sliders.h"

#include "window/slider.h"
#include "window/style_editing.h"
#include "window/widgets.h"

#include <string.h>

enum { AZIMUTH, ELEVATION, ANGLES };

static const struct {
    const char *label, *help;
    double first, most;
} SLIDERS[ANGLES] = {{"Azimuth", "Where the sun stands, in degrees clockwise from north", 225, 360},
                     {"Elevation", "How high the sun stands, in degrees", 40, 90}};

typedef struct {
    viewer *model;
    GtkWidget *sliders[ANGLES];
    double degrees[ANGLES];
} sun_sliders;

static bool read_direction(const char *text, double degrees[ANGLES]) {
    char *rest = NULL;
    double azimuth = g_ascii_strtod(text, &rest);
    if (rest == text || (*rest != ',' && *rest != ' '))
        return false;
    degrees[AZIMUTH] = azimuth;
    degrees[ELEVATION] = g_ascii_strtod(strchr(rest, ',') + 1, NULL);
    return true;
}

static void update(void *user) {
    sun_sliders *self = user;
    bool given = read_direction(self->model->chosen.style.tracing.sun, self->degrees);
    for (int i = 0; i < ANGLES; i++) {
        slider_show(self->sliders[i], self->degrees[i], 0, SLIDERS[i].most, 1);
        gtk_widget_set_opacity(self->sliders[i], given ? 1 : 0.45);
    }
}

static void on_slid(void *user, GtkWidget *slider, double value) {
    sun_sliders *self = user;
    char numbers[ANGLES][STP_NUMBER_TEXT_SIZE];
    for (int i = 0; i < ANGLES; i++)
        stp_format_number(numbers[i], slider == self->sliders[i] ? value : self->degrees[i]);
    g_autofree char *text = g_strjoin(",", numbers[AZIMUTH], numbers[ELEVATION], NULL);
    edit_option(self->model, "sun", text);
}

void add_sun_sliders(GtkWidget *section, GtkSizeGroup *labels, viewer *model) {
    sun_sliders *self = widget_state(section, sizeof *self);
    self->model = model;
    for (int i = 0; i < ANGLES; i++) {
        self->degrees[i] = SLIDERS[i].first;
        self->sliders[i] = slider_new(SLIDERS[i].label, on_slid, self);
        gtk_widget_set_tooltip_text(self->sliders[i], SLIDERS[i].help);
        add_labelled(section, labels, SLIDERS[i].label, self->sliders[i]);
    }
    viewer_listen(model, CHANGED_STYLE, update, self);
}

static void set_noon_today(viewer *model) {
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *text = g_date_time_format(now, "%Y-%m-%d 12:00%:z");
    edit_option(model, "sun", text);
}

GtkWidget *sun_date_button_new(viewer *model) {
    GtkWidget *button = as_small_button(gtk_button_new_with_label("Sun by date"));
    gtk_widget_set_tooltip_text(button, "The sun at noon today where the data lies; then type another time");
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(set_noon_today), model);
    return button;
}
