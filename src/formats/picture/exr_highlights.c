// OpenEXR's other C interface has 32-bit floats but lacks some compressions, so it reads only these few rows.
#include "formats/picture/exr_highlights.h"

#include "base/shared_library.h"

#include <math.h>
#include <openexr.h>
#include <pthread.h>
#include <string.h>

#define CORE_FUNCTIONS(X)                                                                                    \
    X(exr_start_read)                                                                                        \
    X(exr_read_scanline_chunk_info)                                                                          \
    X(exr_decoding_initialize)                                                                               \
    X(exr_decoding_choose_default_routines)                                                                  \
    X(exr_decoding_run)                                                                                      \
    X(exr_decoding_destroy)                                                                                  \
    X(exr_finish)

static struct { CORE_FUNCTIONS(SHARED_FUNCTION_MEMBER) } core;
static bool is_loaded;

static void load_library(void) {
    static const char *const NAMES[] = {CORE_FUNCTIONS(SHARED_FUNCTION_NAME) NULL};
    is_loaded = shared_library_load(OPENEXR_CORE_SONAME, NAMES, &core, NULL);
}

static void keep_quiet(exr_const_context_t file, exr_result_t code, const char *message) {
    (void)file, (void)code, (void)message;
}

static bool has_highlight(const float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (values[i] == LARGEST_HALF)
            return true;
    return false;
}

// `colors` are the picture's values from the chunk's first row on.
static bool restore_chunk(exr_context_t file, const exr_chunk_info_t *chunk, float *colors) {
    const size_t pixels = (size_t)chunk->width * (size_t)chunk->height;
    exr_decode_pipeline_t decoder = EXR_DECODE_PIPELINE_INITIALIZER;
    g_autofree float *planes = core.exr_decoding_initialize(file, 0, chunk, &decoder) == EXR_ERR_SUCCESS
                                   ? g_try_malloc0_n(pixels, (size_t)decoder.channel_count * sizeof(float))
                                   : NULL;
    for (int i = 0; planes && i < decoder.channel_count; i++) {
        exr_coding_channel_info_t *channel = &decoder.channels[i];
        channel->decode_to_ptr = (uint8_t *)(planes + (size_t)i * pixels);
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = sizeof(float);
        channel->user_line_stride = chunk->width * channel->user_pixel_stride;
    }
    bool decoded = planes &&
                   core.exr_decoding_choose_default_routines(file, 0, &decoder) == EXR_ERR_SUCCESS &&
                   core.exr_decoding_run(file, 0, &decoder) == EXR_ERR_SUCCESS;
    for (int i = 0; decoded && i < decoder.channel_count; i++) {
        const char *const names = "RGB", *name = decoder.channels[i].channel_name,
                          *place = strlen(name) == 1 ? strstr(names, name) : NULL;
        const float *exact = planes + (size_t)i * pixels;
        for (size_t pixel = 0; place && pixel < pixels; pixel++)
            if (exact[pixel] > LARGEST_HALF && isfinite(exact[pixel]))
                colors[3 * pixel + (size_t)(place - names)] = exact[pixel];
    }
    core.exr_decoding_destroy(file, &decoder);
    return decoded;
}

static bool open_file(const char *path, exr_context_t *out) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    exr_context_initializer_t options = EXR_DEFAULT_CONTEXT_INITIALIZER;
    options.error_handler_fn = keep_quiet;
    return is_loaded && core.exr_start_read(out, path, &options) == EXR_ERR_SUCCESS;
}

void exr_restore_highlights(const char *path, int top_row, stp_float_picture *picture) {
    const size_t row_values = 3 * (size_t)picture->width;
    exr_context_t file = NULL;
    for (int y = 0; y < picture->height; y++) {
        if (!has_highlight(picture->values + (size_t)y * row_values, row_values))
            continue;
        exr_chunk_info_t chunk;
        if (!(file || open_file(path, &file)) ||
            core.exr_read_scanline_chunk_info(file, 0, top_row + y, &chunk) != EXR_ERR_SUCCESS)
            break;
        const int first = chunk.start_y - top_row, end = first + chunk.height;
        if (chunk.width != picture->width || first < 0 || end <= y || end > picture->height ||
            !restore_chunk(file, &chunk, picture->values + (size_t)first * row_values))
            break;
        y = end - 1;
    }
    if (file)
        core.exr_finish(&file);
}
