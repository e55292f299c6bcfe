// The names of outputs, and the mistakes in them that are worth catching before the work starts.
#pragma once

#include "stippel/stippel.h"

// In any letter case.
bool has_extension(const char *path, const char *extension);

// "turn.png" becomes "turn-0007.png", with digits enough for `count`. Free it with g_free.
char *numbered_name(const char *path, int number, int count);

bool check_folder_exists(const char *path, stp_error *error);

// By identity, so that links and other spellings count, and so do the files in an input folder.
bool check_not_an_input(const char *path, char *const *inputs, stp_error *error);
