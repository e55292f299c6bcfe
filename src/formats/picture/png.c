// Writing PNG. libdeflate compresses several times faster than libpng's zlib.
#include "formats/picture/writers.h"

#include "base/bulk.h"
#include "base/endian.h"

#include <libdeflate.h>

enum { PNG_RGB = 2, PNG_RGBA = 6, FILTER_NONE = 0, LARGEST_CHUNK = 1 << 30 };

static bool is_opaque(const stp_picture *picture) {
    uint32_t common = UINT32_MAX;
    for (size_t i = 0; i < pixel_count(picture); i++)
        common &= picture->pixels[i];
    return common >> 24 == 255;
}

// As red, green, blue and straight alpha in memory.
static uint32_t png_pixel(uint32_t pixel) {
    uint32_t alpha = pixel >> 24, channels[3] = {pixel >> 16 & 255, pixel >> 8 & 255, pixel & 255};
    for (int i = 0; alpha != 255 && alpha != 0 && i < 3; i++)
        channels[i] = MIN((channels[i] * 255 + alpha / 2) / alpha, 255);
    return alpha << 24 | channels[2] << 16 | channels[1] << 8 | channels[0];
}

// Each store is four bytes, so `out` needs one to spare.
static void pack_rows(const stp_picture *picture, size_t channels, uint8_t *out) {
    const uint32_t *pixel = picture->pixels;
    for (int y = 0; y < picture->height; y++) {
        *out++ = FILTER_NONE;
        for (int x = 0; x < picture->width; x++, out += channels)
            store_u32(out, png_pixel(*pixel++));
    }
}

static bool write_chunk(output_file *output, const char type[4], const void *data, size_t size,
                        stp_error *error) {
    uint8_t head[8], tail[4];
    store_u32(head, __builtin_bswap32((uint32_t)size));
    memcpy(head + 4, type, 4);
    store_u32(tail, __builtin_bswap32(libdeflate_crc32(libdeflate_crc32(0, type, 4), data, size)));
    return output_append(output, head, sizeof head, error) && output_append(output, data, size, error) &&
           output_append(output, tail, sizeof tail, error);
}

static bool write_png(output_file *output, const stp_picture *picture, size_t channels, const uint8_t *packed,
                      size_t size, stp_error *error) {
    uint8_t header[13] = {[8] = 8, [9] = channels == 3 ? PNG_RGB : PNG_RGBA};
    store_u32(header, __builtin_bswap32((uint32_t)picture->width));
    store_u32(header + 4, __builtin_bswap32((uint32_t)picture->height));
    bool written = output_append(output, "\x89PNG\r\n\x1A\n", 8, error) &&
                   write_chunk(output, "IHDR", header, sizeof header, error);
    for (size_t at = 0; written && at < size; at += LARGEST_CHUNK)
        written = write_chunk(output, "IDAT", packed + at, MIN(size - at, LARGEST_CHUNK), error);
    return written && write_chunk(output, "IEND", "", 0, error);
}

bool png_write(output_file *output, const stp_picture *picture, stp_error *error) {
    size_t channels = is_opaque(picture) ? 3 : 4,
           raw_size = pixel_count(picture) * channels + (size_t)picture->height;
    size_t bound = libdeflate_zlib_compress_bound(NULL, raw_size), memory = raw_size + 1 + bound;
    uint8_t *raw = bulk_allocate(memory);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    bool saved = (raw && compressor) || FAIL_MEMORY(error, output->name);
    if (saved) {
        pack_rows(picture, channels, raw);
        size_t size = libdeflate_zlib_compress(compressor, raw, raw_size, raw + raw_size + 1, bound);
        saved = write_png(output, picture, channels, raw + raw_size + 1, size, error);
    }
    libdeflate_free_compressor(compressor);
    bulk_free(raw, memory);
    return saved;
}
