#include "window/window.h"

#include "window/actions.h"
#include "window/closing.h"
#include "window/document.h"
#include "window/file_dialogs.h"
#include "window/history.h"
#include "window/keyboard.h"
#include "window/mouse.h"
#include "window/notice_bar.h"
#include "window/raw_dialog.h"
#include "window/results.h"
#include "window/run_output.h"
#include "window/run_page.h"
#include "window/side_panel.h"
#include "window/status_line.h"
#include "window/task.h"
#include "window/tool_bar.h"
#include "window/welcome.h"
#include "window/widgets.h"

static const double SHARE_OF_SCREEN = 0.88;
enum { TOOL_BAR_WIDTH = 1020 };

static const char STYLE_SHEET[] =
    ".tool-bar { padding: 5px 6px; }"
    ".tool-bar button.text-button { padding-left: 7px; padding-right: 7px; }"
    ".side-panel { padding: 10px 12px; }"
    ".side-panel .linked button, .side-panel entry { min-height: 24px; padding: 2px 6px; }"
    ".side-panel .modes button { font-size: 88%; min-width: 0; padding: 2px 3px; }"
    ".side-panel scale { padding-top: 8px; padding-bottom: 8px; }"
    ".side-panel button.combo, .side-panel button.compact { min-height: 24px; padding: 2px 6px; }"
    ".side-panel .tabs button { min-width: 0; padding-left: 0; padding-right: 0;"
    " border-radius: 0; border: none; background: none;"
    " box-shadow: inset 0 -1px alpha(currentColor, 0.2); }"
    ".side-panel .tabs button:hover { background: alpha(currentColor, 0.06); }"
    ".side-panel .tabs button:checked { box-shadow: inset 0 -3px @theme_selected_bg_color; }"
    ".side-panel list { background: none; }"
    ".side-panel row { padding: 2px 2px 2px 4px; border-radius: 5px; }"
    ".side-panel row:selected { background: alpha(@theme_selected_bg_color, 0.18); }"
    ".side-panel row:selected, .side-panel row:selected label, .side-panel row:selected button"
    " { color: @theme_fg_color; }"
    ".run-output { padding: 4px 6px 6px 10px; }"
    ".run-output label.monospace { font-family: monospace; }"
    ".status-line { padding: 1px 10px; min-height: 1.9em; font-size: 92%; }"
    ".status-line label, .count { font-feature-settings: 'tnum'; }"
    ".status-line progressbar trough { min-width: 110px; }"
    "button.small { min-height: 20px; min-width: 20px; padding: 0 4px; }"
    ".heading { font-weight: bold; }"
    ".recent-heading { margin: 10px 10px 4px; }"
    "button.menu-item { padding-left: 9px; }"
    ".caption { font-size: 88%; }"
    ".title-large { font-size: 200%; font-weight: bold; }"
    ".key { padding: 1px 6px; border-radius: 4px; background: alpha(currentColor, 0.1); }"
    ".mistake { color: mix(@error_color, @theme_fg_color, 0.2); }"
    ".problem, .side-panel row:selected label.problem { color: mix(@warning_color, @theme_fg_color, 0.35); }";

static void install_style_sheet(void) {
    g_autoptr(GtkCssProvider) provider = gtk_css_provider_new();
    gtk_css_provider_load_from_data(provider, STYLE_SHEET, -1, NULL);
    gtk_style_context_add_provider_for_screen(gdk_screen_get_default(), GTK_STYLE_PROVIDER(provider),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
}

static void update_page_and_title(void *user) {
    window *self = user;
    guint layers = self->model->layers->len;
    const char *page = layers > 0 || self->model->tasks->len > 0 ? "workspace" : "welcome";
    if (g_strcmp0(gtk_stack_get_visible_child_name(GTK_STACK(self->pages)), page) != 0) {
        gtk_stack_set_visible_child_name(GTK_STACK(self->pages), page);
        if (gtk_stack_get_visible_child(GTK_STACK(self->pages)) == self->workspace)
            gtk_widget_grab_focus(self->view->widget);
    }
    bool unsaved = document_is_unsaved(self->model), named = layers > 0 || unsaved;
    g_autofree char *name = document_name(self->model);
    g_autoptr(GString) title = g_string_new(unsaved ? "*" : "");
    g_string_append(title, named ? name : "");
    if (layers > 1 && !self->model->scene_path)
        g_string_append_printf(title, " and %u more", layers - 1);
    g_string_append(title, named ? " – stippel" : "stippel");
    if (g_strcmp0(gtk_window_get_title(self->toplevel), title->str) != 0)
        gtk_window_set_title(self->toplevel, title->str);
}

static void add_separator(GtkWidget *column) {
    box_add(column, gtk_separator_new(GTK_ORIENTATION_HORIZONTAL), false);
}

static void lay_out(window *self) {
    self->side_panel = side_panel_new(self->camera, run_page_new(self));
    self->workspace = box_new(GTK_ORIENTATION_HORIZONTAL, 0, NULL);
    box_add(self->workspace, self->side_panel, false);
    GtkWidget *beside_panel = box_new(GTK_ORIENTATION_VERTICAL, 0, NULL);
    box_add(beside_panel, self->view->widget, true);
    box_add(beside_panel, run_output_new(self->runs), false);
    box_add(self->workspace, beside_panel, true);
    self->pages = gtk_stack_new();
    gtk_stack_set_homogeneous(GTK_STACK(self->pages), FALSE);
    gtk_stack_add_named(GTK_STACK(self->pages), welcome_new(self->model), "welcome");
    gtk_stack_add_named(GTK_STACK(self->pages), self->workspace, "workspace");

    GtkWidget *column = box_new(GTK_ORIENTATION_VERTICAL, 0, NULL);
    box_add(column, tool_bar_new(self->model), false);
    add_separator(column);
    box_add(column, notice_bar_new(self->model), false);
    box_add(column, self->pages, true);
    add_separator(column);
    box_add(column, status_line_new(self->camera, self->flying), false);
    gtk_container_add(GTK_CONTAINER(self->toplevel), column);
    gtk_widget_show_all(column);
}

// The widgets outlive the main loop, so that no answer from another thread finds them gone.
static gboolean on_delete(window *self) {
    close_or_ask(self);
    return GDK_EVENT_STOP;
}

static void watch_presses(window *self) {
    GtkWidget *widget = GTK_WIDGET(self->toplevel);
    GtkEventController *presses = widget_keep(widget, gtk_gesture_drag_new(widget));
    gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(presses), 0);
    gtk_event_controller_set_propagation_phase(presses, GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(presses, "drag-begin", G_CALLBACK(history_begin_gesture), self->model);
}

window *window_create(GtkApplication *application, const settings *chosen, stp_context *context,
                      timings *times) {
    viewer *model = viewer_create(chosen, context);
    view *shown = view_create(model, times);
    if (!shown) {
        viewer_destroy(model);
        return NULL;
    }
    install_style_sheet();
    window *self = g_new0(window, 1);
    self->toplevel = GTK_WINDOW(gtk_application_window_new(application));
    self->model = model;
    self->view = shown;
    self->camera = steering_create(shown);
    self->flying = flight_attach(self->camera);
    self->touring = tour_attach(self->toplevel, self->camera);
    self->saver = scene_saver_attach(shown);
    self->runs = runner_create(model);
    mouse_attach(self->camera, self->flying, animation_attach(self->camera, self->flying, self->touring));
    keyboard_attach(self->toplevel, self->camera, self->flying);
    watch_presses(self);
    raw_dialog_attach(self);
    accept_dropped_files(self);
    lay_out(self);
    actions_install(self);
    g_signal_connect_swapped(self->toplevel, "delete-event", G_CALLBACK(on_delete), self);
    viewer_listen(model, CHANGED_SCENE | CHANGED_STYLE | CHANGED_TASKS | CHANGED_DOCUMENT,
                  update_page_and_title, self);
    viewer_announce(model, CHANGED_SCENE | CHANGED_STYLE | CHANGED_TASKS);
    return self;
}

static void size_for_screen(window *self) {
    GdkDisplay *display = gdk_display_get_default();
    GdkMonitor *monitor = gdk_display_get_primary_monitor(display);
    monitor = monitor ? monitor : gdk_display_get_monitor(display, 0);
    GdkRectangle area = {0, 0, 1280, 800};
    if (monitor)
        gdk_monitor_get_workarea(monitor, &area);
    int width = (int)(MIN(area.width, 2 * area.height) * SHARE_OF_SCREEN);
    gtk_window_set_default_size(self->toplevel, MAX(width, MIN(area.width, TOOL_BAR_WIDTH)),
                                (int)(area.height * SHARE_OF_SCREEN));
}

// The bars and the panel come on top of the view's size.
static void size_for_view(window *self, int width, int height) {
    GtkWidget *widget = GTK_WIDGET(self->toplevel);
    GtkRequisition whole, pages;
    gtk_widget_get_preferred_size(gtk_bin_get_child(GTK_BIN(widget)), &whole, NULL);
    gtk_widget_get_preferred_size(self->pages, &pages, NULL);
    int panel = 0, scale = gtk_widget_get_scale_factor(widget);
    gtk_widget_get_preferred_width(self->side_panel, NULL, &panel);
    gtk_window_set_default_size(self->toplevel, width / scale + panel,
                                height / scale + whole.height - pages.height);
}

void window_present(window *self) {
    const settings *chosen = &self->model->chosen;
    if (chosen->width > 0)
        size_for_view(self, chosen->width, chosen->height);
    else
        size_for_screen(self);
    gtk_window_present(self->toplevel);
}

void window_destroy(window *self) {
    viewer_stop_listeners(self->model);
    gtk_widget_hide(GTK_WIDGET(self->toplevel));
    gdk_display_flush(gdk_display_get_default());
    tasks_abandon(self->model);
    if (self->model->layers_unsaved) // nobody has been asked, as when the user logs out
        results_keep_shown(self->model);
    history_clear(self->model);
    results_delete_rest(self->model);
    g_clear_object(&self->dialog);
    gtk_widget_destroy(GTK_WIDGET(self->toplevel));
    runner_destroy(self->runs);
    g_free(self->camera);
    view_destroy(self->view);
    viewer_destroy(self->model);
    g_free(self);
}
