// The command line of `stippel run`: steps with "--then" between them, and options for the whole anywhere.
#pragma once

#include "cli/batch.h"

typedef struct {
    const stp_algorithm *algorithm;
    char *texts[STP_MOST_PARAMETERS];
    gboolean switches[STP_MOST_PARAMETERS]; // turned from their usual state
    char *where, *crop, *reference_where;
    char **references;
} step_arguments;

typedef struct {
    settings chosen;
    GArray *steps;    // of step_arguments
    GPtrArray *files; // with a NULL after its end
    char *output;
    batch tiles;
    gboolean json;
} run_arguments;

// `arguments` start with the first algorithm. Returns an exit status. After either outcome, it has to be
// freed. With a plug-in among the steps, it returns in a child process: see crash_guard.h.
int run_arguments_parse(run_arguments *out, char **arguments);
void run_arguments_free(run_arguments *given);

// Without its references.
stp_step step_from_arguments(const step_arguments *given);

// The name of a parameter that one of run's own options has too, or NULL.
const char *parameter_named_as_option(const stp_algorithm *algorithm);

int list_algorithms(void);
