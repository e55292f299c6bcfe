#include "window/source_watch.h"

#include "window/document.h"

#include <gio/gio.h>

// One save comes as several events.
enum { SETTLE_MS = 150 };

struct source_watch {
    GFile *file;
    GFileMonitor *monitor;
    alarm_clock *settled;
    char *fingerprint;
    void (*saved)(void *user);
    void *user;
};

static void on_event(source_watch *self) {
    alarm_set(self->settled, SETTLE_MS);
}

static void on_settled(void *user) {
    source_watch *self = user;
    g_autofree char *now = file_fingerprint(g_file_peek_path(self->file));
    if (!now || g_strcmp0(now, self->fingerprint) == 0)
        return;
    g_free(self->fingerprint);
    self->fingerprint = g_steal_pointer(&now);
    self->saved(self->user);
}

source_watch *source_watch_create(const char *path, void (*saved)(void *user), void *user) {
    g_autofree char *real = realpath(path, NULL);
    source_watch *self = g_new(source_watch, 1);
    *self = (source_watch){g_file_new_for_path(real ? real : path), .settled = alarm_create(on_settled, self),
                           file_fingerprint(path), saved, user};
    self->monitor = g_file_monitor_file(self->file, G_FILE_MONITOR_NONE, NULL, NULL);
    if (self->monitor)
        g_signal_connect_swapped(self->monitor, "changed", G_CALLBACK(on_event), self);
    return self;
}

void source_watch_destroy(source_watch *self) {
    if (self->monitor)
        g_signal_handlers_disconnect_by_data(self->monitor, self);
    g_clear_object(&self->monitor);
    g_object_unref(self->file);
    alarm_destroy(self->settled);
    g_free(self->fingerprint);
    g_free(self);
}
