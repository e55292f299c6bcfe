// The usual values of a text option in a list, with an entry for any other. A mistake is explained under it.
#pragma once

#include "stippel/option.h"

#include <gtk/gtk.h>

// The receiver gets only what the option takes.
typedef void text_receiver(void *user, const char *text);
GtkWidget *text_chooser_new(const stp_option *option, text_receiver *receive, void *user);

// What is being typed stays unless the value itself has changed.
void text_chooser_show(GtkWidget *chooser, const char *value);
