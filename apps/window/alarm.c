#include "window/alarm.h"

#include <stdatomic.h>

struct alarm_clock {
    GSource source;
    void (*ring)(void *user);
    void *user;
    atomic_bool is_set;
};

static gboolean dispatch(GSource *source, GSourceFunc callback, void *user) {
    (void)callback, (void)user;
    alarm_clock *alarm = (alarm_clock *)source;
    g_source_set_ready_time(source, -1);
    atomic_store(&alarm->is_set, false);
    alarm->ring(alarm->user);
    return G_SOURCE_CONTINUE;
}

alarm_clock *alarm_create(void (*ring)(void *user), void *user) {
    static GSourceFuncs functions = {.dispatch = dispatch};
    alarm_clock *alarm = (alarm_clock *)g_source_new(&functions, sizeof *alarm);
    alarm->ring = ring;
    alarm->user = user;
    g_source_attach(&alarm->source, NULL);
    return alarm;
}

void alarm_destroy(alarm_clock *alarm) {
    g_source_destroy(&alarm->source);
    g_source_unref(&alarm->source);
}

void alarm_set(alarm_clock *alarm, double delay_ms) {
    atomic_store(&alarm->is_set, true);
    g_source_set_ready_time(&alarm->source, g_get_monotonic_time() + (gint64)(delay_ms * 1000));
}

void alarm_set_once(alarm_clock *alarm, double delay_ms) {
    if (!atomic_exchange(&alarm->is_set, true))
        alarm_set(alarm, delay_ms);
}
