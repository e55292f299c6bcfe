#include "window/shortcuts.h"

#include "window/commands.h"
#include "window/widgets.h"

// A group starts a new column once the present one is this long.
enum { FULL_COLUMN_ROWS = 14 };

// What mouse.c and keyboard.c do.
static const struct {
    const char *group, *input, *label;
} GESTURES[] = {
    {"Mouse", "Left drag", "Orbit"},
    {"Mouse", "Right or middle drag", "Pan"},
    {"Mouse", "Shift+left drag", "Pan"},
    {"Mouse", "Ctrl+left drag", "Move the selected layer"},
    {"Mouse", "Wheel", "Zoom to the cursor"},
    {"Mouse", "Double-click", "Set the pivot"},
    {"In a slice", "Left click or drag", "Move the crosshair"},
    {"In a slice", "Wheel", "Next or previous slice"},
    {"In a slice", "Right drag", "Window and level"},
    {"In a slice", "Ctrl+wheel", "Zoom"},
    {"In a slice", "Middle drag", "Pan"},
    {"Moving", "W A S D or arrows", "Move"},
    {"Moving", "Q E", "Down and up"},
    {"Moving", "Shift", "Faster"},
    {"Moving", "Tab", "Fly with the mouse"},
    {"Moving", "Tab or Esc", "Stop flying"},
    {"Moving", "Shift+Tab", "Go to the controls"},
};

typedef struct {
    GtkWidget *columns, *grid;
    const char *group;
    int row;
} sheet;

static void add_row(sheet *self, const char *group, const char *input, const char *text) {
    if (g_strcmp0(group, self->group) != 0) {
        if (!self->grid || self->row > FULL_COLUMN_ROWS) {
            self->grid = g_object_new(GTK_TYPE_GRID, "row-spacing", 5, "column-spacing", 12, NULL);
            box_add(self->columns, self->grid, false);
            self->row = 0;
        }
        GtkWidget *heading = label_new(group, "heading");
        gtk_widget_set_margin_top(heading, self->row > 0 ? 14 : 0);
        gtk_grid_attach(GTK_GRID(self->grid), heading, 0, self->row++, 2, 1);
        self->group = group;
    }
    GtkWidget *key = label_new(input, "key");
    gtk_widget_set_halign(key, GTK_ALIGN_START);
    gtk_grid_attach(GTK_GRID(self->grid), key, 0, self->row, 1, 1);
    gtk_grid_attach(GTK_GRID(self->grid), label_new(text, NULL), 1, self->row++, 1, 1);
}

static GtkWidget *build(window *owner) {
    sheet filled = {.columns = box_new(GTK_ORIENTATION_HORIZONTAL, 36, NULL)};
    for (size_t i = 0; i < G_N_ELEMENTS(GESTURES); i++)
        add_row(&filled, GESTURES[i].group, GESTURES[i].input, GESTURES[i].label);
    for (const command *each = commands(); each->name; each++) {
        g_autofree char *key = command_usual_key(each);
        if (key)
            add_row(&filled, each->group, key, each->label);
    }
    GtkWidget *dialog = g_object_new(GTK_TYPE_DIALOG, "title", "Shortcuts", "transient-for", owner->toplevel,
                                     "destroy-with-parent", TRUE, "resizable", FALSE, NULL);
    gtk_container_set_border_width(GTK_CONTAINER(filled.columns), 20);
    box_add(gtk_dialog_get_content_area(GTK_DIALOG(dialog)), filled.columns, true);
    gtk_widget_show_all(filled.columns);
    g_signal_connect(dialog, "delete-event", G_CALLBACK(gtk_widget_hide_on_delete), NULL);
    return dialog;
}

void shortcuts_show(window *owner) {
    if (!owner->shortcuts)
        owner->shortcuts = build(owner);
    gtk_window_present(GTK_WINDOW(owner->shortcuts));
}
