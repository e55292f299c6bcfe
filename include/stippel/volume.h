// One volume, such as a CT or MRI scan. It is read whole and keeps its bit depth. Positions are in RAS
// millimetres: X to the patient's right, Y to the front and Z to the head. Nothing about a patient is read.
#pragma once

#include "stippel/option.h"

// Never changes, so any thread may use it.
typedef struct stp_volume stp_volume;

// NULL or 0 leaves a choice to the file.
typedef struct {
    const char *raw;   // the layout of a file without a header: "XxYxZ:TYPE", such as "512x512x360:u16be"
    double spacing[3]; // between voxels, in place of the file's
    int series;        // of several in a DICOM folder, from 1; by default the largest
} stp_volume_options;

// NIfTI, NRRD, MetaImage, raw, or a DICOM file or folder. `options` may be NULL.
stp_volume *stp_volume_open(stp_context *context, const char *path, const stp_volume_options *options,
                            const stp_progress *progress, stp_error *error);
void stp_volume_close(stp_volume *volume);

// Whether it is a raw file whose name does not give its layout.
bool stp_volume_needs_layout(const char *path);

// The sample types that a raw layout may name, such as "u8", without "be". Ends with NULL.
const char *const *stp_raw_types(void);

// Whether the text is a layout as `raw` takes it.
bool stp_raw_layout_is_valid(const char *text);

typedef struct {
    char modality[20];               // such as "CT"
    char description[STP_NAME_SIZE]; // free text, which is for choosing and must not be stored or printed
    uint64_t dims[3], frames;
} stp_series;

enum { STP_HISTOGRAM_BINS = 1024 };

// Strings live as long as the volume, are UTF-8 without control characters, and are never NULL.
typedef struct {
    const char *name;
    const char *format; // such as "NIfTI-1, gzip"
    const char *type;   // as stored: "u8", "i16", "f32", "rgb" and so on
    const char *unit;   // of the values, such as "HU"; or ""
    uint64_t dims[3], frames;
    double spacing[3];     // the mean, where slices are uneven
    double min[3], max[3]; // of the voxels' centres
    bool anatomical;       // the file says which way the patient lies
    bool uneven;
    double value_min, value_max, value_mean; // in real units, of the first frame's channels, without NAN
    const uint64_t *histogram;               // of a sample of all frames, in STP_HISTOGRAM_BINS
    double histogram_range[2];
    const stp_series *series; // of a DICOM folder that holds several, the largest first
    size_t series_count;
    int chosen_series;   // from 1
    const char *warning; // what was assumed or left out, without the file's name; or ""
} stp_volume_info;

stp_volume_info stp_volume_describe(const stp_volume *volume);

// Whether the name ends in ".nii", ".nii.gz" or ".nrrd", which are the formats that can be written.
bool stp_names_volume_output(const char *path);

// An existing file is replaced only by a complete one, and never if the volume was read from it. `note` says
// what could not be kept exactly, or is "".
bool stp_volume_save(stp_context *context, const stp_volume *volume, const char *path,
                     const stp_progress *progress, char note[512], stp_error *error);
