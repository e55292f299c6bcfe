// Says which plug-in crashed, and what became of the output.
#pragma once

#include "cli/run_arguments.h"

// If a step is a plug-in's, only a child process returns, while this one waits and then exits as that does.
// A signal handler alone could not do it: it has no stack to run on after an overflow. Call it before there
// are threads.
void crash_guard_start(const run_arguments *given);
