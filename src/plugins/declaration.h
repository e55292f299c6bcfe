// Checks of what a plug-in says of itself, so that later code can rely on it.
#pragma once

#include "stippel/plugin_loading.h"

bool declaration_check(const stp_plugin *plugin, stp_error *error);
bool declaration_check_fields(const char *owner, const stp_field_use *fields, stp_error *error);
