// What the Run page shows, with no widgets: the algorithms, the user's choices, the run and its report.
// Its changes are announced as CHANGED_RUN.
#pragma once

#include "window/run_task.h"
#include "window/source_watch.h"

typedef struct {
    viewer *model;
    GArray *algorithms; // of algorithm_entry
    unsigned edition;   // rises when they change, or another is chosen
    guint chosen;
    bool asked_for_list;
    unsigned compilations; // that are going on
    source_watch *watch;   // of the chosen plug-in's source, or NULL

    GHashTable *texts; // see runner_text
    bool only_shown_points;
    stp_layer_id reference;
    const char *reference_where; // interned, or NULL

    run_task *running;
    bool repeats_next;  // on the last input, in place of the last result
    bool last_replaced; // that result replaced its layer, and was not added
    run_request last;
    stp_layer_id last_result;
    char *unshown_result; // the last one, if it is no layer

    const char *verdict; // on the last run, interned; NULL before the first
    char *report;
    bool failed;
} runner;

runner *runner_create(viewer *model);
void runner_destroy(runner *self); // after the viewer's tasks

// Asks for the algorithms in the background, unless that has been done.
void runner_list(runner *self);

const algorithm_entry *runner_algorithm(const runner *self); // NULL while there are none
void runner_choose(runner *self, guint index);

// Both choose it once it is compiled. The second writes a working example first.
void runner_open_plugin(runner *self, const char *path);
void runner_new_plugin(runner *self, const char *path);

// What has been entered for a parameter of the chosen algorithm, or NULL. It outlasts a change of form.
const char *runner_text(const runner *self, const stp_parameter *parameter);
void runner_set_text(runner *self, const stp_parameter *parameter, const char *text);

// These two need a chosen algorithm. The first is as run_request_obstacle.
char *runner_obstacle(const runner *self);
void runner_start(runner *self);
void runner_cancel(runner *self);

// The file of the last result if that is no layer, or else of the selected layer if that is one; or NULL.
const char *runner_result(const runner *self);
