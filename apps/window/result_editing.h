// Bringing a result into the scene, as one step that can be undone.
#pragma once

#include "window/viewer.h"

// These show a result, which is a layer that is set aside, and colour the view by `field` unless that is
// NULL. The first places it as its `source` is placed. With the second it takes the name, place and style of
// `old`; if that is an earlier `attempt` and nothing has been done since, the two are one step.
void edit_add_result(viewer *model, stp_layer_id id, stp_layer_id source, const char *name,
                     const char *field);
void edit_replace_by_result(viewer *model, stp_layer_id old, stp_layer_id id, const char *field,
                            bool attempt);
