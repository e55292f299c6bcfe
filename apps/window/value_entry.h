// An entry that shows a value, and hands over what was typed on Enter or when it is left.
#pragma once

#include <gtk/gtk.h>

// `text` has no spaces at its ends. The entry then goes back to the last value that it was given.
typedef void entry_receiver(void *user, GtkWidget *entry, const char *text);
GtkWidget *value_entry_new(const char *name, entry_receiver *receive, void *user);

// The first leaves an entry alone that is being typed in. The second drops what has been typed.
void value_entry_update(GtkWidget *entry, const char *value);
void value_entry_reset(GtkWidget *entry, const char *value);
