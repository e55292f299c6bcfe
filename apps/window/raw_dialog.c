#include "window/raw_dialog.h"

#include "window/address.h"
#include "window/opening.h"
#include "window/widgets.h"

#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

enum { MOST_SIDE = 100000, SPACING_DIGITS = 4, SPIN_CHARACTERS = 6, USUAL_SIDE = 256, LARGE_SIDE = 512 };

typedef struct {
    window *owner;
    GtkWidget *dialog; // or NULL
    GtkWidget *sizes[3], *type, *order, *spacing[3], *needed;
    uint64_t file_bytes; // 0 if that is not known
} raw_dialog;

static const char *waiting_path(const raw_dialog *self) {
    return g_queue_peek_head(&self->owner->model->raw_files);
}

static const char *chosen_type(const raw_dialog *self) {
    return gtk_combo_box_get_active_id(GTK_COMBO_BOX(self->type));
}

// A type is named by its bits or by its channels.
static uint64_t bytes_per_voxel(const char *type) {
    return type[0] == 'r' ? strlen(type) : g_ascii_strtoull(type + 1, NULL, 10) / 8;
}

// As typed so far, since a spin button's value follows only when it is left.
static uint64_t typed_size(const raw_dialog *self, int axis) {
    uint64_t size = g_ascii_strtoull(gtk_entry_get_text(GTK_ENTRY(self->sizes[axis])), NULL, 10);
    return MIN(size, MOST_SIDE);
}

static void review(raw_dialog *self) {
    const char *type = chosen_type(self);
    uint64_t bytes = typed_size(self, 0) * typed_size(self, 1) * typed_size(self, 2) * bytes_per_voxel(type);
    bool fits = bytes > 0 && (bytes == self->file_bytes || self->file_bytes == 0);
    char number[STP_COUNT_TEXT_SIZE];
    label_printf(self->needed, "%s bytes%s", stp_format_count(number, bytes),
                 fits                       ? ""
                 : bytes < self->file_bytes ? ", which is too few"
                                            : ", which is too many");
    (fits ? gtk_style_context_remove_class
          : gtk_style_context_add_class)(gtk_widget_get_style_context(self->needed), "mistake");
    gtk_widget_set_sensitive(self->order, type[0] != 'r' && bytes_per_voxel(type) > 1);
    gtk_dialog_set_response_sensitive(GTK_DIALOG(self->dialog), GTK_RESPONSE_ACCEPT, fits);
}

static void open_as_chosen(raw_dialog *self, const char *path) {
    bool big_endian =
        gtk_widget_get_sensitive(self->order) && gtk_combo_box_get_active(GTK_COMBO_BOX(self->order));
    g_autofree char *layout =
        g_strdup_printf("%dx%dx%d:%s%s", (int)typed_size(self, 0), (int)typed_size(self, 1),
                        (int)typed_size(self, 2), chosen_type(self), big_endian ? "be" : "");
    stp_volume_options reading = {.raw = g_intern_string(layout)};
    for (int axis = 0; axis < 3; axis++) {
        gtk_spin_button_update(GTK_SPIN_BUTTON(self->spacing[axis]));
        reading.spacing[axis] = gtk_spin_button_get_value(GTK_SPIN_BUTTON(self->spacing[axis]));
    }
    open_demo_and_paths(self->owner->model, NULL, (const char *[]){path, NULL}, &reading);
}

static void on_response(GtkWidget *dialog, int response, raw_dialog *self) {
    g_autofree char *path = g_queue_pop_head(&self->owner->model->raw_files);
    if (response == GTK_RESPONSE_ACCEPT)
        open_as_chosen(self, path);
    gtk_widget_destroy(dialog);
    self->dialog = NULL;
    viewer_announce(self->owner->model, CHANGED_RAW_FILES);
}

// Proposes these sizes if one of the usual types makes them fill the file.
static bool propose(raw_dialog *self, const uint64_t sizes[3]) {
    static const char *const TYPES[] = {"u8", "u16", "f32"};
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++) {
        if (sizes[0] * sizes[1] * sizes[2] * bytes_per_voxel(TYPES[i]) != self->file_bytes ||
            self->file_bytes == 0)
            continue;
        for (int axis = 0; axis < 3; axis++)
            gtk_spin_button_set_value(GTK_SPIN_BUTTON(self->sizes[axis]), (double)sizes[axis]);
        return gtk_combo_box_set_active_id(GTK_COMBO_BOX(self->type), TYPES[i]);
    }
    return false;
}

// The sizes in its name, or else a cube, or else the slices that scanners make.
static void guess_layout(raw_dialog *self, const char *name) {
    g_auto(GStrv) parts = g_regex_split_simple("(\\d{1,5})x(\\d{1,5})x(\\d{1,5})", name, G_REGEX_CASELESS, 0);
    uint64_t named[3] = {0};
    for (int axis = 0; axis < 3 && g_strv_length(parts) > 3; axis++)
        named[axis] = g_ascii_strtoull(parts[axis + 1], NULL, 10);
    bool found = propose(self, named);
    for (uint64_t bytes = 1; !found && bytes <= 4; bytes *= 2) {
        uint64_t side = (uint64_t)llround(cbrt((double)self->file_bytes / (double)bytes));
        found = propose(self, (uint64_t[3]){side, side, side});
    }
    for (uint64_t side = LARGE_SIDE; !found && side >= USUAL_SIDE; side /= 2)
        found = propose(self, (uint64_t[3]){side, side, self->file_bytes / (2 * side * side)});
}

static GtkWidget *three_numbers(GtkWidget *spins[3], const char *what, const double first[3], double usual,
                                int digits) {
    GtkWidget *row = box_new(GTK_ORIENTATION_HORIZONTAL, 6, NULL);
    for (int axis = 0; axis < 3; axis++) {
        g_autofree char *name = g_strdup_printf("%s %c", what, "XYZ"[axis]);
        spins[axis] = gtk_spin_button_new_with_range(pow(10, -digits), MOST_SIDE, digits > 0 ? 0.1 : 1);
        g_object_set(spins[axis], "digits", digits, "value", first[axis] > 0 ? first[axis] : usual,
                     "width-chars", SPIN_CHARACTERS, "activates-default", TRUE, NULL);
        set_accessible_name(spins[axis], name);
        if (axis > 0)
            box_add(row, gtk_label_new("×"), false);
        box_add(row, spins[axis], true);
    }
    return row;
}

static GtkWidget *type_chooser(void) {
    GtkWidget *combo = combo_box_new("Sample type");
    for (const char *const *each = stp_raw_types(); *each; each++) {
        const char *type = *each;
        const char *kind = type[0] == 'u' ? "unsigned" : type[0] == 'i' ? "signed" : "floating point";
        g_autofree char *text = type[0] == 'r' ? g_strdup_printf("%s: 8 bits for each channel", type)
                                               : g_strdup_printf("%s: %s-bit %s", type, type + 1, kind);
        gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(combo), type, text);
    }
    gtk_combo_box_set_active(GTK_COMBO_BOX(combo), 0);
    return combo;
}

static GtkWidget *build_form(raw_dialog *self, const char *name) {
    GtkWidget *form = box_new(GTK_ORIENTATION_VERTICAL, 8, NULL);
    GtkSizeGroup *labels = widget_keep(form, gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL));
    g_autofree char *question = g_strdup_printf("%s has no header. How are its voxels stored?", name);
    char number[STP_COUNT_TEXT_SIZE];
    g_autofree char *held = g_strconcat(stp_format_count(number, self->file_bytes), " bytes", NULL);
    self->order = combo_box_new("Byte order");
    gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(self->order), "Little-endian");
    gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(self->order), "Big-endian");
    gtk_combo_box_set_active(GTK_COMBO_BOX(self->order), 0);
    gtk_container_set_border_width(GTK_CONTAINER(form), 12);
    box_add(form, label_new(question, "heading"), false);
    add_labelled(form, labels, "Voxels", three_numbers(self->sizes, "Voxels", (double[3]){0}, USUAL_SIDE, 0));
    add_labelled(form, labels, "Sample type", self->type = type_chooser());
    add_labelled(form, labels, "Byte order", self->order);
    add_labelled(
        form, labels, "Spacing in mm",
        three_numbers(self->spacing, "Spacing", self->owner->model->given.volume.spacing, 1, SPACING_DIGITS));
    add_labelled(form, labels, "The file holds",
                 label_new(self->file_bytes ? held : "not known until it is read", NULL));
    add_labelled(form, labels, "This layout takes", self->needed = label_new("", NULL));
    return form;
}

static void ask_if_needed(void *user) {
    raw_dialog *self = user;
    const char *path = waiting_path(self);
    if (!path || self->dialog)
        return;
    flight_set(self->owner->flying, false);
    GStatBuf status;
    self->file_bytes =
        !g_str_has_suffix(path, ".gz") && g_stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
    self->dialog = gtk_dialog_new_with_buttons("Raw volume", self->owner->toplevel,
                                               GTK_DIALOG_MODAL | GTK_DIALOG_DESTROY_WITH_PARENT, "_Cancel",
                                               GTK_RESPONSE_CANCEL, "_Open", GTK_RESPONSE_ACCEPT, NULL);
    gtk_dialog_set_default_response(GTK_DIALOG(self->dialog), GTK_RESPONSE_ACCEPT);
    g_autofree char *name = short_name_of(path);
    box_add(gtk_dialog_get_content_area(GTK_DIALOG(self->dialog)), build_form(self, name), true);
    guess_layout(self, name);
    for (int axis = 0; axis < 3; axis++)
        g_signal_connect_swapped(self->sizes[axis], "changed", G_CALLBACK(review), self);
    g_signal_connect_swapped(self->type, "changed", G_CALLBACK(review), self);
    g_signal_connect(self->dialog, "response", G_CALLBACK(on_response), self);
    review(self);
    gtk_widget_show_all(self->dialog);
}

void raw_dialog_attach(window *owner) {
    raw_dialog *self = widget_state(GTK_WIDGET(owner->toplevel), sizeof *self);
    self->owner = owner;
    viewer_listen(owner->model, CHANGED_RAW_FILES, ask_if_needed, self);
}
