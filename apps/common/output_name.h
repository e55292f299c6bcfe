// The names of outputs, and the mistakes in them that are worth catching before the work starts.
#pragma once

#include "stippel/stippel.h"

// In any letter case.
bool has_extension(const char *path, const char *extension);

// "turn.png" becomes "turn-0007.png", with digits enough for `count`. Free it with g_free.
char *numbered_name(const char *path, int number, int count);

// Returns false.
bool fail_to_write(stp_error *error, const char *path, const char *cause);

bool check_folder_exists(const char *path, stp_error *error);

// Under any names.
bool is_same_file(const char *a, const char *b);
