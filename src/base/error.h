#pragma once

#include "stippel/base.h"

#include <glib.h>

void error_set(stp_error *error, stp_error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Sets the error and is false, so that a caller can `return FAIL(...)`.
#define FAIL(error, code, ...) (error_set(error, code, __VA_ARGS__), false)
#define FAIL_MEMORY(error, name) FAIL(error, STP_ERROR_MEMORY, "%s: not enough memory", name)

// Copies an error to a caller who may not want it. Always false.
static inline bool error_pass(stp_error *to, const stp_error *from) {
    if (to)
        *to = *from;
    return false;
}

// A stretch of a longer job's progress, as a whole of its own. It must stay where it is while in use.
typedef struct {
    stp_progress progress;
    const stp_progress *whole;
    double start, end;
} progress_stage;

const stp_progress *progress_stage_begin(progress_stage *stage, const stp_progress *whole, double start,
                                         double end);

// False, with the error set, when the user cancels.
bool progress_report(const stp_progress *progress, double fraction, stp_error *error);
