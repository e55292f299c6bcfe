#include "window/closing.h"

#include "window/document.h"
#include "window/file_dialogs.h"
#include "window/widgets.h"

static void quit(window *owner) {
    g_application_quit(G_APPLICATION(gtk_window_get_application(owner->toplevel)));
}

static void on_response(GtkWidget *dialog, int response, window *owner) {
    gtk_widget_destroy(dialog);
    if (response == GTK_RESPONSE_REJECT) {
        owner->model->layers_unsaved = false; // or the results would be kept
        quit(owner);
    }
    if (response != GTK_RESPONSE_ACCEPT)
        return;
    scene_saver_quit_afterwards(owner->saver);
    if (!scene_saver_is_waiting(owner->saver))
        save_scene_or_ask(owner);
}

void close_or_ask(window *owner) {
    flight_set(owner->flying, false);
    stop_typing(owner->view->widget);
    if (!document_is_unsaved(owner->model) && !scene_saver_is_waiting(owner->saver)) {
        quit(owner);
        return;
    }
    GtkDialog *dialog = question_new(owner->toplevel, "Unsaved changes", "Save the scene before closing?",
                                     "The changes to it will otherwise be lost.");
    gtk_dialog_add_buttons(dialog, "Close _without saving", GTK_RESPONSE_REJECT, "_Cancel",
                           GTK_RESPONSE_CANCEL, "_Save", GTK_RESPONSE_ACCEPT, NULL);
    gtk_dialog_set_default_response(dialog, GTK_RESPONSE_ACCEPT);
    g_signal_connect(dialog, "response", G_CALLBACK(on_response), owner);
    gtk_widget_show(GTK_WIDGET(dialog));
}
