// Writing OpenEXR as plain rows of 32-bit floats. That takes less code than driving the library.
#include "formats/picture/writers.h"

#include <string.h>

enum { MAGIC = 20000630, VERSION = 2, FLOAT_CHANNEL = 2, NO_COMPRESSION = 0, ROWS_FROM_TOP = 0 };

static void add_attribute(GString *header, const char *name, const char *type, const void *value,
                          size_t size) {
    g_string_append_printf(header, "%s%c%s%c", name, 0, type, 0);
    g_string_append_len(header, (const char *)&(uint32_t){(uint32_t)size}, sizeof(uint32_t));
    g_string_append_len(header, value, (gssize)size);
}

// Channels are stored in the order of the alphabet, which is the reverse of a pixel's.
static void add_channels(GString *header, int count) {
    const int32_t type_flags_and_sampling[4] = {FLOAT_CHANNEL, 0, 1, 1};
    g_autoptr(GString) list = g_string_new(NULL);
    for (const char *name = count == 1 ? "Z" : count == 3 ? "BGR" : "ABGR"; *name; name++) {
        g_string_append_printf(list, "%c%c", *name, 0);
        g_string_append_len(list, (const char *)type_flags_and_sampling, sizeof type_flags_and_sampling);
    }
    add_attribute(header, "channels", "chlist", list->str, list->len + 1);
}

static bool write_header(output_file *output, const stp_float_picture *picture, size_t row_bytes,
                         stp_error *error) {
    const int32_t start[2] = {MAGIC, VERSION}, window[4] = {0, 0, picture->width - 1, picture->height - 1};
    g_autoptr(GString) header = g_string_new_len((const char *)start, sizeof start);
    add_channels(header, picture->channels);
    add_attribute(header, "compression", "compression", &(uint8_t){NO_COMPRESSION}, 1);
    add_attribute(header, "dataWindow", "box2i", window, sizeof window);
    add_attribute(header, "displayWindow", "box2i", window, sizeof window);
    add_attribute(header, "lineOrder", "lineOrder", &(uint8_t){ROWS_FROM_TOP}, 1);
    add_attribute(header, "pixelAspectRatio", "float", &(float){1}, sizeof(float));
    add_attribute(header, "screenWindowCenter", "v2f", (float[2]){0}, 2 * sizeof(float));
    add_attribute(header, "screenWindowWidth", "float", &(float){1}, sizeof(float));
    g_string_append_c(header, '\0');
    uint64_t position = header->len + (size_t)picture->height * sizeof position;
    for (int y = 0; y < picture->height; y++, position += row_bytes)
        g_string_append_len(header, (const char *)&position, sizeof position);
    return output_append(output, header->str, header->len, error);
}

bool exr_write(output_file *output, const stp_float_picture *picture, stp_error *error) {
    const size_t width = (size_t)picture->width, channels = (size_t)picture->channels,
                 value_bytes = width * channels * sizeof(float);
    struct {
        uint32_t y, size;
        float planes[];
    } *row = g_malloc(sizeof *row + value_bytes);
    bool written = write_header(output, picture, sizeof *row + value_bytes, error);
    const float *in = picture->values;
    row->size = (uint32_t)value_bytes;
    for (row->y = 0; written && row->y < (uint32_t)picture->height; row->y++) {
        for (size_t x = 0; x < width; x++)
            for (size_t plane = channels; plane-- > 0;)
                row->planes[plane * width + x] = *in++;
        written = output_append(output, row, sizeof *row + value_bytes, error);
    }
    g_free(row);
    return written;
}
