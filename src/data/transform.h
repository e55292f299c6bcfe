// From one coordinate system to another, heights included.
#pragma once

#include "data/crs.h"

// Used by one thread at a time.
typedef struct transform transform;

// Whether more than a change of units lies between them. Systems that are unknown count as the same.
bool transform_is_needed(const crs *from, const crs *to);

// Heights change datum only if both systems name one. If that needs a grid that is not installed, this
// fails, in a message that begins with `name`.
transform *transform_create(const crs *from, const crs *to, const char *name, stp_error *error);
void transform_destroy(transform *change);

// Why a change that was made from these systems is less exact around a position than it could be, or NULL.
// Free it with g_free.
char *transform_caveat(const transform *change, const crs *from, const crs *to, const double place[3]);

// In place. False if any point lies where the change is not defined.
bool transform_points(transform *change, double *x, double *y, double *z, size_t count);

// The factor from one system's unit to the other's on that axis; 1 where either is unknown.
double crs_unit_ratio(const crs *from, const crs *to, int axis);
