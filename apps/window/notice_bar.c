#include "window/notice_bar.h"

#include "window/widgets.h"

enum { MOST_HEIGHT = 110 };

typedef struct {
    viewer *model;
    GtkWidget *bar, *label;
} notice_bar;

static void update(void *user) {
    notice_bar *self = user;
    const GPtrArray *notices = self->model->notices;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < notices->len; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? "\n" : "", (const char *)notices->pdata[i]);
    label_update(self->label, text->str);
    gtk_info_bar_set_message_type(GTK_INFO_BAR(self->bar), self->model->worst_notice == NOTICE_ERROR
                                                               ? GTK_MESSAGE_ERROR
                                                               : GTK_MESSAGE_WARNING);
    gtk_widget_set_visible(self->bar, notices->len > 0);
}

GtkWidget *notice_bar_new(viewer *model) {
    GtkWidget *bar = gtk_info_bar_new();
    notice_bar *self = widget_state(bar, sizeof *self);
    *self = (notice_bar){.model = model, .bar = bar, .label = wrapped_label_new("", NULL)};
    // It can be copied into a mail to whoever delivered the file.
    gtk_label_set_selectable(GTK_LABEL(self->label), TRUE);
    GtkWidget *scrolled = bounded_new(self->label, MOST_HEIGHT);
    gtk_widget_set_valign(scrolled, GTK_ALIGN_CENTER);
    GtkWidget *content = gtk_info_bar_get_content_area(GTK_INFO_BAR(bar));
    GtkWidget *close = icon_button_new("window-close-symbolic", "Close the messages");
    box_add(content, scrolled, true);
    box_add(content, close, false);
    gtk_widget_show_all(content);
    gtk_widget_set_no_show_all(bar, TRUE);
    g_signal_connect_swapped(close, "clicked", G_CALLBACK(viewer_clear_notices), model);
    viewer_listen(model, CHANGED_NOTICES, update, self);
    return bar;
}
