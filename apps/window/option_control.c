#include "window/option_control.h"

#include "window/numbers.h"
#include "window/style_editing.h"
#include "window/text_chooser.h"
#include "window/value_entry.h"
#include "window/volume_editing.h"
#include "window/widgets.h"

#include <math.h>
#include <string.h>

// With as many steps as this, a slider would skip over the useful values.
enum { TOO_MANY_STEPS = 1000 };

typedef struct {
    viewer *model;
    const stp_option *option;
    GtkWidget *box, *parts[2];
    GtkFileChooserNative *dialog;
    double shown_range[2];
    bool updating; // the style is setting the widgets, and not the other way round
} control;

static bool is_of_layer(const control *self) {
    return self->option->kinds != 0;
}

static bool takes_auto(const control *self) {
    return strcmp(self->option->default_value, "auto") == 0;
}

static const void *value_in(const void *style, const stp_option *option) {
    return (const char *)style + option->offset;
}

static const void *value_of(const control *self) {
    return value_in(is_of_layer(self) ? (void *)&self->model->layer_style : &self->model->chosen.style,
                    self->option);
}

static void set(control *self, const char *value) {
    if (self->updating)
        return;
    if (strcmp(self->option->name, "preset") == 0)
        edit_preset(self->model, value);
    else if (is_of_layer(self))
        edit_layer_option(self->model, self->option, value);
    else if (strcmp(self->option->name, "trace") == 0)
        viewer_set_tracing(self->model, strcmp(value, "true") == 0);
    else
        edit_option(self->model, self->option->name, value);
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
    char text[STP_NUMBER_TEXT_SIZE];
    double value = round_to(gtk_range_get_value(GTK_RANGE(self->parts[1])), self->option->step);
    stp_format_number(text, CLAMP(value, self->option->min, self->option->max));
    set(self, widget == self->parts[0] && is_checked(widget) ? "auto" : text);
}

static bool needs_entry(const control *self) {
    return (self->option->max - self->option->min) / self->option->step >= TOO_MANY_STEPS;
}

static void on_number_entered(void *user, GtkWidget *entry, const char *text) {
    (void)entry;
    control *self = user;
    g_autofree char *plain = g_strdelimit(g_strdup(text), ",", '.');
    set(self, text[0] ? plain : self->option->default_value);
}

static int decimals_of(double step) {
    char text[STP_NUMBER_TEXT_SIZE];
    const char *point = strchr(stp_format_number(text, step), '.');
    return point ? (int)strlen(point + 1) : 0;
}

static void build_number(control *self) {
    if (needs_entry(self)) {
        GtkWidget *entry =
            add_part(self, 0, value_entry_new(self->option->label, on_number_entered, self), true);
        gtk_entry_set_placeholder_text(GTK_ENTRY(entry), self->option->default_value);
        return;
    }
    gtk_box_set_spacing(GTK_BOX(self->box), 8);
    if (takes_auto(self))
        add_part(self, 0, check_box_new("Auto", G_CALLBACK(on_number_changed), self), false);
    GtkWidget *slider = gtk_scale_new_with_range(GTK_ORIENTATION_HORIZONTAL, self->option->min,
                                                 self->option->max, self->option->step);
    gtk_scale_set_digits(GTK_SCALE(slider), decimals_of(self->option->step));
    gtk_scale_set_value_pos(GTK_SCALE(slider), GTK_POS_RIGHT);
    gtk_range_set_increments(GTK_RANGE(slider), self->option->step, self->option->step);
    ignore_wheel(slider);
    set_accessible_name(slider, self->option->label);
    g_signal_connect(slider, "value-changed", G_CALLBACK(on_number_changed), self);
    add_part(self, 1, slider, true);
}

static void show_auto(control *self, bool automatic) {
    if (takes_auto(self))
        check_quietly(self->parts[0], automatic, self);
    gtk_widget_set_opacity(self->parts[1], automatic ? 0.45 : 1);
}

static void show_number(control *self) {
    double value = *(const double *)value_of(self);
    bool automatic = takes_auto(self) && value == 0;
    char text[STP_NUMBER_TEXT_SIZE];
    if (needs_entry(self)) {
        value_entry_update(self->parts[0], automatic ? "" : stp_format_number(text, value));
        return;
    }
    show_auto(self, automatic);
    if (!automatic)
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

static void on_text_chosen(void *user, const char *text) {
    set(user, text);
}

static void build_text(control *self) {
    add_part(self, 0, text_chooser_new(self->option, on_text_chosen, self), true);
}

static void show_text(control *self) {
    text_chooser_show(self->parts[0], value_of(self));
}

static void on_color_toggled(GtkWidget *button, control *self) {
    set(self, g_object_get_data(G_OBJECT(button), "choice"));
}

static void build_named_colors(control *self) {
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

static void show_named_colors(control *self) {
    g_autoptr(GList) buttons = gtk_container_get_children(GTK_CONTAINER(self->box));
    for (GList *button = buttons; button; button = button->next) {
        stp_style trial = self->model->chosen.style;
        stp_style_set(&trial, self->option->name, g_object_get_data(button->data, "choice"), NULL);
        check_quietly(button->data,
                      *(const uint32_t *)value_in(&trial, self->option) == *(const uint32_t *)value_of(self),
                      self);
    }
}

static void on_color_picked(GtkWidget *widget, control *self) {
    g_autofree char *text = color_button_text(self->parts[1]);
    set(self, widget == self->parts[0] && is_checked(widget) ? "auto" : text);
}

static void build_color(control *self) {
    static const uint32_t FIRST_OFFER = 0xFF3385E6;
    if (self->option->choices) {
        build_named_colors(self);
        return;
    }
    gtk_box_set_spacing(GTK_BOX(self->box), 8);
    add_part(self, 0, check_box_new("Auto", G_CALLBACK(on_color_picked), self), false);
    GtkWidget *button = add_part(self, 1, color_button_new(self->option->label), true);
    color_button_show(button, FIRST_OFFER);
    g_signal_connect(button, "color-set", G_CALLBACK(on_color_picked), self);
}

static void show_color(control *self) {
    if (self->option->choices) {
        show_named_colors(self);
        return;
    }
    uint32_t color = *(const uint32_t *)value_of(self);
    // The layer's own colours may be many, so no swatch can stand for them.
    check_quietly(self->parts[0], color == 0, self);
    gtk_widget_set_visible(self->parts[1], color != 0);
    if (color != 0)
        color_button_show(self->parts[1], color);
}

static void on_file_response(GtkFileChooser *chooser, int response, control *self) {
    g_autofree char *path = response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_filename(chooser) : NULL;
    if (path)
        set(self, path);
}

static void ask_for_file(control *self) {
    if (!self->dialog) {
        GtkWindow *toplevel = GTK_WINDOW(gtk_widget_get_toplevel(self->box));
        self->dialog =
            widget_keep(self->box, gtk_file_chooser_native_new(self->option->label, toplevel,
                                                               GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL));
        gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(self->dialog), TRUE);
        add_file_filter(GTK_FILE_CHOOSER(self->dialog), "Pictures",
                        self->option->for_rays ? "hdr exr pfm png jpg jpeg tif tiff"
                                               : "png jpg jpeg bmp tga tif tiff");
        add_file_filter(GTK_FILE_CHOOSER(self->dialog), "All files", NULL);
        g_signal_connect(self->dialog, "response", G_CALLBACK(on_file_response), self);
    }
    if (self->model->last_folder)
        gtk_file_chooser_set_current_folder(GTK_FILE_CHOOSER(self->dialog), self->model->last_folder);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(self->dialog));
}

static void forget_file(control *self) {
    set(self, "");
}

static void build_file(control *self) {
    add_style_classes(self->box, "linked");
    GtkWidget *button = add_part(self, 0, gtk_button_new(), true);
    gtk_container_add(GTK_CONTAINER(button), label_new("", NULL));
    gtk_widget_set_focus_on_click(button, FALSE);
    set_accessible_name(button, self->option->label);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(ask_for_file), self);
    g_signal_connect_swapped(add_part(self, 1, clear_button_new("Use no file"), false), "clicked",
                             G_CALLBACK(forget_file), self);
}

static void show_file(control *self) {
    const char *path = value_of(self);
    g_autofree char *name = path[0] ? g_filename_display_basename(path) : g_strdup("Choose…");
    label_update(gtk_bin_get_child(GTK_BIN(self->parts[0])), name);
    gtk_widget_set_sensitive(self->parts[1], path[0]);
}

static const struct {
    void (*build)(control *self);
    void (*show)(control *self);
} KINDS[] = {
    [STP_OPTION_SWITCH] = {build_switch, show_switch}, [STP_OPTION_NUMBER] = {build_number, show_number},
    [STP_OPTION_RANGE] = {build_range, show_range},    [STP_OPTION_CHOICE] = {build_choice, show_choice},
    [STP_OPTION_COLOR] = {build_color, show_color},    [STP_OPTION_FILE] = {build_file, show_file},
    [STP_OPTION_TEXT] = {build_text, show_text},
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
    viewer_listen(model, is_of_layer(self) ? CHANGED_SCENE | CHANGED_SELECTION : CHANGED_STYLE, update, self);
    return box;
}
