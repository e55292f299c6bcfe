// What is counted over all of a file's points for drawing them.
#pragma once

#include "data/source.h"

typedef struct {
    uint64_t class_points[STP_CLASS_COUNT];
    uint64_t colors_past[3]; // the points with a colour value of more than 0, 8 and 12 bits
} point_tally;

// Red, green and blue. False unless the layout has all three as 16 bits.
bool find_color_fields(const schema *layout, const field *out[3]);

// Adds a run's classes and colours, as far as it has their columns.
void tally_run(point_tally *tally, const schema *layout, const point_run *run);
void tally_colors(point_tally *tally, const schema *layout, const point_run *run);
void tally_add(point_tally *tally, const point_tally *more);

// The standard says 16 bits, but cameras' 8 and 12 are often stored as they are. 0 where all is black.
unsigned tally_color_bits(const point_tally *tally);
