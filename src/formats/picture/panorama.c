// Choosing a panorama's reader by its first bytes.
#include "formats/panorama.h"

#include "formats/mesh/reading.h"
#include "formats/picture/readers.h"

#include <inttypes.h>
#include <math.h>

static const struct {
    const char *start;
    bool (*read)(const picture_file *file, stp_float_picture *out, stp_error *error);
} FORMATS[] = {
    {"#?", radiance_read}, {"v/1\x01", exr_read}, {"PF", pfm_read},
    {"Pf", pfm_read},      {"\x89PNG", png_read}, {"\xFF\xD8\xFF", jpeg_read},
};

bool panorama_create(const picture_file *file, int64_t width, int64_t height, double most_pixels_per_byte,
                     stp_float_picture *out, stp_error *error) {
    if (width < 1 || height < 1 || width > STP_PICTURE_MAX_SIDE || height > STP_PICTURE_MAX_SIDE)
        return FAIL(error, STP_ERROR_FORMAT,
                    "%s: a panorama's sides must be from 1 to %d pixels, not %" PRId64 " by %" PRId64,
                    file->path, STP_PICTURE_MAX_SIDE, width, height);
    if ((double)(width * height) > (double)(file->end - file->bytes) * most_pixels_per_byte)
        return FAIL_DAMAGED(error, file, "it is too short for the size that it claims");
    return stp_float_picture_create(out, (int)width, (int)height, 3, NULL) || FAIL_MEMORY(error, file->path);
}

static bool read_any(const char *path, stp_float_picture *out, stp_error *error) {
    const uint64_t most_bytes = (uint64_t)STP_PICTURE_MAX_SIDE * STP_PICTURE_MAX_SIDE * 4 * sizeof(float);
    g_autoptr(GBytes) whole = read_whole(path, most_bytes, error);
    if (!whole)
        return false;
    const uint8_t *bytes = g_bytes_get_data(whole, NULL);
    for (size_t i = 0; bytes && i < G_N_ELEMENTS(FORMATS); i++)
        if (strncmp((const char *)bytes, FORMATS[i].start, strlen(FORMATS[i].start)) == 0)
            return FORMATS[i].read(&(picture_file){path, bytes, bytes + g_bytes_get_size(whole)}, out, error);
    return FAIL(error, STP_ERROR_FORMAT, "%s: it is no Radiance, OpenEXR, PFM, JPEG or PNG picture", path);
}

bool float_picture_read(const char *path, stp_float_picture *out, stp_error *error) {
    *out = (stp_float_picture){0};
    if (!read_any(path, out, error)) {
        stp_float_picture_free(out);
        return false;
    }
    for (size_t i = 0; i < (size_t)out->width * (size_t)out->height * 3; i++)
        out->values[i] = out->values[i] > 0 && isfinite(out->values[i]) ? out->values[i] : 0;
    return true;
}
