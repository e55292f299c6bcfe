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
    text_copy(error->message, sizeof error->message, message, SIZE_MAX);
}

bool progress_report(const stp_progress *progress, double fraction, stp_error *error) {
    if (progress && progress->report && !progress->report(progress->user, fraction))
        return FAIL(error, STP_ERROR_CANCELLED, "cancelled");
    return true;
}
