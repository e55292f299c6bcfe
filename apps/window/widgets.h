// Small helpers that the parts of the window share.
#pragma once

#include "window/alarm.h"

#include <gtk/gtk.h>
#include <stdint.h>

// Zeroed memory, an object and an alarm that live as long as the widget.
void *widget_state(GtkWidget *widget, size_t size);
void *widget_keep(GtkWidget *widget, void *object);
alarm_clock *widget_alarm(GtkWidget *widget, void (*ring)(void *user), void *user);

// `classes` are style classes with spaces between them, or NULL.
void add_style_classes(GtkWidget *widget, const char *classes);
GtkWidget *box_new(GtkOrientation orientation, int spacing, const char *classes);
void box_add(GtkWidget *box, GtkWidget *child, bool expand);
GtkWidget *scrolled_new(GtkWidget *child, GtkPolicyType across, GtkPolicyType down);
void remove_children(GtkWidget *container);

// As high as its child up to a limit, beyond which it scrolls.
GtkWidget *bounded_new(GtkWidget *child, int most_height);

// Plain text, aligned to the start, that is shortened or wrapped rather than widening the window.
GtkWidget *label_new(const char *text, const char *classes);
GtkWidget *wrapped_label_new(const char *text, const char *classes);

// An empty wrapped label, as wide as its column.
GtkWidget *add_remark(GtkWidget *column, const char *classes);

void mark_as_mistaken(GtkWidget *entry, bool mistaken);

// Setting a label lays the window out again, so this leaves an equal text alone.
void label_update(GtkWidget *label, const char *text);
void label_printf(GtkWidget *label, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Likewise, since setting a tooltip asks the display where the pointer is.
void tooltip_update(GtkWidget *widget, const char *text);

// Shows a label that has a text, and hides one that has none.
void label_show_if_any(GtkWidget *label, const char *text);

// A check box that leaves the focus with the view. `text` may be NULL.
GtkWidget *check_box_new(const char *text, GCallback on_toggled, void *user);
bool is_checked(GtkWidget *toggle);

// Sets a check box or a toggle button without calling its handlers that were connected with `user`.
void check_quietly(GtkWidget *toggle, bool checked, void *user);

// So that scrolling the panel does not change the control that passes under the pointer.
void ignore_wheel(GtkWidget *widget);

// An empty GtkComboBoxText that long entries do not widen.
GtkWidget *combo_box_new(const char *name);

// A flat button with only an icon; `name` is its tooltip and what a screen reader says.
GtkWidget *icon_button_new(const char *icon, const char *name);

// The button at the end of a row of linked entries.
GtkWidget *clear_button_new(const char *name);

// A flat button with small text, for the end of a heading.
GtkWidget *as_small_button(GtkWidget *button);

// A column under a heading, which is added to `page`. `heading` may be NULL; it is set to the heading's row.
GtkWidget *add_section(GtkWidget *page, const char *title, GtkWidget **heading);

// Adds a control with a label before it, and returns their row.
GtkWidget *add_labelled(GtkWidget *section, GtkSizeGroup *labels, const char *text, GtkWidget *control);

// Adds a row of two buttons of the same width.
void add_pair(GtkWidget *section, GtkWidget *first, GtkWidget *second);

// `extensions` have spaces between them and match in any case. NULL matches every file.
void add_file_filter(GtkFileChooser *chooser, const char *name, const char *extensions);

// A modal dialog, which has no buttons yet.
GtkDialog *question_new(GtkWindow *parent, const char *title, const char *question, const char *explanation);

void copy_to_clipboard(const char *text);

void set_accessible_name(GtkWidget *widget, const char *name);

// Whether the focus in this widget's window is in an entry.
bool is_typing(GtkWidget *widget);

// Leaves that entry, so that what has been typed in it takes effect.
void stop_typing(GtkWidget *widget);

// "top" becomes "Top". Free it with g_free.
char *capitalized(const char *name);

// Colours are 0xAARRGGBB.
GtkWidget *color_button_new(const char *name);
void color_button_show(GtkWidget *button, uint32_t color);
uint32_t color_button_color(GtkWidget *button);
char *color_button_text(GtkWidget *button); // "#rrggbb"; free it with g_free
void set_source_color(cairo_t *cr, uint32_t color);
