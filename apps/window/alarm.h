// A one-shot call on the main thread. It serves as a timer, and as the way for other threads to wake the
// interface. While it is not set it costs nothing.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct alarm_clock alarm_clock;

alarm_clock *alarm_create(void (*ring)(void *user), void *user);
void alarm_destroy(alarm_clock *alarm);

// These may be called from any thread. `alarm_set` replaces an earlier time; `alarm_set_once` keeps it.
void alarm_set(alarm_clock *alarm, double delay_ms);
void alarm_set_once(alarm_clock *alarm, double delay_ms);
