// One reader for each format of panorama.
#pragma once

#include "base/error.h"
#include "stippel/picture.h"

// A NUL follows the bytes.
typedef struct {
    const char *path;
    const uint8_t *bytes, *end;
} picture_file;

// Each makes a picture of three channels, which the caller frees after either outcome.
bool radiance_read(const picture_file *file, stp_float_picture *out, stp_error *error);
bool pfm_read(const picture_file *file, stp_float_picture *out, stp_error *error);
bool exr_read(const picture_file *file, stp_float_picture *out, stp_error *error);
bool png_read(const picture_file *file, stp_float_picture *out, stp_error *error);
bool jpeg_read(const picture_file *file, stp_float_picture *out, stp_error *error);

// Makes room for the size that a header claims, if that is within the limit and the file is long enough to
// hold it at the best that its format can do.
bool panorama_create(const picture_file *file, int64_t width, int64_t height, double most_pixels_per_byte,
                     stp_float_picture *out, stp_error *error);

#define FAIL_DAMAGED(error, file, reason)                                                                    \
    FAIL(error, STP_ERROR_FORMAT, "%s: the picture is damaged: %s", (file)->path, reason)
#define FAIL_CUT_SHORT(error, file) FAIL_DAMAGED(error, file, "it ends too soon")
