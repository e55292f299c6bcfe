#include "window/option_control.h"

#include "window/widgets.h"

#include <math.h>

typedef struct {
    viewer *model;
    const stp_option *option;
    GtkWidget *box, *parts[2];
    double shown_range[2];
    bool updating; // the style is setting the widgets, and not the other way round
} control;

static const void *value_in(const stp_style *style, const stp_option *option) {
    return (const char *)style + option->offset;
}

static const void *value_of(const control *self) {
    return value_in(&self->model->chosen.style, self->option);
}

static void set(control *self, const char *value) {
    if (!self->updating)
        viewer_set_style(self->model, self->option->name, value);
}

static GtkWidget *add_part(control *self, int index, GtkWidget *part, bool expand) {
    box_add(self->box, part, expand);
    return self->parts[index] = part;
}

static void on_switched(GtkWidget *check, control *self) {
    set(self, is_checked(check) ? "true" : "false");
}

static void build_switch(control *self) {
    add_part(self, 0, check_box_new(self->option->label, G_CALLBACK(on_switched), self), false);
}

static void show_switch(control *self) {
    check_quietly(self->parts[0], *(const bool *)value_of(self), self);
}

static void on_number_changed(GtkWidget *widget, control *self) {
    if (widget == self->parts[0] && is_checked(widget))
        set(self, "auto");
    else if (!self->updating)
        viewer_set_style_number(self->model, self->option->name,
                                gtk_range_get_value(GTK_RANGE(self->parts[1])));
}

static void build_number(control *self) {
    gtk_box_set_spacing(GTK_BOX(self->box), 8);
    add_part(self, 0, check_box_new("Auto", G_CALLBACK(on_number_changed), self), false);
    GtkWidget *slider =
        gtk_scale_new_with_range(GTK_ORIENTATION_HORIZONTAL, self->option->min, self->option->max, 1);
    gtk_scale_set_value_pos(GTK_SCALE(slider), GTK_POS_RIGHT);
    gtk_range_set_increments(GTK_RANGE(slider), 1, 1);
    ignore_wheel(slider);
    set_accessible_name(slider, self->option->label);
    g_signal_connect(slider, "value-changed", G_CALLBACK(on_number_changed), self);
    add_part(self, 1, slider, true);
}

static void show_number(control *self) {
    double value = *(const double *)value_of(self);
    check_quietly(self->parts[0], value == 0, self);
    gtk_widget_set_opacity(self->parts[1], value == 0 ? 0.45 : 1);
    if (value != 0)
        gtk_range_set_value(GTK_RANGE(self->parts[1]), value);
}

// A range is set once both ends are given, and follows the data again once both are empty.
static void apply_range(control *self) {
    g_autofree char *low = g_strstrip(g_strdup(gtk_entry_get_text(GTK_ENTRY(self->parts[0]))));
    g_autofree char *high = g_strstrip(g_strdup(gtk_entry_get_text(GTK_ENTRY(self->parts[1]))));
    g_autofree char *both = g_strconcat(g_strdelimit(low, ",", '.'), ",", g_strdelimit(high, ",", '.'), NULL);
    if (low[0] && high[0])
        set(self, both);
    else if (!low[0] && !high[0] && !isnan(*(const double *)value_of(self)))
        set(self, "auto");
}

static void on_range_entered(GtkWidget *entry, control *self) {
    GtkWidget *other = self->parts[entry == self->parts[0]];
    if (gtk_entry_get_text_length(GTK_ENTRY(entry)) > 0 && gtk_entry_get_text_length(GTK_ENTRY(other)) == 0)
        gtk_widget_grab_focus(other);
    else
        gtk_window_set_focus(GTK_WINDOW(gtk_widget_get_toplevel(entry)), NULL);
}

static void on_range_focus(GtkWidget *entry, GParamSpec *property, control *self) {
    (void)property;
    if (!gtk_widget_has_focus(entry))
        apply_range(self);
}

static void on_range_reset(control *self) {
    for (int end = 0; end < 2; end++)
        gtk_entry_set_text(GTK_ENTRY(self->parts[end]), "");
    apply_range(self);
}

static void build_range(control *self) {
    add_style_classes(self->box, "linked");
    for (int end = 0; end < 2; end++) {
        GtkWidget *entry = add_part(self, end, gtk_entry_new(), true);
        g_object_set(entry, "width-chars", 5, "max-width-chars", 5, "placeholder-text", "auto", NULL);
        g_autofree char *name = g_strconcat(self->option->label, end ? " to" : " from", NULL);
        set_accessible_name(entry, name);
        g_signal_connect(entry, "activate", G_CALLBACK(on_range_entered), self);
        g_signal_connect(entry, "notify::has-focus", G_CALLBACK(on_range_focus), self);
        self->shown_range[end] = NAN;
    }
    GtkWidget *reset = clear_button_new("Follow the data");
    g_signal_connect_swapped(reset, "clicked", G_CALLBACK(on_range_reset), self);
    box_add(self->box, reset, false);
}

// Half-typed text stays unless the range itself has changed.
static void show_range(control *self) {
    const double *range = value_of(self);
    for (int end = 0; end < 2; end++) {
        if (range[end] == self->shown_range[end] || (isnan(range[end]) && isnan(self->shown_range[end])))
            continue;
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(text, sizeof text, "%.12g", range[end]);
        gtk_entry_set_text(GTK_ENTRY(self->parts[end]), isnan(range[end]) ? "" : text);
        self->shown_range[end] = range[end];
    }
}

static void on_chosen(GtkComboBox *combo, control *self) {
    if (gtk_combo_box_get_active_id(combo))
        set(self, gtk_combo_box_get_active_id(combo));
}

static void build_choice(control *self) {
    GtkWidget *combo = add_part(self, 0, combo_box_new(self->option->label), true);
    for (const char *const *choice = self->option->choices; *choice; choice++)
        gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(combo), *choice, *choice);
    g_signal_connect(combo, "changed", G_CALLBACK(on_chosen), self);
}

static void show_choice(control *self) {
    gtk_combo_box_set_active_id(GTK_COMBO_BOX(self->parts[0]), value_of(self));
}

static void on_color_toggled(GtkWidget *button, control *self) {
    set(self, g_object_get_data(G_OBJECT(button), "choice"));
}

static void build_color(control *self) {
    add_style_classes(self->box, "linked");
    for (const char *const *choice = self->option->choices; *choice; choice++) {
        g_autofree char *text = capitalized(*choice);
        GtkWidget *button = gtk_toggle_button_new_with_label(text);
        gtk_widget_set_focus_on_click(button, FALSE);
        g_object_set_data(G_OBJECT(button), "choice", (void *)*choice);
        g_signal_connect(button, "toggled", G_CALLBACK(on_color_toggled), self);
        box_add(self->box, button, true);
    }
}

static void show_color(control *self) {
    g_autoptr(GList) buttons = gtk_container_get_children(GTK_CONTAINER(self->box));
    for (GList *button = buttons; button; button = button->next) {
        stp_style trial = self->model->chosen.style;
        stp_style_set(&trial, self->option->name, g_object_get_data(button->data, "choice"), NULL);
        check_quietly(button->data,
                      *(const uint32_t *)value_in(&trial, self->option) == *(const uint32_t *)value_of(self),
                      self);
    }
}

static const struct {
    void (*build)(control *self);
    void (*show)(control *self);
} KINDS[] = {
    [STP_OPTION_SWITCH] = {build_switch, show_switch}, [STP_OPTION_NUMBER] = {build_number, show_number},
    [STP_OPTION_RANGE] = {build_range, show_range},    [STP_OPTION_CHOICE] = {build_choice, show_choice},
    [STP_OPTION_COLOR] = {build_color, show_color},
};

static void update(void *user) {
    control *self = user;
    self->updating = true;
    KINDS[self->option->type].show(self);
    self->updating = false;
}

GtkWidget *option_control_new(viewer *model, const stp_option *option) {
    g_assert(option->type < G_N_ELEMENTS(KINDS) && KINDS[option->type].build);
    GtkWidget *box = box_new(GTK_ORIENTATION_HORIZONTAL, 0, NULL);
    control *self = widget_state(box, sizeof *self);
    *self = (control){.model = model, .option = option, .box = box};
    KINDS[option->type].build(self);
    gtk_widget_set_tooltip_text(box, option->help);
    viewer_listen(model, CHANGED_STYLE, update, self);
    return box;
}
