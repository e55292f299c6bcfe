#include "stippel/render.h"

#include "base/error.h"

bool stp_renderer_read_values(stp_renderer *renderer, stp_float_picture *out, stp_error *error) {
    (void)renderer, (void)out;
    return FAIL(error, STP_ERROR_ARGUMENT, "the last frame had no rays");
}
