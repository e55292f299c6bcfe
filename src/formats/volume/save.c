// Writes a volume: a header that is made afresh, so that nothing about a patient is in it, and the voxels.
#include "base/output_file.h"
#include "base/path.h"
#include "formats/volume/reading.h"
#include "formats/volume/writing.h"

#include <isa-l/igzip_lib.h>
#include <string.h>

enum { BATCH_BYTES = 1 << 20, NOTE_SIZE = 512 };

typedef struct {
    output_file file;
    struct isal_zstream *gzip; // or NULL
    uint8_t packed[BATCH_BYTES / 4], tables[ISAL_DEF_LVL2_DEFAULT];
} sink;

static bool pour(sink *to, GString *batch, bool last, stp_error *error) {
    struct isal_zstream *gzip = to->gzip;
    if (!gzip)
        return output_append(&to->file, batch->str, batch->len, error);
    gzip->next_in = (uint8_t *)batch->str;
    gzip->avail_in = (uint32_t)batch->len;
    gzip->end_of_stream = last;
    while (last ? gzip->internal_state.state != ZSTATE_END : gzip->avail_in > 0) {
        gzip->next_out = to->packed;
        gzip->avail_out = sizeof to->packed;
        if (isal_deflate(gzip) != COMP_OK)
            return FAIL(error, STP_ERROR_IO, "%s: it could not be compressed", to->file.name);
        if (!output_append(&to->file, to->packed, sizeof to->packed - gzip->avail_out, error))
            return false;
    }
    return true;
}

static bool is_scaled(const stp_volume *volume) {
    return volume->slope != 1 || volume->intercept != 0;
}

// The narrowest that holds the real values.
static value_type real_type(const stp_volume *volume) {
    const value_type stored = volume->grid.type;
    if (!is_scaled(volume))
        return stored;
    const bool whole = stored < TYPE_F32 && volume->slope == rint(volume->slope) &&
                       volume->intercept == rint(volume->intercept);
    return whole && volume->value_min >= INT16_MIN && volume->value_max <= INT16_MAX ? TYPE_I16
           : value_size(stored) <= 2 || stored == TYPE_F32                           ? TYPE_F32
                                                                                     : TYPE_F64;
}

static void append_real_row(GString *batch, const stp_volume *volume, const uint8_t *row, double *values) {
    const value_type type = real_type(volume);
    const size_t count = (size_t)volume->grid.dims[0], start = batch->len, size = value_size(type);
    load_values(volume->grid.type, row, count, values);
    g_string_set_size(batch, start + count * size);
    for (size_t i = 0; i < count; i++)
        store_as(type, values[i] * volume->slope + volume->intercept, batch->str + start + i * size);
}

static bool write_all(sink *to, const stp_volume *volume, bool nrrd, const stp_progress *progress,
                      stp_error *error) {
    const voxel_grid *grid = &volume->grid;
    g_autoptr(GString) batch = nrrd ? nrrd_make_header(volume, real_type(volume)) : nifti_make_header(volume);
    g_autofree double *values = g_new(double, grid->dims[0]);
    const size_t height = (size_t)grid->dims[1], depth = (size_t)grid->dims[2],
                 rows = height * depth * (size_t)grid->frames;
    for (size_t i = 0; i < rows; i++) {
        const uint8_t *row =
            grid_row(grid, (int)(i / height / depth), (int)(i / height % depth), (int)(i % height));
        if (nrrd && is_scaled(volume))
            append_real_row(batch, volume, row, values);
        else
            g_string_append_len(batch, (const char *)row,
                                (gssize)((size_t)grid->dims[0] * grid->voxel_bytes));
        if (batch->len < BATCH_BYTES && i + 1 < rows)
            continue;
        if (!pour(to, batch, i + 1 == rows, error) ||
            !progress_report(progress, (double)(i + 1) / (double)rows, error))
            return false;
        g_string_truncate(batch, 0);
    }
    return true;
}

static bool write_file(const stp_volume *volume, const char *path, const stp_progress *progress,
                       stp_error *error) {
    g_autofree sink *to = g_new0(sink, 1);
    g_autofree struct isal_zstream *gzip =
        name_ends_with(path, ".gz") ? g_new0(struct isal_zstream, 1) : NULL;
    if ((to->gzip = gzip)) {
        isal_deflate_init(gzip);
        gzip->gzip_flag = IGZIP_GZIP;
        gzip->level = 2;
        gzip->level_buf = to->tables;
        gzip->level_buf_size = sizeof to->tables;
    }
    bool written = output_open(&to->file, path, error) &&
                   write_all(to, volume, name_ends_with(path, ".nrrd"), progress, error) &&
                   output_commit(&to->file, error);
    output_close(&to->file);
    return written;
}

static void describe_changes(const stp_volume *volume, const stp_volume *even, const char *path, char *note) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (even != volume)
        g_string_append_printf(
            text, "; the format has one spacing for all slices, so %d uneven ones were resampled to %d",
            volume->grid.dims[2], even->grid.dims[2]);
    if (name_ends_with(path, ".nrrd") && is_scaled(volume))
        g_string_append_printf(text, "; NRRD has no scale, so the real values are stored, as %s",
                               value_type_name(real_type(volume)));
    g_strlcpy(note, text->len > 0 ? text->str + 2 : "", NOTE_SIZE);
}

bool stp_names_volume_output(const char *path) {
    return name_ends_with(path, ".nii") || name_ends_with(path, ".nii.gz") || name_ends_with(path, ".nrrd");
}

bool stp_volume_save(stp_context *context, const stp_volume *volume, const char *path,
                     const stp_progress *progress, char note[512], stp_error *error) {
    note[0] = '\0';
    if (!stp_names_volume_output(path))
        return FAIL(error, STP_ERROR_ARGUMENT, "%s: a volume is written as .nii, .nii.gz or .nrrd", path);
    for (size_t i = 0; i < volume->sources->len; i++)
        if (!path_check_output(path, (char *[]){volume->sources->pdata[i], NULL}, error))
            return false;
    stp_volume *even = volume_even(volume, context, error);
    bool saved = even && write_file(even, path, progress, error);
    if (saved)
        describe_changes(volume, even, path, note);
    stp_volume_close(even);
    return saved;
}
