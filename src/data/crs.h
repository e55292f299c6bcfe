// Coordinate reference systems and their units.
#pragma once

#include "base/vector.h"
#include "data/proj_library.h"

typedef struct {
    char name[48];
    double metres; // 0 where the unit is unknown or an angle
} crs_unit;

// All zeros is an unknown system.
typedef struct {
    char *definition; // WKT; NULL where only the units are known, or nothing
    char name[256], code[64];
    bool degrees;
    crs_unit horizontal, vertical;
    char note[256];
} crs;

void crs_free(crs *system);

// Text that PROJ cannot read leaves the system unknown, with a note.
void crs_from_wkt(crs *out, const char *wkt);

// Fills in what an object of PROJ's says. The caller holds PROJ's lock.
void crs_describe(crs *out, const proj_library *proj, const PJ *object);

// Files claim degrees and hold metres, or hold degrees and claim nothing. The values decide.
void crs_check_values(crs *system, const box *claimed_bounds, const double real_point[3], double step);

// "m", "ft", "US ft" or "units".
const char *crs_unit_symbol(const crs_unit *unit);
