// PPM, and PFM, its kin of floats, whose rows run from the bottom.
#include "base/endian.h"
#include "base/scanner.h"
#include "formats/picture/readers.h"
#include "formats/picture/writers.h"

#include <math.h>

static bool write_header(output_file *output, const char *kind, int width, int height, const char *scale,
                         stp_error *error) {
    g_autofree char *header = g_strdup_printf("%s\n%d %d\n%s\n", kind, width, height, scale);
    return output_append(output, header, strlen(header), error);
}

bool ppm_write(output_file *output, const stp_picture *picture, stp_error *error) {
    g_autofree uint8_t *colors = picture_on_white(picture);
    if (!colors)
        return FAIL_MEMORY(error, output->name);
    return write_header(output, "P6", picture->width, picture->height, "255", error) &&
           output_append(output, colors, 3 * pixel_count(picture), error);
}

bool pfm_write(output_file *output, const stp_float_picture *picture, stp_error *error) {
    const size_t width = (size_t)picture->width, channels = (size_t)MIN(picture->channels, 3);
    g_autofree float *colors = g_new(float, 3 * width);
    bool written =
        write_header(output, channels == 1 ? "Pf" : "PF", picture->width, picture->height, "-1.0", error);
    for (size_t y = (size_t)picture->height; written && y-- > 0;) {
        for (size_t x = 0; channels == 3 && x < width; x++)
            float_pixel_on_white(picture, y * width + x, colors + 3 * x);
        written = output_append(output, channels == 3 ? colors : picture->values + y * width,
                                width * channels * sizeof(float), error);
    }
    return written;
}

// The scale's sign is the byte order. Programs disagree on what its size means, so that is left aside.
bool pfm_read(const picture_file *file, stp_float_picture *out, stp_error *error) {
    const size_t channels = file->bytes[1] == 'F' ? 3 : 1;
    const char *at = (const char *)file->bytes + 2;
    int64_t width = 0, height = 0;
    double scale = 0;
    if (!scan_to_content(&at) || !scan_integer(&at, &width) || !scan_to_content(&at) ||
        !scan_integer(&at, &height) || !scan_to_content(&at) || !scan_number(&at, &scale) ||
        !(fabs(scale) > 0) || !g_ascii_isspace(*at))
        return FAIL_DAMAGED(error, file, "its header gives no size and scale");
    if (!panorama_create(file, width, height, 1.0 / (double)(channels * sizeof(float)), out, error))
        return false;
    const uint8_t *in = (const uint8_t *)at + 1;
    const size_t size = (size_t)(width * height) * channels * sizeof(float);
    if ((size_t)(file->end - in) < size)
        return FAIL_CUT_SHORT(error, file);
    if (at[0] == '\r' && at[1] == '\n' && (size_t)(file->end - in) > size)
        in++;
    for (int64_t y = height - 1; y >= 0; y--) {
        for (int64_t x = 0; x < width; x++, in += channels * sizeof(float)) {
            for (size_t i = 0; i < 3; i++) {
                uint32_t bits = load_u32(in + i % channels * sizeof(float));
                store_u32(out->values + 3 * (y * width + x) + i, scale < 0 ? bits : __builtin_bswap32(bits));
            }
        }
    }
    return true;
}
