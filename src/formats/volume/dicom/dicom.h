// DICOM: files are parsed, their images are grouped into stacks, and one stack is decoded.
#pragma once

#include "formats/volume/reading.h"

enum { DICOM_TEXT_SIZE = 68 };

static const double DICOM_PARSING_SHARE = 0.2; // of the progress

// What may differ between the images of one file. What is absent is NAN.
typedef struct {
    double position[3], orientation[6], pixel_spacing[2], slice_spacing, thickness;
    double slope, intercept, window_centre, window_width, time_index;
} dicom_plane;

typedef struct {
    uint64_t position, size;
    bool begins_image;
} dicom_fragment;

// Of its text, only `description` is free, and nothing else that could tell of a patient is kept.
typedef struct {
    const char *path;
    char syntax[DICOM_TEXT_SIZE], series_uid[DICOM_TEXT_SIZE], instance_uid[DICOM_TEXT_SIZE];
    char modality[DICOM_TEXT_SIZE], photometric[DICOM_TEXT_SIZE], rescale_type[DICOM_TEXT_SIZE];
    char image_type[DICOM_TEXT_SIZE], description[DICOM_TEXT_SIZE];
    // NAN where absent, and checked once `image_count` is set.
    double rows, columns, samples, planar, bits_allocated, bits_stored, high_bit, is_signed, stated_images;
    double padding, series_number, acquisition, echo, instance, frame_milliseconds;
    dicom_plane shared;
    GArray *planes;  // of each image, in an enhanced file
    GArray *offsets; // doubles: of each image along the normal, in a dose file

    size_t image_count; // 0 in a file without pixels, such as a report
    bool big_endian, floats, in_words;
    encoding packing;
    uint64_t body;           // where the data set begins
    uint64_t pixels;         // from there, once unpacked
    GArray *fragments;       // of compressed pixels, or NULL
    GArray *first_fragments; // guints: of each image, and one more
    char *fault;             // the message, if the file is broken
} dicom_file;

// A file that is not DICOM has neither images nor a fault. `path` must outlive it.
void dicom_parse(dicom_file *file, const char *path, const byte_source *bytes);
void dicom_file_clear(dicom_file *file);

// As decoded; or as stored, where two pixels may share their colour.
size_t dicom_image_bytes(const dicom_file *file);
bool dicom_shares_colors(const dicom_file *file);

typedef struct {
    const dicom_file *file;
    size_t index; // in the file
    dicom_plane plane;
    double depth; // along the normal
} dicom_image;

// The images of one series that have one size and one orientation.
typedef struct {
    GArray *images; // by depth, and within one depth by time
    size_t depths, frames, left_out;
    bool placed; // they say where they are
} dicom_stack;

// The largest first. Free it with g_array_unref.
GArray *dicom_make_stacks(const dicom_file *files, size_t count);

static inline const dicom_image *stack_image(const dicom_stack *stack, size_t index) {
    return &g_array_index(stack->images, dicom_image, index);
}

// The distance between slices that a plane states, or 1.
double plane_slice_step(const dicom_plane *plane);

// The directions of a row and a column and their normal, in LPS. False if they are made up.
bool plane_axes(const dicom_plane *plane, double axes[3][3]);

void dicom_take_geometry(stp_volume *volume, const dicom_stack *stack);

// Reserves and fills the grid, and sets the slope, the intercept and the padding.
bool dicom_read_pixels(volume_reading *state, const dicom_stack *stack);
