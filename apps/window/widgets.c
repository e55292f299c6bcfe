#include "window/widgets.h"

#include <math.h>
#include <string.h>

static void *attach(GtkWidget *widget, const char *kind, void *data, GDestroyNotify destroy) {
    if (!g_object_get_data(G_OBJECT(widget), kind))
        g_object_set_data_full(G_OBJECT(widget), kind, g_ptr_array_new_with_free_func(destroy),
                               (GDestroyNotify)g_ptr_array_unref);
    g_ptr_array_add(g_object_get_data(G_OBJECT(widget), kind), data);
    return data;
}

void *widget_state(GtkWidget *widget, size_t size) {
    return attach(widget, "own-memory", g_malloc0(size), g_free);
}

void *widget_keep(GtkWidget *widget, void *object) {
    return attach(widget, "own-objects", object, g_object_unref);
}

alarm_clock *widget_alarm(GtkWidget *widget, void (*ring)(void *user), void *user) {
    return attach(widget, "own-alarms", alarm_create(ring, user), (GDestroyNotify)alarm_destroy);
}

void add_style_classes(GtkWidget *widget, const char *classes) {
    g_auto(GStrv) names = g_strsplit(classes ? classes : "", " ", -1);
    for (char **name = names; *name; name++)
        gtk_style_context_add_class(gtk_widget_get_style_context(widget), *name);
}

GtkWidget *box_new(GtkOrientation orientation, int spacing, const char *classes) {
    GtkWidget *box = gtk_box_new(orientation, spacing);
    add_style_classes(box, classes);
    return box;
}

void box_add(GtkWidget *box, GtkWidget *child, bool expand) {
    gtk_box_pack_start(GTK_BOX(box), child, expand, TRUE, 0);
}

GtkWidget *scrolled_new(GtkWidget *child, GtkPolicyType across, GtkPolicyType down) {
    GtkWidget *scrolled = gtk_scrolled_window_new(NULL, NULL);
    gtk_scrolled_window_set_policy(GTK_SCROLLED_WINDOW(scrolled), across, down);
    gtk_container_add(GTK_CONTAINER(scrolled), child);
    return scrolled;
}

// GTK's own "propagate-natural-height" neither knows of wrapped text nor claims the room that it asks for.
static void fit_to_child(void *child) {
    GtkScrolledWindow *scrolled =
        GTK_SCROLLED_WINDOW(gtk_widget_get_ancestor(child, GTK_TYPE_SCROLLED_WINDOW));
    if (!scrolled)
        return;
    int height = 0;
    gtk_widget_get_preferred_height_for_width(child, gtk_widget_get_allocated_width(child), NULL, &height);
    int most = gtk_scrolled_window_get_max_content_height(scrolled);
    gtk_scrolled_window_set_min_content_height(scrolled, MIN(height, most));
}

// A new size that is asked for in the middle of a layout may be overlooked.
static void fit_after_layout(alarm_clock *fitting) {
    alarm_set_once(fitting, 0);
}

GtkWidget *bounded_new(GtkWidget *child, int most_height) {
    GtkWidget *scrolled = scrolled_new(child, GTK_POLICY_NEVER, GTK_POLICY_AUTOMATIC);
    g_object_set(scrolled, "max-content-height", most_height, "overlay-scrolling", FALSE, NULL);
    g_signal_connect_swapped(child, "size-allocate", G_CALLBACK(fit_after_layout),
                             widget_alarm(child, fit_to_child, child));
    return scrolled;
}

void remove_children(GtkWidget *container) {
    g_list_free_full(gtk_container_get_children(GTK_CONTAINER(container)),
                     (GDestroyNotify)gtk_widget_destroy);
}

GtkWidget *label_new(const char *text, const char *classes) {
    GtkWidget *label = gtk_label_new(text);
    gtk_label_set_xalign(GTK_LABEL(label), 0);
    gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_END);
    add_style_classes(label, classes);
    return label;
}

GtkWidget *wrapped_label_new(const char *text, const char *classes) {
    GtkWidget *label = label_new(text, classes);
    gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_NONE);
    gtk_label_set_line_wrap(GTK_LABEL(label), TRUE);
    gtk_label_set_line_wrap_mode(GTK_LABEL(label), PANGO_WRAP_WORD_CHAR);
    // A hyphen at the break would read as part of a file's name.
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
    gtk_label_set_attributes(GTK_LABEL(label), attributes);
    return label;
}

GtkWidget *add_remark(GtkWidget *column, const char *classes) {
    GtkWidget *label = wrapped_label_new("", classes);
    gtk_label_set_max_width_chars(GTK_LABEL(label), 1);
    box_add(column, label, false);
    return label;
}

void mark_as_mistaken(GtkWidget *entry, bool mistaken) {
    (mistaken ? gtk_style_context_add_class
              : gtk_style_context_remove_class)(gtk_widget_get_style_context(entry), GTK_STYLE_CLASS_ERROR);
}

void label_update(GtkWidget *label, const char *text) {
    if (strcmp(gtk_label_get_text(GTK_LABEL(label)), text) != 0)
        gtk_label_set_text(GTK_LABEL(label), text);
}

void label_printf(GtkWidget *label, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    label_update(label, text);
}

void tooltip_update(GtkWidget *widget, const char *text) {
    g_autofree char *before = gtk_widget_get_tooltip_text(widget);
    if (strcmp(before ? before : "", text) != 0)
        gtk_widget_set_tooltip_text(widget, text);
}

void label_show_if_any(GtkWidget *label, const char *text) {
    label_update(label, text);
    gtk_widget_set_no_show_all(label, TRUE);
    gtk_widget_set_visible(label, text[0] != '\0');
}

GtkWidget *check_box_new(const char *text, GCallback on_toggled, void *user) {
    GtkWidget *check = text ? gtk_check_button_new_with_label(text) : gtk_check_button_new();
    gtk_widget_set_focus_on_click(check, FALSE);
    g_signal_connect(check, "toggled", on_toggled, user);
    return check;
}

bool is_checked(GtkWidget *toggle) {
    return gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(toggle));
}

void check_quietly(GtkWidget *toggle, bool checked, void *user) {
    g_signal_handlers_block_matched(toggle, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL, user);
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(toggle), checked);
    g_signal_handlers_unblock_matched(toggle, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL, user);
}

static gboolean pass_scroll_on(GtkWidget *widget) {
    g_signal_stop_emission_by_name(widget, "scroll-event");
    return GDK_EVENT_PROPAGATE;
}

void ignore_wheel(GtkWidget *widget) {
    g_signal_connect(widget, "scroll-event", G_CALLBACK(pass_scroll_on), NULL);
}

GtkWidget *combo_box_new(const char *name) {
    GtkWidget *combo = gtk_combo_box_text_new();
    g_autoptr(GList) cells = gtk_cell_layout_get_cells(GTK_CELL_LAYOUT(combo));
    g_object_set(cells->data, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    gtk_combo_box_set_popup_fixed_width(GTK_COMBO_BOX(combo), FALSE);
    gtk_widget_set_focus_on_click(combo, FALSE);
    ignore_wheel(combo);
    set_accessible_name(combo, name);
    return combo;
}

GtkWidget *icon_button_new(const char *icon, const char *name) {
    GtkWidget *button = gtk_button_new_from_icon_name(icon, GTK_ICON_SIZE_BUTTON);
    add_style_classes(button, "flat small");
    gtk_widget_set_valign(button, GTK_ALIGN_CENTER);
    gtk_widget_set_focus_on_click(button, FALSE);
    gtk_widget_set_tooltip_text(button, name);
    set_accessible_name(button, name);
    return button;
}

GtkWidget *clear_button_new(const char *name) {
    GtkWidget *button = icon_button_new("edit-clear-symbolic", name);
    gtk_style_context_remove_class(gtk_widget_get_style_context(button), "flat");
    gtk_widget_set_valign(button, GTK_ALIGN_FILL);
    return button;
}

GtkWidget *as_small_button(GtkWidget *button) {
    add_style_classes(button, "flat small caption");
    gtk_widget_set_focus_on_click(button, FALSE);
    gtk_widget_set_valign(button, GTK_ALIGN_START);
    return button;
}

GtkWidget *add_section(GtkWidget *page, const char *title, GtkWidget **heading) {
    GtkWidget *section = box_new(GTK_ORIENTATION_VERTICAL, 4, NULL);
    GtkWidget *row = box_new(GTK_ORIENTATION_HORIZONTAL, 2, NULL);
    box_add(row, label_new(title, "heading"), true);
    box_add(section, row, false);
    box_add(page, section, false);
    if (heading)
        *heading = row;
    return section;
}

GtkWidget *add_labelled(GtkWidget *section, GtkSizeGroup *labels, const char *text, GtkWidget *control) {
    GtkWidget *row = box_new(GTK_ORIENTATION_HORIZONTAL, 8, NULL), *label = gtk_label_new(text);
    gtk_label_set_xalign(GTK_LABEL(label), 0);
    gtk_size_group_add_widget(labels, label);
    box_add(row, label, false);
    box_add(row, control, true);
    box_add(section, row, false);
    return row;
}

void add_pair(GtkWidget *section, GtkWidget *first, GtkWidget *second) {
    GtkWidget *row = box_new(GTK_ORIENTATION_HORIZONTAL, 6, NULL);
    gtk_box_set_homogeneous(GTK_BOX(row), TRUE);
    add_style_classes(first, "compact");
    add_style_classes(second, "compact");
    box_add(row, first, true);
    box_add(row, second, true);
    box_add(section, row, false);
}

void add_file_filter(GtkFileChooser *chooser, const char *name, const char *extensions) {
    GtkFileFilter *filter = gtk_file_filter_new();
    gtk_file_filter_set_name(filter, name);
    g_auto(GStrv) each = g_strsplit(extensions ? extensions : "", " ", -1);
    for (char **extension = each; *extension; extension++) {
        g_autoptr(GString) pattern = g_string_new("*.");
        for (const char *letter = *extension; *letter; letter++)
            g_string_append_printf(pattern, "[%c%c]", *letter, g_ascii_toupper(*letter));
        gtk_file_filter_add_pattern(filter, pattern->str);
    }
    if (!extensions)
        gtk_file_filter_add_pattern(filter, "*");
    gtk_file_chooser_add_filter(chooser, filter);
}

GtkDialog *question_new(GtkWindow *parent, const char *title, const char *question, const char *explanation) {
    GtkWidget *dialog = gtk_message_dialog_new(parent, GTK_DIALOG_MODAL | GTK_DIALOG_DESTROY_WITH_PARENT,
                                               GTK_MESSAGE_QUESTION, GTK_BUTTONS_NONE, "%s", question);
    g_object_set(dialog, "title", title, "secondary-text", explanation, NULL);
    return GTK_DIALOG(dialog);
}

void copy_to_clipboard(const char *text) {
    GtkClipboard *clipboard = gtk_clipboard_get(GDK_SELECTION_CLIPBOARD);
    gtk_clipboard_set_text(clipboard, text, -1);
    gtk_clipboard_set_can_store(clipboard, NULL, 0);
}

void set_accessible_name(GtkWidget *widget, const char *name) {
    atk_object_set_name(gtk_widget_get_accessible(widget), name);
}

bool is_typing(GtkWidget *widget) {
    GtkWidget *toplevel = gtk_widget_get_toplevel(widget);
    return GTK_IS_WINDOW(toplevel) && GTK_IS_EDITABLE(gtk_window_get_focus(GTK_WINDOW(toplevel)));
}

void stop_typing(GtkWidget *widget) {
    if (is_typing(widget))
        gtk_window_set_focus(GTK_WINDOW(gtk_widget_get_toplevel(widget)), NULL);
}

char *capitalized(const char *name) {
    char *text = g_strdup(name);
    text[0] = g_ascii_toupper(text[0]);
    return text;
}

static GdkRGBA rgba_of(uint32_t color) {
    return (GdkRGBA){(color >> 16 & 0xff) / 255.0, (color >> 8 & 0xff) / 255.0, (color & 0xff) / 255.0,
                     (color >> 24) / 255.0};
}

GtkWidget *color_button_new(const char *name) {
    GtkWidget *button = gtk_color_button_new();
    add_style_classes(button, "compact");
    gtk_widget_set_focus_on_click(button, FALSE);
    set_accessible_name(button, name);
    return button;
}

void color_button_show(GtkWidget *button, uint32_t color) {
    GdkRGBA shown = rgba_of(color);
    gtk_color_chooser_set_rgba(GTK_COLOR_CHOOSER(button), &shown);
}

uint32_t color_button_color(GtkWidget *button) {
    GdkRGBA color;
    gtk_color_chooser_get_rgba(GTK_COLOR_CHOOSER(button), &color);
    return 0xFF000000 | (uint32_t)(lround(color.red * 255) << 16 | lround(color.green * 255) << 8 |
                                   lround(color.blue * 255));
}

char *color_button_text(GtkWidget *button) {
    return g_strdup_printf("#%06x", color_button_color(button) & 0xFFFFFF);
}

void set_source_color(cairo_t *cr, uint32_t color) {
    GdkRGBA source = rgba_of(color);
    gdk_cairo_set_source_rgba(cr, &source);
}
