#include "window/closing.h"

#include "window/document.h"
#include "window/file_dialogs.h"
#include "window/widgets.h"

static void quit(window *owner) {
    g_application_quit(G_APPLICATION(gtk_window_get_application(owner->toplevel)));
}

static void on_response(GtkWidget *dialog, int response, window *owner) {
    gtk_widget_destroy(dialog);
    if (response == GTK_RESPONSE_REJECT)
        quit(owner);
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
    GtkWidget *dialog =
        gtk_message_dialog_new(owner->toplevel, GTK_DIALOG_MODAL | GTK_DIALOG_DESTROY_WITH_PARENT,
                               GTK_MESSAGE_QUESTION, GTK_BUTTONS_NONE, "Save the scene before closing?");
    gtk_message_dialog_format_secondary_text(GTK_MESSAGE_DIALOG(dialog),
                                             "The changes to it will otherwise be lost.");
    gtk_window_set_title(GTK_WINDOW(dialog), "Unsaved changes");
    gtk_dialog_add_buttons(GTK_DIALOG(dialog), "Close _without saving", GTK_RESPONSE_REJECT, "_Cancel",
                           GTK_RESPONSE_CANCEL, "_Save", GTK_RESPONSE_ACCEPT, NULL);
    gtk_dialog_set_default_response(GTK_DIALOG(dialog), GTK_RESPONSE_ACCEPT);
    g_signal_connect(dialog, "response", G_CALLBACK(on_response), owner);
    gtk_widget_show(dialog);
}
