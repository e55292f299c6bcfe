// Radiance's .hdr: a pixel is three bytes of colour that share a fourth as their exponent.
#include "base/scanner.h"
#include "formats/picture/readers.h"
#include "formats/picture/writers.h"

#include <math.h>

enum { EXPONENT_BIAS = 128, RUN_FLAG = 128, LONGEST_RUN = 127, SHORTEST_RUN = 4, LONGEST_LITERAL = 128 };
enum { PACKED_MARK = 2, LEAST_PACKED_WIDTH = 8, MOST_PACKED_WIDTH = 0x7FFF };
static const double MOST_PIXELS_PER_BYTE = LONGEST_RUN / 8.0;

// Rows are held as four planes, one for each byte of a pixel, which is how runs are counted.

static bool can_be_packed(size_t width) {
    return width >= LEAST_PACKED_WIDTH && width <= MOST_PACKED_WIDTH;
}

static void encode_pixel(const float color[3], uint8_t *out, size_t plane_size) {
    float brightest = fmaxf(fmaxf(color[0], color[1]), color[2]);
    int exponent = 0;
    // Where rounding would carry the brightest up to 256, the exponent goes up instead.
    frexp(brightest * (256 / 255.49), &exponent);
    exponent = MIN(exponent, 255 - EXPONENT_BIAS);
    bool is_black = brightest < 1e-32F;
    for (size_t i = 0; i < 3; i++)
        out[i * plane_size] = is_black ? 0 : (uint8_t)fmin(round(ldexp(color[i], 8 - exponent)), 255);
    out[3 * plane_size] = is_black ? 0 : (uint8_t)(exponent + EXPONENT_BIAS);
}

static size_t run_length(const uint8_t *at, const uint8_t *end, size_t most) {
    size_t length = 1;
    while (length < most && at + length < end && at[length] == *at)
        length++;
    return length;
}

static void pack_plane(const uint8_t *at, const uint8_t *end, GByteArray *out) {
    while (at < end) {
        size_t length = run_length(at, end, LONGEST_RUN);
        if (length >= SHORTEST_RUN) {
            g_byte_array_append(out, (uint8_t[]){(uint8_t)(RUN_FLAG + length), *at}, 2);
        } else {
            while (length < LONGEST_LITERAL && at + length < end &&
                   run_length(at + length, end, SHORTEST_RUN) < SHORTEST_RUN)
                length++;
            g_byte_array_append(out, (uint8_t[]){(uint8_t)length}, 1);
            g_byte_array_append(out, at, (guint)length);
        }
        at += length;
    }
}

static void pack_row(const uint8_t *planes, size_t width, GByteArray *out) {
    g_byte_array_set_size(out, 0);
    if (!can_be_packed(width)) {
        for (size_t i = 0; i < 4 * width; i++)
            g_byte_array_append(out, planes + i % 4 * width + i / 4, 1);
        return;
    }
    g_byte_array_append(out, (uint8_t[]){PACKED_MARK, PACKED_MARK, (uint8_t)(width >> 8), (uint8_t)width}, 4);
    for (size_t plane = 0; plane < 4; plane++)
        pack_plane(planes + plane * width, planes + (plane + 1) * width, out);
}

static bool refuse(const output_file *output, const char *what, stp_error *error) {
    return FAIL(error, STP_ERROR_ARGUMENT, "%s: .hdr cannot hold %s; .tif, .exr and .pfm can", output->name,
                what);
}

bool radiance_write(output_file *output, const stp_float_picture *picture, stp_error *error) {
    if (picture->channels == 1)
        return refuse(output, "depths to more than two digits", error);
    const size_t width = (size_t)picture->width;
    g_autofree char *header = g_strdup_printf("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n",
                                              picture->height, picture->width);
    g_autofree uint8_t *planes = g_malloc0(4 * width);
    g_autoptr(GByteArray) packed = g_byte_array_new();
    bool written = output_append(output, header, strlen(header), error);
    for (size_t y = 0; written && y < (size_t)picture->height; y++) {
        for (size_t x = 0; x < width; x++) {
            float color[3];
            float_pixel_on_white(picture, y * width + x, color);
            for (int i = 0; i < 3; i++)
                if (color[i] < 0 || !isfinite(color[i]))
                    return refuse(output,
                                  color[i] < 0 ? "negative values, such as normals have"
                                               : "values that are not finite",
                                  error);
            encode_pixel(color, planes + x, width);
        }
        pack_row(planes, width, packed);
        written = output_append(output, packed->data, packed->len, error);
    }
    return written;
}

// These return what follows the bytes that they have taken, or NULL if those make no sense or run out.

static const uint8_t *unpack_plane(const uint8_t *in, const uint8_t *end, uint8_t *out, size_t width) {
    for (size_t x = 0; x < width;) {
        if (in == end)
            return NULL;
        bool is_run = *in > RUN_FLAG;
        size_t length = *in++ - (is_run ? RUN_FLAG : 0), stored = is_run ? 1 : length;
        if (length == 0 || length > width - x || stored > (size_t)(end - in))
            return NULL;
        if (is_run)
            memset(out + x, *in, length);
        else
            memcpy(out + x, in, length);
        in += stored;
        x += length;
    }
    return in;
}

static const uint8_t *unpack_row(const uint8_t *in, const uint8_t *end, uint8_t *planes, size_t width) {
    if (can_be_packed(width) && end - in >= 4 && in[0] == PACKED_MARK && in[1] == PACKED_MARK &&
        in[2] < 128) {
        in = (size_t)(in[2] << 8 | in[3]) == width ? in + 4 : NULL;
        for (size_t plane = 0; in && plane < 4; plane++)
            in = unpack_plane(in, end, planes + plane * width, width);
        return in;
    }
    if ((size_t)(end - in) < 4 * width)
        return NULL;
    for (size_t i = 0; i < 4 * width; i++)
        planes[i % 4 * width + i / 4] = in[i];
    return in + 4 * width;
}

typedef struct {
    int64_t width, height;
    bool from_bottom;
    double exposure; // the factor that has been applied to the light
    const uint8_t *pixels;
} radiance_header;

static bool read_header(const picture_file *file, radiance_header *out, stp_error *error) {
    *out = (radiance_header){.exposure = 1};
    const char *at = (const char *)file->bytes;
    while (!is_line_break(*at)) {
        if (g_str_has_prefix(at, "FORMAT=32-bit_rle_xyze"))
            return FAIL(error, STP_ERROR_FORMAT, "%s: its colours are XYZ, and only RGB is read", file->path);
        double factor =
            g_str_has_prefix(at, "EXPOSURE=") ? g_ascii_strtod(at + strlen("EXPOSURE="), NULL) : 1;
        out->exposure *= factor > 0 ? factor : 1;
        at = strchr(at, '\n');
        if (!at++)
            return FAIL_CUT_SHORT(error, file);
    }
    at += strspn(at, "\r\n");
    out->from_bottom = scan_word(&at, "+Y");
    if (!(out->from_bottom || scan_word(&at, "-Y")) || !scan_integer(&at, &out->height) ||
        !scan_word(&at, "+X") || !scan_integer(&at, &out->width) || !(at = strchr(at, '\n')))
        return FAIL_DAMAGED(error, file, "its header gives no size as \"-Y HEIGHT +X WIDTH\"");
    out->pixels = (const uint8_t *)at + 1;
    return true;
}

bool radiance_read(const picture_file *file, stp_float_picture *out, stp_error *error) {
    radiance_header header;
    if (!read_header(file, &header, error) ||
        !panorama_create(file, header.width, header.height, MOST_PIXELS_PER_BYTE, out, error))
        return false;
    float factors[256] = {0};
    for (int exponent = 1; exponent < 256; exponent++)
        factors[exponent] = (float)ldexp(1 / header.exposure, exponent - EXPONENT_BIAS - 8);
    const size_t width = (size_t)header.width, height = (size_t)header.height;
    g_autofree uint8_t *planes = g_malloc0(4 * width);
    const uint8_t *in = header.pixels;
    for (size_t y = 0; y < height; y++) {
        in = unpack_row(in, file->end, planes, width);
        if (!in)
            return FAIL_DAMAGED(error, file, "a row is cut short or has the wrong length");
        float *row = out->values + 3 * width * (header.from_bottom ? height - 1 - y : y);
        for (size_t x = 0; x < width; x++)
            for (size_t i = 0; i < 3; i++)
                row[3 * x + i] = (float)planes[i * width + x] * factors[planes[3 * width + x]];
    }
    return true;
}
