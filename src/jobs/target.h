// The one layout, grid and coordinate system that all inputs of a conversion go into.
#pragma once

#include "data/transform.h"
#include "formats/las/writer.h"
#include "stippel/convert.h"

typedef struct {
    schema layout;
    unsigned point_format;
    bool same_extras;      // the first input's extra bytes are the output's, as they are
    size_t **field_places; // for each input and each of its fields, the index of the output's field
    bool *widened;         // for each input, whether its 8-bit colours become 16-bit
    size_t input_count;

    crs system;
    const stp_source *system_source; // the input whose own records describe it, or NULL
    const las_source *time_source;   // the input whose kind of GPS time the header names, or NULL
    box bounds;                      // likely, not certain
    char note[512];
} target;

// After either outcome, target_free must be called.
bool target_choose(target *out, stp_source *const *inputs, size_t count, las_kind kind,
                   const stp_convert_options *options, stp_error *error);
void target_free(target *chosen);

// Scale and offset, and the bounds. The layout and the system have been chosen.
bool target_choose_grid(target *out, stp_source *const *inputs, size_t count, double scale, stp_error *error);

void target_note(target *chosen, const char *format, ...) G_GNUC_PRINTF(2, 3);
