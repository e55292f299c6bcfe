// What the samples of a cloud's blocks say about the whole: where it lies, how dense it is, and what its
// fields hold. It never changes; a new one is made as more is read. The last depends only on the files.
#pragma once

#include "data/density.h"
#include "scene/cloud.h"

typedef struct {
    block *points;
    const cloud_file *file;
    affine to_scene;
} survey_sample;

struct survey {
    atomic_int references;
    uint64_t stamp; // never reused in this process
    survey_sample *samples;
    size_t sample_count;
    GArray *unsampled; // the boxes and counts of the blocks that are read on demand

    box bounds;       // without stray points
    double origin[3]; // what the floats here are relative to
    density_tree density;
    float (*outline)[3]; // a few thousand points, strays aside, to fit a camera around
    size_t outline_count;
    bool colors_vary, intensity_varies;
};

// Keeps the cloud's present samples; call it with the scene's lock held. NULL when memory runs out.
survey *survey_collect(const cloud *points);

// The slow part, which needs no lock. False when memory runs out.
bool survey_complete(survey *overview);

// A survey of some of another's sample points: those with a 1 in `passes`. It has no density, and bounds and
// an outline only after survey_outline.
survey *survey_begin_subset(const survey *whole);
void survey_add_subset(survey *subset, const survey_sample *sample, const uint8_t *passes);
bool survey_outline(survey *overview);

survey *survey_keep(survey *overview);
void survey_release(survey *overview);

// The surface that a point near this position stands for, in scene units squared.
float survey_area(const survey *overview, const double position[3]);

// Widens `range` to hold a colour's values, except `tail` of them at each end. Heights are scene Z.
void survey_widen_range(const survey *overview, const char *color, double tail, double range[2]);
