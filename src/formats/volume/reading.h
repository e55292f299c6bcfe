// What the volume readers share.
#pragma once

#include "data/volume.h"
#include "formats/volume/byte_stream.h"

#include <pthread.h>

typedef struct {
    stp_context *context;
    const char *path;
    stp_volume_options options;
    byte_source bytes; // of `path`, unless that is a folder
    stp_volume *volume;
    const stp_progress *progress;
    stp_error *error;
    bool lowest_is_white;

    pthread_mutex_t lock; // for the progress and the error, while tasks run
    double fraction;
} volume_reading;

// Each reserves and fills the grid, and sets the geometry and the meaning of the values.
bool read_raw(volume_reading *state);
bool read_nifti(volume_reading *state);
bool read_nrrd(volume_reading *state);
bool read_metaimage(volume_reading *state);
bool read_dicom(volume_reading *state);

// `start` is the first VOLUME_SIGNATURE_BYTES of a file, padded with zeros.
bool begins_nifti(const char *start);
bool begins_nrrd(const char *start);
bool begins_metaimage(const char *start);
bool begins_dicom(const char *start);
bool begins_bare_dicom(const char *start); // without the preamble, which makes it a weak sign

bool names_raw_layout(const char *path);

// Sets the error, with the volume's name in front.
void reading_set_error(volume_reading *state, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define REFUSE(state, ...) (reading_set_error(state, __VA_ARGS__), false)

// Adds a share of the whole to the progress, from any thread. False if the user cancels.
bool reading_advance(volume_reading *state, double share, stp_error *error);

// Runs tasks on the workers until one fails. The error is that of the lowest index.
typedef bool reading_task(void *job, size_t index, int worker, stp_error *error);
bool reading_run(volume_reading *state, size_t count, reading_task *task, void *job);

// The path or URL of a file that the header names. Free it with g_free.
char *reading_companion(const volume_reading *state, const char *name);

// Without regard to case, or to a URL's query.
bool name_ends_with(const char *path, const char *ending);

// In lower case and without spaces. Free it with g_free.
char *plain_word(const char *text, size_t length);

// Whether the word is among "one|two|three", without regard to case and spaces. NULL is not.
bool is_one_of(const char *word, const char *choices);

// Turns a map to LPS, the frame of DICOM and ITK, into one to RAS.
void lps_to_ras(affine *map);

void swap_bytes(void *values, size_t count, size_t size);
