// Telling web addresses from paths, and keeping their secrets out of sight.
#pragma once

#include <stdbool.h>

bool is_web_address(const char *path);

// Without user, password, query and fragment; NULL if it is no URL. Free it with g_free.
char *address_without_secrets(const char *url);

// The last part of a path or a web address, fit to be shown. Free it with g_free.
char *short_name_of(const char *path);
