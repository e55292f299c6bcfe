// Pieces of a raster as one GeoTIFF, which reaches as far as they do.
#include "formats/picture/writers.h"
#include "jobs/run/product.h"

// In pixels, up to but without its `max`. Doubles hold them exactly.
static bool find_extent(const product *made, box *extent, stp_error *error) {
    *extent = box_empty();
    for (size_t i = 0; i < made->pieces->len; i++) {
        const stp_raster_piece *piece = &product_piece_at(made, i)->raster;
        if (piece->cell != product_piece_at(made, 0)->raster.cell)
            return FAIL(error, STP_ERROR_FORMAT, "%s: the pieces of its raster differ in their cell",
                        made->algorithm->name);
        box_add(extent, (double[3]){(double)piece->column, (double)piece->row});
        box_add(extent, (double[3]){(double)piece->column + (double)piece->width,
                                    (double)piece->row + (double)piece->height});
    }
    const double width = extent->max[0] - extent->min[0], height = extent->max[1] - extent->min[1];
    return (fmax(width, height) < INT_MAX &&
            width * height * sizeof(float) <= (double)made->shop->context->memory_bytes) ||
           FAIL(error, STP_ERROR_MEMORY, "%s: a raster of %.0f by %.0f pixels does not fit in memory",
                made->algorithm->name, width, height);
}

static void paste(stp_float_picture *picture, const box *extent, const stp_raster_piece *piece) {
    const size_t left = (size_t)(piece->column - (int64_t)extent->min[0]),
                 bottom = (size_t)((int64_t)extent->max[1] - 1 - piece->row);
    for (size_t row = 0; row < piece->height; row++) {
        const float *from = piece->values + row * piece->width;
        float *to = picture->values + (bottom - row) * (size_t)picture->width + left;
        for (size_t column = 0; column < piece->width; column++)
            to[column] = isnan(from[column]) ? to[column] : from[column];
    }
}

bool product_write_raster(const product *made, const char *path, stp_convert_result *result,
                          stp_error *error) {
    (void)result;
    box extent;
    if (!find_extent(made, &extent, error))
        return false;
    stp_float_picture picture = {(int)(extent.max[0] - extent.min[0]), (int)(extent.max[1] - extent.min[1]),
                                 1, NULL};
    const size_t count = (size_t)picture.width * (size_t)picture.height;
    g_autofree float *values = picture.values = g_try_new(float, count);
    if (!values)
        return FAIL_MEMORY(error, path);
    for (size_t i = 0; i < count; i++)
        values[i] = NAN;
    for (size_t i = 0; i < made->pieces->len; i++)
        paste(&picture, &extent, &product_piece_at(made, i)->raster);
    const double cell = product_piece_at(made, 0)->raster.cell, *origin = made->shop->origin,
                 pixel[2] = {cell / made->shop->factor[0], cell / made->shop->factor[1]};
    const map_placement place = {product_system(made),
                                 {origin[0] + extent.min[0] * pixel[0], origin[1] + extent.max[1] * pixel[1]},
                                 {pixel[0], pixel[1]}};
    output_file file;
    const bool written = output_open(&file, path, error) && geotiff_write(&file, &picture, &place, error) &&
                         output_commit(&file, error);
    output_close(&file);
    return written;
}
