// Reads a DICOM file or folder: finds its series, and opens one of them.
#include "base/path.h"
#include "base/text.h"
#include "formats/volume/dicom/dicom.h"
#include "formats/volume/volume_files.h"

#include <string.h>

typedef struct {
    volume_reading *state;
    GPtrArray *paths; // NULL for the one file that is open
    dicom_file *files;
    size_t count;
} survey;

static bool is_dicom_file(const char *path) {
    char start[VOLUME_SIGNATURE_BYTES] = {0};
    byte_source bytes;
    const bool seen = byte_source_open(&bytes, path, NULL) &&
                      byte_source_read(&bytes, 0, MIN(bytes.size, sizeof start), start, NULL);
    byte_source_close(&bytes);
    return name_ends_with(path, ".dcm") || (seen && (begins_dicom(start) || begins_bare_dicom(start)));
}

bool is_dicom_folder(const char *path) {
    g_autoptr(GPtrArray) found = path_list_folder(path, is_dicom_file, 1, NULL);
    return found && found->len > 0;
}

static bool is_regular(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static bool parse_file(void *argument, size_t index, int worker, stp_error *error) {
    (void)worker;
    const survey *job = argument;
    const char *path = job->paths->pdata[index];
    byte_source bytes;
    const bool opened = byte_source_open(&bytes, path, error);
    if (opened)
        dicom_parse(&job->files[index], path, &bytes);
    byte_source_close(&bytes);
    return opened && reading_advance(job->state, DICOM_PARSING_SHARE / (double)job->count, error);
}

// Anything but one of the standard's short codes might be free text.
static const char *modality_of(const dicom_file *file) {
    return is_one_of(file->modality, "CT|MR|PT|NM|US|XA|RF|CR|DX|MG|OT|OCT|OPT|SEG|SM|IO|PX|RTDOSE|RTIMAGE")
               ? file->modality
               : "";
}

static void list_series(stp_volume *volume, const GArray *stacks) {
    volume->series = g_array_new(FALSE, FALSE, sizeof(stp_series));
    for (size_t i = 0; i < stacks->len; i++) {
        const dicom_stack *stack = &g_array_index(stacks, dicom_stack, i);
        const dicom_file *file = stack_image(stack, 0)->file;
        stp_series series = {.dims = {(uint64_t)file->columns, (uint64_t)file->rows, stack->depths},
                             .frames = stack->frames};
        text_copy(series.modality, sizeof series.modality, modality_of(file), SIZE_MAX);
        text_copy(series.description, sizeof series.description, file->description, SIZE_MAX);
        g_array_append_val(volume->series, series);
    }
    volume_warn(volume, "it holds %u series, and this is number %d%s; --series N opens another", stacks->len,
                volume->chosen_series, volume->chosen_series == 1 ? ", the largest" : "");
}

// A broken file is passed over only if it is known to be of another series.
static bool check_faults(const survey *job, const dicom_file *chosen) {
    const char *passed_over = NULL;
    for (const dicom_file *file = job->files; file < job->files + job->count; file++) {
        if (file->fault &&
            (!chosen || !file->series_uid[0] || strcmp(file->series_uid, chosen->series_uid) == 0))
            return FAIL(job->state->error, STP_ERROR_FORMAT, "%s", file->fault);
        passed_over = passed_over ? passed_over : file->fault;
    }
    if (passed_over)
        volume_warn(job->state->volume, "a file of another series cannot be read (%s)", passed_over);
    return true;
}

static const char *name_compression(const dicom_file *file) {
    return !file->fragments                                          ? ""
           : strcmp(file->syntax, "1.2.840.10008.1.2.5") == 0        ? ", RLE"
           : g_str_has_prefix(file->syntax, "1.2.840.10008.1.2.4.8") ? ", JPEG-LS"
           : g_str_has_prefix(file->syntax, "1.2.840.10008.1.2.4.9") ? ", JPEG 2000"
                                                                     : ", JPEG";
}

static void take_meaning(volume_reading *state, const dicom_stack *stack) {
    stp_volume *volume = state->volume;
    const dicom_image *middle = stack_image(stack, stack->images->len / 2);
    const dicom_file *file = middle->file;
    g_snprintf(volume->format, sizeof volume->format, "DICOM%s", name_compression(file));
    const bool hounsfield =
        file->rescale_type[0] ? strcmp(file->rescale_type, "HU") == 0 : strcmp(file->modality, "CT") == 0;
    g_strlcpy(volume->unit, hounsfield && file->samples == 1 ? "HU" : "", sizeof volume->unit);
    for (int end = 0; end < 2 && middle->plane.window_width > 0; end++)
        volume->window[end] = middle->plane.window_centre + (end - 0.5) * middle->plane.window_width;
    state->lowest_is_white = strcmp(file->photometric, "MONOCHROME1") == 0;
    volume->frame_seconds = fmax(file->frame_milliseconds / 1000, 0);
    if (stack->left_out > 0)
        volume_warn(volume, "only some positions are repeated, so %zu image%s left out", stack->left_out,
                    stack->left_out == 1 ? " was" : "s were");
    if (strstr(file->image_type, "MOSAIC"))
        volume_warn(volume, "each image is a mosaic of slices, which is not taken apart");
    if (strcmp(file->photometric, "PALETTE COLOR") == 0)
        volume_warn(volume, "its palette is not applied");
}

static bool read_chosen(const survey *job) {
    volume_reading *state = job->state;
    g_autoptr(GArray) stacks = dicom_make_stacks(job->files, job->count);
    if (stacks->len == 0)
        return check_faults(job, NULL) && REFUSE(state, "it holds no DICOM image");
    const int chosen = state->volume->chosen_series = MAX(state->options.series, 1);
    if ((guint)chosen > stacks->len)
        return REFUSE(state, "there is no series %d: it holds %u", chosen, stacks->len);
    const dicom_stack *stack = &g_array_index(stacks, dicom_stack, chosen - 1);
    if (stacks->len > 1)
        list_series(state->volume, stacks);
    if (!check_faults(job, stack_image(stack, 0)->file))
        return false;
    dicom_take_geometry(state->volume, stack);
    take_meaning(state, stack);
    return dicom_read_pixels(state, stack);
}

bool read_dicom(volume_reading *state) {
    // A DICOMDIR is an index, and stands for the folder that it is in.
    g_autofree char *name = g_path_get_basename(state->path), *parent = g_path_get_dirname(state->path);
    const char *folder = !state->bytes.path                                    ? state->path
                         : is_one_of(name, "DICOMDIR") && !state->bytes.remote ? parent
                                                                               : NULL;
    g_autoptr(GPtrArray) paths = folder ? path_list_folder(folder, is_regular, SIZE_MAX, state->error) : NULL;
    if (folder && !paths)
        return false;
    survey job = {state, paths, .count = paths ? paths->len : 1};
    job.files = g_new0(dicom_file, job.count + 1);
    if (!paths)
        dicom_parse(job.files, state->path, &state->bytes);
    const bool read = (!paths || reading_run(state, job.count, parse_file, &job)) && read_chosen(&job);
    for (size_t i = 0; i < job.count; i++) {
        if (paths && job.files[i].image_count > 0)
            g_ptr_array_add(state->volume->sources, path_make_absolute(paths->pdata[i]));
        dicom_file_clear(&job.files[i]);
    }
    g_free(job.files);
    return read;
}
