// Pictures in memory.
#include "formats/picture/writers.h"

#include "base/bulk.h"

bool stp_picture_create(stp_picture *picture, int width, int height, stp_error *error) {
    *picture = (stp_picture){0};
    if (width < 1 || height < 1 || width > STP_PICTURE_MAX_SIDE || height > STP_PICTURE_MAX_SIDE)
        return FAIL(error, STP_ERROR_ARGUMENT, "a picture's sides must be from 1 to %d pixels, not %d by %d",
                    STP_PICTURE_MAX_SIDE, width, height);
    *picture = (stp_picture){width, height, bulk_allocate((size_t)width * (size_t)height * sizeof(uint32_t))};
    return picture->pixels || FAIL_MEMORY(error, "the picture");
}

void stp_picture_free(stp_picture *picture) {
    bulk_free(picture->pixels, pixel_count(picture) * sizeof(uint32_t));
    *picture = (stp_picture){0};
}

bool stp_float_picture_create(stp_float_picture *picture, int width, int height, int channels,
                              stp_error *error) {
    *picture =
        (stp_float_picture){width, height, channels,
                            g_try_malloc_n((size_t)width * (size_t)height, (size_t)channels * sizeof(float))};
    return picture->values || FAIL_MEMORY(error, "the picture");
}

void stp_float_picture_free(stp_float_picture *picture) {
    g_free(picture->values);
    *picture = (stp_float_picture){0};
}

void float_pixel_on_white(const stp_float_picture *picture, size_t index, float out[3]) {
    const float *pixel = picture->values + index * (size_t)picture->channels;
    for (int i = 0; i < 3; i++)
        out[i] = picture->channels == 4 ? pixel[i] + (1 - pixel[3]) : pixel[i];
}

uint8_t *picture_on_white(const stp_picture *picture) {
    uint8_t *bytes = g_try_malloc_n(pixel_count(picture), 3);
    for (size_t i = 0; bytes && i < pixel_count(picture); i++) {
        uint32_t pixel = picture->pixels[i], uncovered = 255 - (pixel >> 24);
        for (size_t channel = 0; channel < 3; channel++)
            bytes[3 * i + channel] = (uint8_t)MIN((pixel >> (16 - 8 * channel) & 255) + uncovered, 255);
    }
    return bytes;
}
