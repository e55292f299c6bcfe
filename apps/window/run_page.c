#include "window/run_page.h"

#include "window/file_dialogs.h"
#include "window/parameter_form.h"
#include "window/run_inputs.h"
#include "window/widgets.h"

typedef struct {
    runner *runs;
    GtkSizeGroup *labels;
    GtkWidget *algorithms, *summary, *source, *details, *form, *obstacle;
    GtkWidget *start, *save, *activity, *bar;
    unsigned edition;
    bool updating;
} run_page;

static void show_algorithm(run_page *self, const algorithm_entry *algorithm) {
    runner *runs = self->runs;
    self->edition = runs->edition;
    self->updating = true;
    gtk_combo_box_text_remove_all(GTK_COMBO_BOX_TEXT(self->algorithms));
    for (guint i = 0; i < runs->algorithms->len; i++) {
        const algorithm_entry *each = &g_array_index(runs->algorithms, algorithm_entry, i);
        g_autofree char *name = readable_name(each->name);
        g_autofree char *text = g_strconcat(name, each->path ? " (plug-in)" : "", NULL);
        gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(self->algorithms), text);
    }
    gtk_combo_box_set_active(GTK_COMBO_BOX(self->algorithms), (int)runs->chosen);
    label_show_if_any(self->summary, algorithm->summary ? algorithm->summary : "");
    g_autofree char *path = g_filename_display_name(algorithm->path ? algorithm->path : "");
    g_autofree char *source =
        g_strconcat(path, runs->watch ? "\nAfter a first run, saving it runs it again." : "", NULL);
    label_show_if_any(self->source, source);
    remove_children(self->form);
    box_add(self->form, parameter_form_new(runs, self->labels), false);
    self->updating = false;
}

static void update(void *user) {
    run_page *self = user;
    const runner *runs = self->runs;
    const algorithm_entry *algorithm = runner_algorithm(runs);
    gtk_widget_set_visible(self->details, algorithm != NULL);
    if (!algorithm || self->updating)
        return;
    if (self->edition != runs->edition)
        show_algorithm(self, algorithm);
    g_autofree char *obstacle = runner_obstacle(runs);
    label_show_if_any(self->obstacle, obstacle ? obstacle : "");
    gtk_widget_set_sensitive(self->start,
                             !obstacle && !algorithm->problem && !runs->running && runs->compilations == 0);
    gtk_widget_set_sensitive(self->save, runner_result(runs) != NULL);
    gtk_widget_set_visible(self->activity, runs->running != NULL);
    if (!runs->running)
        return;
    const char *stage = atomic_load(&runs->running->stage);
    g_object_set(self->bar, "fraction", atomic_load(&runs->running->fraction), "text",
                 stage ? stage : "Starting", NULL);
}

static void on_algorithm_chosen(run_page *self) {
    int index = gtk_combo_box_get_active(GTK_COMBO_BOX(self->algorithms));
    if (!self->updating && index >= 0)
        runner_choose(self->runs, (guint)index);
}

static GtkWidget *button_new(const char *text, const char *help, GCallback on_clicked, void *user) {
    GtkWidget *button = gtk_button_new_with_label(text);
    gtk_widget_set_focus_on_click(button, FALSE);
    gtk_widget_set_tooltip_text(button, help);
    g_signal_connect_swapped(button, "clicked", on_clicked, user);
    return button;
}

static void add_buttons(run_page *self, window *owner) {
    self->obstacle = add_remark(self->details, "problem caption");
    self->start = button_new("Run", NULL, G_CALLBACK(runner_start), self->runs);
    add_style_classes(self->start, "suggested-action");
    self->save = button_new("Save result…", "Write the selected result to a file of your own",
                            G_CALLBACK(ask_to_save_result), owner);
    add_pair(self->details, self->start, self->save);
    self->activity = box_new(GTK_ORIENTATION_HORIZONTAL, 6, NULL);
    self->bar = g_object_new(GTK_TYPE_PROGRESS_BAR, "valign", GTK_ALIGN_CENTER, "show-text", TRUE,
                             "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    GtkWidget *cancel = button_new("Cancel", NULL, G_CALLBACK(runner_cancel), self->runs);
    add_style_classes(cancel, "compact");
    set_accessible_name(cancel, "Cancel the run");
    box_add(self->activity, self->bar, true);
    box_add(self->activity, cancel, false);
    box_add(self->details, self->activity, false);
}

GtkWidget *run_page_new(window *owner) {
    GtkWidget *page = box_new(GTK_ORIENTATION_VERTICAL, 12, NULL);
    run_page *self = widget_state(page, sizeof *self);
    *self = (run_page){.runs = owner->runs,
                       .labels = widget_keep(page, gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL)),
                       .algorithms = combo_box_new("Algorithm"),
                       .details = box_new(GTK_ORIENTATION_VERTICAL, 8, NULL),
                       .form = box_new(GTK_ORIENTATION_VERTICAL, 0, NULL)};
    GtkWidget *choice = add_section(page, "Algorithm", NULL);
    box_add(choice, self->algorithms, false);
    self->summary = add_remark(choice, "caption");
    self->source = add_remark(choice, "dim-label caption");
    box_add(self->details, self->form, false);
    box_add(self->details, run_inputs_new(self->runs, self->labels), false);
    add_buttons(self, owner);
    box_add(page, self->details, false);
    add_pair(add_section(page, "Your own", NULL),
             button_new("Open plug-in…", "Compile a C file and list it here", G_CALLBACK(ask_to_open_plugin),
                        owner),
             button_new("New plug-in…", "Write a working C file to start from",
                        G_CALLBACK(ask_for_new_plugin), owner));
    g_signal_connect_swapped(self->algorithms, "changed", G_CALLBACK(on_algorithm_chosen), self);
    g_signal_connect_swapped(page, "map", G_CALLBACK(runner_list), self->runs);
    viewer_listen(owner->model, CHANGED_RUN | CHANGED_TASKS | CHANGED_SCENE | CHANGED_SELECTION, update,
                  self);
    return page;
}
