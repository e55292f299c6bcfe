// Choosing a picture's format by its name.
#include "formats/picture/writers.h"

#include <string.h>

typedef struct {
    const char *extension;
    bool (*write)(output_file *output, const stp_picture *picture, stp_error *error);
    bool (*write_floats)(output_file *output, const stp_float_picture *picture, stp_error *error);
} picture_format;

static const picture_format FORMATS[] = {
    {".png", png_write, NULL}, {".jpg", jpeg_write, NULL}, {".jpeg", jpeg_write, NULL},
    {".ppm", ppm_write, NULL}, {".tif", NULL, tiff_write}, {".tiff", NULL, tiff_write},
    {".pfm", NULL, pfm_write}, {".exr", NULL, exr_write},  {".hdr", NULL, radiance_write},
};

static picture_format format_of(const char *path) {
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < G_N_ELEMENTS(FORMATS); i++)
        if (g_ascii_strcasecmp(dot, FORMATS[i].extension) == 0)
            return FORMATS[i];
    return (picture_format){0};
}

bool stp_names_picture(const char *path) {
    return format_of(path).write != NULL;
}

bool stp_names_float_picture(const char *path) {
    return format_of(path).write_floats != NULL;
}

bool stp_picture_save(const stp_picture *picture, const char *path, stp_error *error) {
    const picture_format format = format_of(path);
    if (!format.write)
        return FAIL(error, STP_ERROR_ARGUMENT, "%s: a picture is .png, .jpg or .ppm", path);
    output_file output;
    bool saved = output_open(&output, path, error) && format.write(&output, picture, error) &&
                 output_commit(&output, error);
    output_close(&output);
    return saved;
}

bool stp_float_picture_save(const stp_float_picture *picture, const char *path, stp_error *error) {
    const picture_format format = format_of(path);
    if (!format.write_floats)
        return FAIL(error, STP_ERROR_ARGUMENT, "%s: a picture of floats is .tif, .exr, .pfm or .hdr", path);
    if (picture->channels != 1 && picture->channels != 3 && picture->channels != 4)
        return FAIL(error, STP_ERROR_ARGUMENT, "%s: a picture has 1, 3 or 4 channels, not %d", path,
                    picture->channels);
    output_file output;
    bool saved = output_open(&output, path, error) && format.write_floats(&output, picture, error) &&
                 output_commit(&output, error);
    output_close(&output);
    return saved;
}
