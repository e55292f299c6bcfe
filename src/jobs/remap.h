// Moving points from one layout into another. `places` has, for each field of the first, its index in the
// second.
#pragma once

#include "data/schema.h"

bool remap_changes_nothing(const schema *from, const size_t *places, const schema *to);

// False if a value does not fit.
bool remap_coordinates(const field *to, const double *values, size_t count, int32_t *out);

// All but the coordinates. Fields that `from` lacks get their no-data value, or else zero.
void remap_fields(const schema *from, void *const *columns, const size_t *places, const schema *to,
                  void *const *out, size_t count);
