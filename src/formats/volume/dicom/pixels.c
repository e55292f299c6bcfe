// Decodes a stack's images into the grid, each as one task.
#include "base/endian.h"
#include "formats/volume/dicom/decoder.h"

typedef struct {
    dicom_decoder decoder;
    uint8_t *pixels;
    size_t room;
} workbench;

typedef struct {
    volume_reading *state;
    const dicom_stack *stack;
    bool as_real_values; // the images differ in type or scale
    workbench *benches;
} decoding;

static value_type stored_type(const dicom_file *file) {
    if (file->floats)
        return file->bits_allocated == 32 ? TYPE_F32 : TYPE_F64;
    const bool is_signed = file->is_signed == 1 && file->samples == 1;
    return file->bits_allocated == 8    ? (is_signed ? TYPE_I8 : TYPE_U8)
           : file->bits_allocated == 16 ? (is_signed ? TYPE_I16 : TYPE_U16)
                                        : (is_signed ? TYPE_I32 : TYPE_U32);
}

static double slope_of(const dicom_image *image) {
    return isnormal(image->plane.slope) && image->file->samples == 1 ? image->plane.slope : 1;
}

static double intercept_of(const dicom_image *image) {
    return isfinite(image->plane.intercept) && image->file->samples == 1 ? image->plane.intercept : 0;
}

static bool read_plain(const dicom_image *image, const byte_source *bytes, uint8_t *pixels,
                       stp_error *error) {
    const dicom_file *file = image->file;
    const size_t size = dicom_image_bytes(file), start = image->index * size,
                 unit = file->big_endian ? MAX(value_size(stored_type(file)), file->in_words ? 2 : 1) : 1,
                 before = start % unit, whole = (before + size + unit - 1) / unit * unit;
    g_autoptr(byte_stream) stream = stream_open(bytes, file->body, file->packing);
    if (!stream_skip(stream, file->pixels + start - before, error) ||
        !stream_read(stream, pixels, whole, error))
        return false;
    swap_bytes(pixels, whole / unit, unit);
    if (before > 0)
        memmove(pixels, pixels + before, size);
    return true;
}

// The other bits may hold an overlay, or anything.
static void keep_stored_bits(const dicom_file *file, void *pixels) {
    const size_t count = (size_t)(file->rows * file->columns);
    if (file->bits_stored == file->bits_allocated || file->samples > 1)
        return;
    const unsigned bits = (unsigned)file->bits_stored & 31,
                   shift = file->fragments ? 0 : ((unsigned)file->high_bit + 1 - bits) & 31,
                   mask = (1U << bits) - 1, sign = file->is_signed == 1 ? mask / 2 + 1 : 0;
#define KEEP_BITS(kind)                                                                                      \
    for (size_t i = 0; file->bits_allocated == 8 * sizeof(kind) && i < count; i++)                           \
    ((kind *)pixels)[i] = (kind)((((((kind *)pixels)[i] >> shift) & mask) ^ sign) - sign)
    KEEP_BITS(uint8_t);
    KEEP_BITS(uint16_t);
    KEEP_BITS(uint32_t);
}

static uint8_t to_byte(float value) {
    return (uint8_t)CLAMP(value + 0.5F, 0, 255);
}

// JPEG 2000 undoes its own colour transforms, whose names also begin with YBR.
static void copy_colors(const dicom_file *file, const char *photometric, const uint8_t *pixels, size_t y,
                        uint8_t *out) {
    const size_t width = (size_t)file->columns, area = width * (size_t)file->rows;
    const bool shared = dicom_shares_colors(file), planar = file->planar == 1 && !file->fragments && !shared,
               luminance = g_str_has_prefix(photometric, "YBR_FULL");
    for (size_t i = y * width; i < (y + 1) * width; i++, out += 3) {
        for (size_t channel = 0; channel < 3; channel++)
            out[channel] = pixels[shared   ? i / 2 * 4 + (channel ? channel + 1 : i % 2)
                                  : planar ? channel * area + i
                                           : i * 3 + channel];
        if (luminance) {
            const float light = out[0], blue = (float)out[1] - 128, red = (float)out[2] - 128;
            out[0] = to_byte(light + 1.402F * red);
            out[1] = to_byte(light - 0.344136F * blue - 0.714136F * red);
            out[2] = to_byte(light + 1.772F * blue);
        }
    }
}

static void place_image(const decoding *job, size_t index, const char *photometric, const uint8_t *pixels) {
    const dicom_image *image = stack_image(job->stack, index);
    const voxel_grid *grid = &job->state->volume->grid;
    const value_type type = stored_type(image->file);
    const size_t width = (size_t)grid->dims[0], row_bytes = width * value_size(type);
    const double slope = slope_of(image), intercept = intercept_of(image);
    g_autofree double *values = g_new(double, width);
    for (size_t y = 0; y < (size_t)grid->dims[1]; y++) {
        uint8_t *out =
            grid_row(grid, (int)(index % job->stack->frames), (int)(index / job->stack->frames), (int)y);
        if (grid->channels > 1) {
            copy_colors(image->file, photometric, pixels, y, out);
        } else if (job->as_real_values) {
            load_values(type, pixels + y * row_bytes, width, values);
            for (size_t x = 0; x < width; x++)
                store_f32(out + x * sizeof(float), (float)(values[x] * slope + intercept));
        } else {
            memcpy(out, pixels + y * row_bytes, row_bytes);
        }
    }
}

static bool decode_image(void *argument, size_t index, int worker, stp_error *error) {
    const decoding *job = argument;
    const dicom_image *image = stack_image(job->stack, index);
    workbench *bench = &job->benches[worker];
    const size_t needed = dicom_image_bytes(image->file) + 2;
    if (needed > bench->room) {
        g_free(bench->pixels);
        bench->pixels = g_try_malloc(needed);
        bench->room = bench->pixels ? needed : 0;
    }
    if (!bench->pixels)
        return FAIL_MEMORY(error, job->state->volume->name);
    byte_source own = {0};
    const bool is_open = image->file->path == job->state->path;
    const byte_source *bytes = is_open ? &job->state->bytes : &own;
    const char *photometric = image->file->photometric;
    const bool read = (is_open || byte_source_open(&own, image->file->path, error)) &&
                      (image->file->fragments
                           ? decoder_decode(&bench->decoder, image, bytes, bench->pixels, &photometric, error)
                           : read_plain(image, bytes, bench->pixels, error));
    byte_source_close(&own);
    if (!read)
        return false;
    keep_stored_bits(image->file, bench->pixels);
    place_image(job, index, photometric, bench->pixels);
    return reading_advance(job->state, (1 - DICOM_PARSING_SHARE) / job->stack->images->len, error);
}

bool dicom_read_pixels(volume_reading *state, const dicom_stack *stack) {
    const dicom_image *first = stack_image(stack, 0);
    const dicom_file *file = first->file;
    decoding job = {state, stack, false, NULL};
    for (size_t i = 1; i < stack->images->len; i++) {
        const dicom_image *image = stack_image(stack, i);
        job.as_real_values |= stored_type(image->file) != stored_type(file) ||
                              slope_of(image) != slope_of(first) ||
                              intercept_of(image) != intercept_of(first);
    }
    stp_volume *volume = state->volume;
    volume->slope = job.as_real_values ? 1 : slope_of(first);
    volume->intercept = job.as_real_values ? 0 : intercept_of(first);
    volume->padding =
        job.as_real_values ? (float)(file->padding * slope_of(first) + intercept_of(first)) : file->padding;
    if (!volume_reserve(volume, state->context, job.as_real_values ? TYPE_F32 : stored_type(file),
                        (int)file->samples,
                        (uint64_t[3]){(uint64_t)file->columns, (uint64_t)file->rows, stack->depths},
                        stack->frames, state->error))
        return false;
    const int workers = pool_size(state->context->workers);
    job.benches = g_new0(workbench, workers);
    const bool read = reading_run(state, stack->images->len, decode_image, &job);
    for (int i = 0; i < workers; i++) {
        decoder_stop(&job.benches[i].decoder);
        g_free(job.benches[i].pixels);
    }
    g_free(job.benches);
    return read;
}
