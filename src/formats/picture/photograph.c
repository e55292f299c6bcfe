// JPEG and PNG as linear light. Their sizes are checked here, and they are decoded as a mesh's textures are.
#include "base/endian.h"

#include "data/srgb.h"
#include "data/texture.h"
#include "formats/mesh/mesh_files.h"
#include "formats/picture/readers.h"

static bool decode(const picture_file *file, stp_float_picture *out, stp_error *error) {
    texture *image = texture_open(file->path, error);
    if (!image)
        return false;
    srgb_prepare();
    bool as_claimed = image->levels->width == out->width && image->levels->height == out->height;
    for (size_t i = 0; as_claimed && i < (size_t)out->width * (size_t)out->height; i++)
        for (size_t channel = 0; channel < 3; channel++)
            out->values[3 * i + channel] =
                srgb_to_linear[image->levels->pixels[i] >> (16 - 8 * channel) & 255];
    texture_release(image);
    return as_claimed || FAIL_DAMAGED(error, file, "its header gives two sizes");
}

// The decoder would make up whatever is missing from a file that is cut short.
static bool has_end_mark(const picture_file *file, const uint8_t *from, const char *mark) {
    return memmem(from, (size_t)(file->end - from), mark, strlen(mark)) != NULL;
}

bool png_read(const picture_file *file, stp_float_picture *out, stp_error *error) {
    enum { WIDTH_AT = 16, HEIGHT_AT = 20, MOST_PIXELS_PER_BYTE = 8 * 1032 }; // one bit each, deflated
    if (file->end - file->bytes < HEIGHT_AT + 4 || !has_end_mark(file, file->bytes, "IEND"))
        return FAIL_CUT_SHORT(error, file);
    return panorama_create(file, __builtin_bswap32(load_u32(file->bytes + WIDTH_AT)),
                           __builtin_bswap32(load_u32(file->bytes + HEIGHT_AT)), MOST_PIXELS_PER_BYTE, out,
                           error) &&
           decode(file, out, error);
}

static int load_big_u16(const uint8_t *at) {
    return at[0] << 8 | at[1];
}

static bool starts_frame(uint8_t marker) {
    return marker >> 4 == 0xC && marker != 0xC4 && marker != 0xC8 && marker != 0xCC;
}

bool jpeg_read(const picture_file *file, stp_float_picture *out, stp_error *error) {
    enum { HEIGHT_AT = 5, WIDTH_AT = 7, MOST_PIXELS_PER_BYTE = 8 * 64 }; // one bit for a block
    const uint8_t *segment = file->bytes + 2;
    while (file->end - segment >= WIDTH_AT + 2 && segment[0] == 0xFF && !starts_frame(segment[1]))
        segment += segment[1] == 0xFF ? 1 : MIN(2 + load_big_u16(segment + 2), file->end - segment);
    if (file->end - segment < WIDTH_AT + 2 || !has_end_mark(file, segment, "\xFF\xD9"))
        return FAIL_CUT_SHORT(error, file);
    if (segment[0] != 0xFF)
        return FAIL_DAMAGED(error, file, "its header gives no size");
    return panorama_create(file, load_big_u16(segment + WIDTH_AT), load_big_u16(segment + HEIGHT_AT),
                           MOST_PIXELS_PER_BYTE, out, error) &&
           decode(file, out, error);
}
