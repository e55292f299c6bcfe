#include "cli/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

// `timeout` sends its one signal twice, to the program and to its group.
enum { ECHO_MS = 50 };

static atomic_int caught;
static atomic_llong caught_at_ms;

static void end_by(int number) {
    signal(number, SIG_DFL);
    raise(number);
}

static void on_signal(int number) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long long now_ms = now.tv_sec * 1000LL + now.tv_nsec / 1000000, first_ms = 0;
    if (atomic_compare_exchange_strong(&caught_at_ms, &first_ms, now_ms))
        caught = number;
    else if (now_ms - first_ms > ECHO_MS)
        end_by(number);
}

// A shell has its background jobs ignore Ctrl-C, and that stays so.
static void catch_unless_ignored(int number) {
    struct sigaction before;
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
}

void interrupt_catch(void) {
    catch_unless_ignored(SIGINT);
    catch_unless_ignored(SIGTERM);
}

bool interrupt_came(void) {
    return caught != 0;
}

void interrupt_obey(void) {
    fflush(stdout);
    end_by(caught);
}
