// One run as the user has asked for it: whether it can be done, and the child's arguments for it.
#pragma once

#include "window/algorithm_entry.h"
#include "window/viewer.h"

typedef struct {
    algorithm_entry algorithm;
    const char *texts[STP_MOST_PARAMETERS]; // interned; NULL for the usual one
    stp_layer_info input, reference;        // the second has the id 0 if there is none
    stp_volume_options reading;             // of an input that is a volume
    const char *where, *reference_where;    // interned; NULL for all points
} run_request;

// A filter for the points that the view shows, interned; NULL if that is all of them.
const char *shown_points_filter(const viewer *model);

bool can_be_reference(const algorithm_entry *algorithm, const stp_layer_info *layer);

// Why it cannot run, or NULL. Free it with g_free.
char *run_request_obstacle(const run_request *self, const viewer *model);

// `input` is the file of the request's input. This opens files, so it is not for the main thread.
char **run_request_arguments(const run_request *self, const viewer *model, const char *input,
                             const char *output);
