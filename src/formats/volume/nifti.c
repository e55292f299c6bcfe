// Reads NIfTI-1, NIfTI-2 and Analyze 7.5, as one file or as a header and an image.
#include "base/http.h"
#include "formats/volume/nifti_header.h"
#include "formats/volume/stored_voxels.h"

#include <string.h>

bool begins_nifti(const char *start) {
    nifti_header header;
    return nifti_decode_header((const uint8_t *)start, &header) && header.version > 0;
}

// The other file of a pair, whose name ends in `wanted` where this one's ends in `own`. Either may be
// gzipped.
static char *other_of_pair(const volume_reading *state, const char *own, const char *wanted) {
    g_autofree char *base = g_path_get_basename(state->bytes.name),
                    *name = http_is_url(state->path) ? g_uri_unescape_string(base, NULL) : g_strdup(base);
    if (!name)
        return NULL;
    const bool packed = name_ends_with(name, ".gz");
    name[strlen(name) - (packed ? strlen(".gz") : 0)] = '\0';
    if (!name_ends_with(name, own))
        return NULL;
    char *ending = name + strlen(name) - strlen(own);
    for (size_t i = 0; own[i]; i++)
        ending[i] = g_ascii_isupper(ending[i]) ? g_ascii_toupper(wanted[i]) : wanted[i];
    g_autofree char *packed_name = g_strconcat(name, ".gz", NULL),
                    *alike = reading_companion(state, packed ? packed_name : name),
                    *unlike = reading_companion(state, packed ? name : packed_name);
    return g_strdup(
        !g_file_test(alike, G_FILE_TEST_EXISTS) && g_file_test(unlike, G_FILE_TEST_EXISTS) ? unlike : alike);
}

static bool read_header(volume_reading *state, const byte_source *bytes, nifti_header *header) {
    uint8_t start[NIFTI_2_BYTES + 1] = {0};
    size_t got = 0;
    g_autoptr(byte_stream) stream = stream_open(bytes, 0, stream_guess_encoding(bytes));
    if (!stream_read_some(stream, start, NIFTI_2_BYTES, &got, state->error))
        return false;
    if (!nifti_decode_header(start, header))
        return REFUSE(state, "it has no NIfTI or Analyze header");
    return got >= (header->version == 2 ? NIFTI_2_BYTES : NIFTI_1_BYTES) ||
           REFUSE(state, "the file is cut short within its header");
}

static bool read_header_beside(volume_reading *state, const char *path, nifti_header *header) {
    byte_source bytes;
    stp_error failure;
    bool read = (byte_source_open(&bytes, path, &failure) ||
                 REFUSE(state, "its header cannot be read (%s); without one, give --raw XxYxZ:TYPE",
                        failure.message)) &&
                read_header(state, &bytes, header);
    if (read && !bytes.remote)
        g_ptr_array_add(state->volume->sources, g_strdup(bytes.path));
    byte_source_close(&bytes);
    return read;
}

static bool take_layout(volume_reading *state, const nifti_header *header, stored_voxels *stored) {
    if (header->dim[0] < 1 || header->dim[0] > 7)
        return REFUSE(state, "its header gives %.0f dimensions, and NIfTI has 1 to 7", header->dim[0]);
    double frames = 1;
    for (int axis = 0; axis < 7; axis++) {
        double size = axis < header->dim[0] ? header->dim[axis + 1] : 1;
        if (size < 0)
            return REFUSE(state, "its header gives a size of %.0f voxels", size);
        if (axis < 3)
            stored->dims[axis] = (uint64_t)size;
        else
            frames *= fmax(size, 1); // Analyze writers leave unused sizes at 0
    }
    stored->frames = (uint64_t)fmin(frames, 0x1p62);
    stored->components = header->datatype == NIFTI_RGB ? 3 : header->datatype == NIFTI_RGBA ? 4 : 1;
    stored->colors = stored->components > 1;
    stored->big_endian = header->big_endian;
    while (!stored->colors && nifti_datatype(stored->type) != header->datatype)
        if (++stored->type == TYPE_COUNT)
            return REFUSE(state, "its data type, %.0f, is not read: only integers, floats and colours are",
                          header->datatype);
    if (!(header->vox_offset >= 0 && header->vox_offset < 0x1p62))
        return REFUSE(state, "its header puts the voxels at byte %g", header->vox_offset);
    const double after_header = (header->version == 2 ? NIFTI_2_BYTES : NIFTI_1_BYTES) + NIFTI_EXTENDER_BYTES;
    stored->skipped_bytes = (int64_t)fmax(header->vox_offset, header->paired ? 0 : after_header);
    return true;
}

static affine quaternion_map(const nifti_header *header) {
    double length = vector_length(header->quatern), scale = 1 - length * length < 1e-7 ? 1 / length : 1,
           a = scale == 1 ? sqrt(fmax(1 - length * length, 0)) : 0, b = header->quatern[0] * scale,
           c = header->quatern[1] * scale, d = header->quatern[2] * scale;
    const double *offset = header->qoffset;
    return (affine){{{a * a + b * b - c * c - d * d, 2 * (b * c - a * d), 2 * (b * d + a * c), offset[0]},
                     {2 * (b * c + a * d), a * a + c * c - b * b - d * d, 2 * (c * d - a * b), offset[1]},
                     {2 * (b * d - a * c), 2 * (c * d + a * b), a * a + d * d - b * b - c * c, offset[2]}}};
}

static void take_geometry(stp_volume *volume, const nifti_header *header) {
    affine steps = {0}, *map = &volume->to_world;
    for (int axis = 0; axis < 3; axis++)
        steps.rows[axis][axis] = isnormal(header->pixdim[axis + 1]) ? fabs(header->pixdim[axis + 1]) : 1;
    memcpy(map->rows, header->srow, sizeof map->rows);
    double cofactors[3][3];
    const bool has_sform = header->sform_code > 0 && isnormal(affine_cofactors(map, cofactors));
    if (header->sform_code > 0 && !has_sform)
        volume_warn(volume, "its sform is flat or not a number, and was passed over");
    if (!has_sform && header->qform_code > 0) {
        affine rotation = quaternion_map(header);
        steps.rows[2][2] *= header->pixdim[0] < 0 ? -1 : 1;
        *map = affine_join(&rotation, &steps);
    } else if (!has_sform) {
        steps.rows[0][0] *= header->version == 0 ? -1 : 1; // Analyze stores from right to left
        *map = steps;
    }
    volume->anatomical = (has_sform || header->qform_code > 0) && !header->unoriented;
    const int unit = (int)header->xyzt_units & 7;
    volume->has_millimetres = volume->anatomical || (unit >= NIFTI_METRES && unit <= NIFTI_MICRONS);
    for (int i = 0; i < 12; i++)
        map->rows[i / 4][i % 4] *= unit == NIFTI_METRES ? 1e3 : unit == NIFTI_MICRONS ? 1e-3 : 1;
}

static void take_meaning(stp_volume *volume, const nifti_header *header, bool colors) {
    if (!colors && isnormal(header->scl_slope)) {
        volume->slope = header->scl_slope;
        volume->intercept = isfinite(header->scl_inter) ? header->scl_inter : 0;
    }
    if (header->cal_max > header->cal_min && isfinite(header->cal_max - header->cal_min)) {
        volume->window[0] = header->cal_min;
        volume->window[1] = header->cal_max;
    }
    volume->labels =
        header->intent_code == NIFTI_INTENT_LABEL || header->intent_code == NIFTI_INTENT_NEURONAME;
    const int time_unit = (int)header->xyzt_units >> 3 & 7; // seconds, milliseconds, microseconds
    if (header->dim[0] >= 4 && time_unit >= 1 && time_unit <= 3 && isnormal(header->pixdim[4]))
        volume->frame_seconds = fabs(header->pixdim[4]) / pow(1e3, time_unit - 1);
    g_strlcpy(volume->unit, header->hounsfield ? "HU" : "", sizeof volume->unit);
    g_strlcpy(volume->format, (const char *[]){"Analyze 7.5", "NIfTI-1", "NIfTI-2"}[header->version],
              sizeof volume->format);
}

bool read_nifti(volume_reading *state) {
    nifti_header header;
    stored_voxels stored = {.packing = stream_guess_encoding(&state->bytes)};
    g_autofree char *header_path = other_of_pair(state, ".img", ".hdr");
    if (!(header_path ? read_header_beside(state, header_path, &header)
                      : read_header(state, &state->bytes, &header)) ||
        !take_layout(state, &header, &stored))
        return false;
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    if (header.paired && !header_path) {
        char *image_path = other_of_pair(state, ".hdr", ".img");
        if (!image_path)
            return REFUSE(state, "its header is that of a pair of files, but its name does not end in .hdr");
        g_ptr_array_add(stored.files = files, image_path);
    }
    if (header.paired) // voxels may begin with any bytes
        stored.packing = name_ends_with(stored.files ? files->pdata[0] : state->path, ".gz") ? ENCODING_GZIP
                                                                                             : ENCODING_NONE;
    take_geometry(state->volume, &header);
    take_meaning(state->volume, &header, stored.colors);
    return read_stored_voxels(state, &stored);
}
