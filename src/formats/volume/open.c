// Telling the volume formats apart, and reading one.
#include "base/http.h"
#include "formats/volume/reading.h"
#include "formats/volume/volume_files.h"

#include <string.h>

typedef struct {
    bool (*read)(volume_reading *state);
    bool (*begins)(const char *start);
    const char *endings[7];
} volume_format;

static const volume_format FORMATS[] = {
    {read_dicom, begins_dicom, {".dcm", ".dicom", ".ima"}},
    {read_nifti, begins_nifti, {".nii", ".nii.gz", ".hdr", ".hdr.gz", ".img", ".img.gz"}},
    {read_nrrd, begins_nrrd, {".nrrd", ".nhdr"}},
    {read_metaimage, begins_metaimage, {".mha", ".mhd"}},
    {read_raw, NULL, {".raw", ".raw.gz", ".vol"}},
};

static const volume_format *const DICOM = FORMATS, *const RAW = &FORMATS[G_N_ELEMENTS(FORMATS) - 1];

static const volume_format *find_format(const char *path, const char *start) {
    for (const volume_format *format = FORMATS; start && format < RAW; format++)
        if (format->begins(start))
            return format;
    if ((name_ends_with(path, ".img") || name_ends_with(path, ".bin") || name_ends_with(path, ".dat")) &&
        names_raw_layout(path))
        return RAW;
    for (const volume_format *format = FORMATS; format <= RAW; format++)
        for (const char *const *ending = format->endings; *ending; ending++)
            if (name_ends_with(path, *ending))
                return format;
    return start && begins_bare_dicom(start) ? DICOM : NULL;
}

bool is_volume_file(const char *path, const char *start) {
    return find_format(path, start) != NULL;
}

static const volume_format *format_of(const char *path, const byte_source *bytes) {
    char start[VOLUME_SIGNATURE_BYTES] = {0};
    size_t got = 0;
    g_autoptr(byte_stream) stream = stream_open(bytes, 0, stream_guess_encoding(bytes));
    stream_read_some(stream, start, sizeof start - 1, &got, NULL);
    const volume_format *format = find_format(path, start);
    return format ? format : RAW;
}

bool stp_volume_needs_layout(const char *path) {
    byte_source bytes = {0};
    bool raw = http_is_url(path) ? find_format(path, NULL) == RAW
                                 : byte_source_open(&bytes, path, NULL) && format_of(path, &bytes) == RAW;
    byte_source_close(&bytes);
    return raw && !names_raw_layout(path);
}

static bool read_file(volume_reading *state) {
    if (!byte_source_open(&state->bytes, state->path, state->error))
        return false;
    if (state->bytes.size == 0)
        return REFUSE(state, "the file is empty");
    if (!state->bytes.remote)
        g_ptr_array_add(state->volume->sources, g_strdup(state->bytes.path));
    return (state->options.raw ? RAW : format_of(state->path, &state->bytes))->read(state);
}

static void impose_spacing(stp_volume *volume, const double spacing[3]) {
    for (int axis = 0; axis < 3; axis++) {
        if (spacing[axis] == 0)
            continue;
        const double factor = spacing[axis] / volume_spacing(volume, axis);
        for (int row = 0; row < 3; row++)
            volume->to_world.rows[row][axis] *= factor;
        volume->has_millimetres = true;
    }
}

static void reverse_window(stp_volume *volume) {
    const double *window = isnan(volume->window[0]) ? volume->histogram_range : volume->window,
                 white = window[0];
    volume->window[0] = window[1];
    volume->window[1] = white;
}

static bool read_volume(volume_reading *state) {
    if (!(g_file_test(state->path, G_FILE_TEST_IS_DIR) ? read_dicom(state) : read_file(state)))
        return false;
    impose_spacing(state->volume, state->options.spacing);
    if (!volume_finish(state->volume, state->context, state->error))
        return false;
    if (state->lowest_is_white)
        reverse_window(state->volume);
    return true;
}

stp_volume *stp_volume_open(stp_context *context, const char *path, const stp_volume_options *options,
                            const stp_progress *progress, stp_error *error) {
    const stp_progress *outer = http_watch(progress);
    g_autofree char *name = http_is_url(path) ? http_public_name(path) : g_strdup(path);
    volume_reading state = {.context = context,
                            .path = path,
                            .options = options ? *options : (stp_volume_options){0},
                            .volume = volume_create(name),
                            .progress = progress,
                            .error = error,
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!read_volume(&state))
        g_clear_pointer(&state.volume, stp_volume_close);
    byte_source_close(&state.bytes);
    http_watch(outer);
    return state.volume;
}
