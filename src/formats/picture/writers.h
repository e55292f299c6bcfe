// One writer for each format of picture.
#pragma once

#include "base/output_file.h"
#include "data/crs.h"
#include "stippel/picture.h"

bool png_write(output_file *output, const stp_picture *picture, stp_error *error);
bool jpeg_write(output_file *output, const stp_picture *picture, stp_error *error);
bool ppm_write(output_file *output, const stp_picture *picture, stp_error *error);

bool tiff_write(output_file *output, const stp_float_picture *picture, stp_error *error);
bool pfm_write(output_file *output, const stp_float_picture *picture, stp_error *error);
bool exr_write(output_file *output, const stp_float_picture *picture, stp_error *error);
bool radiance_write(output_file *output, const stp_float_picture *picture, stp_error *error);

typedef struct {
    const crs *system;
    double north_west[2], pixel[2]; // in its units
} map_placement;

// With no `place`, it is a plain TIFF.
bool geotiff_write(output_file *output, const stp_float_picture *picture, const map_placement *place,
                   stp_error *error);

static inline size_t pixel_count(const stp_picture *picture) {
    return (size_t)picture->width * (size_t)picture->height;
}

// For formats without alpha. The first gives three bytes a pixel, to be freed with g_free, or NULL if there
// is no memory. The second is for pictures in colour.
uint8_t *picture_on_white(const stp_picture *picture);
void float_pixel_on_white(const stp_float_picture *picture, size_t index, float out[3]);
