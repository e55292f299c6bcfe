// Which points a style shows: its hidden classes and its filter expression together.
#pragma once

#include "data/filter.h"
#include "scene/scene.h"

// All zeros is one that has not been settled yet.
typedef struct {
    uint64_t hidden_classes[4];
    char text[STP_FILTER_SIZE];
    filter where;
    bool hides_classes;
    uint64_t stamp;     // never reused in this process
    uint64_t surveys;   // stands for those that the share came from
    float share;        // of the points that pass, judged from the samples
    GPtrArray *passing; // of survey, for the sample points that pass; NULL if all do, or too few to go by
    _Atomic uint64_t passed_classes[4]; // of the points marked so far that pass the expression
} point_filter;

// Call these with the scene's lock held. They fail on a field that no layer has.
bool point_filter_check(const filter *where, const stp_scene *scene, stp_error *error);
bool point_filter_update(point_filter *shown, const stp_scene *scene, const stp_style *style,
                         stp_error *error);

void point_filter_free(point_filter *shown);

static inline bool point_filter_applies(const point_filter *shown, const cloud_file *file) {
    return shown->where.count > 0 || (shown->hides_classes && file->classes);
}

// Brings the block's `shown` up to date.
void point_filter_mark(point_filter *shown, const cloud_file *file, block *points);
