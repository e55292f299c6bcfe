// Heavy libraries are loaded when a job first needs them, so that start-up stays instant.
#pragma once

#include "base/error.h"

// For a list of functions written as `#define LIST(X) X(first) X(second)`, these make the members of a
// struct of pointers, and the names in the same order.
#define SHARED_FUNCTION_MEMBER(name) __typeof__(name) *(name);
#define SHARED_FUNCTION_NAME(name) #name,

// Fills `functions`, a struct of one pointer for each of `names`, which ends with NULL.
bool shared_library_load(const char *soname, const char *const *names, void *functions, stp_error *error);
