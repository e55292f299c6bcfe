#include "base/error.h"

#include "base/text.h"

void error_set(stp_error *error, stp_error_code code, const char *format, ...) {
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error->code = code;
    error->column = 0;
    text_copy(error->message, sizeof error->message, message, SIZE_MAX);
}

bool progress_report(const stp_progress *progress, double fraction, stp_error *error) {
    if (progress && progress->report && !progress->report(progress->user, fraction))
        return FAIL(error, STP_ERROR_CANCELLED, "cancelled");
    return true;
}

static bool report_stage(void *user, double fraction) {
    const progress_stage *stage = user;
    return progress_report(stage->whole, stage->start + fraction * (stage->end - stage->start), NULL);
}

const stp_progress *progress_stage_begin(progress_stage *stage, const stp_progress *whole, double start,
                                         double end) {
    *stage = (progress_stage){{report_stage, stage}, whole, start, end};
    return &stage->progress;
}
