#include "window/run_output.h"

#include "window/widgets.h"

enum { MOST_HEIGHT = 170 };

typedef struct {
    runner *runs;
    GtkWidget *pane, *verdict, *text;
    bool closed;
} run_output;

static void update(void *user) {
    run_output *self = user;
    const runner *runs = self->runs;
    const algorithm_entry *algorithm = runner_algorithm(runs);
    const char *problem = algorithm && !runs->verdict ? algorithm->problem : NULL;
    const char *text = problem ? problem : runs->report ? runs->report : "";
    // What it has said stays until there is more to say, which also keeps it from blinking at every save.
    if (runs->running || runs->compilations > 0) {
        self->closed = false;
        return;
    }
    label_update(self->verdict, problem ? "The plug-in cannot run" : runs->verdict ? runs->verdict : "");
    (problem || runs->failed ? gtk_style_context_add_class : gtk_style_context_remove_class)(
        gtk_widget_get_style_context(self->verdict), "mistake");
    label_update(self->text, text);
    gtk_widget_set_visible(self->pane, text[0] && !self->closed);
}

static void on_copy(run_output *self) {
    copy_to_clipboard(gtk_label_get_text(GTK_LABEL(self->text)));
    viewer_set_news(self->runs->model, "Copied the report");
}

static void on_close(run_output *self) {
    self->closed = true;
    gtk_widget_hide(self->pane);
}

GtkWidget *run_output_new(runner *runs) {
    GtkWidget *pane = box_new(GTK_ORIENTATION_VERTICAL, 2, "run-output background");
    run_output *self = widget_state(pane, sizeof *self);
    *self = (run_output){runs, pane, label_new("", "heading"),
                         .text = wrapped_label_new("", "monospace caption")};
    g_object_set(self->text, "selectable", TRUE, "can-focus", FALSE, "yalign", 0.0, NULL);
    GtkWidget *heading = box_new(GTK_ORIENTATION_HORIZONTAL, 2, NULL);
    GtkWidget *copy = icon_button_new("edit-copy-symbolic", "Copy the report");
    GtkWidget *close = icon_button_new("window-close-symbolic", "Close the report");
    box_add(heading, self->verdict, true);
    box_add(heading, copy, false);
    box_add(heading, close, false);
    box_add(pane, heading, false);
    box_add(pane, bounded_new(self->text, MOST_HEIGHT), false);
    gtk_widget_show_all(pane);
    gtk_widget_hide(pane);
    gtk_widget_set_no_show_all(pane, TRUE);
    g_signal_connect_swapped(copy, "clicked", G_CALLBACK(on_copy), self);
    g_signal_connect_swapped(close, "clicked", G_CALLBACK(on_close), self);
    viewer_listen(runs->model, CHANGED_RUN, update, self);
    return pane;
}
