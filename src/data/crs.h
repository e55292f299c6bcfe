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
    char *plane_wkt;  // its horizontal part alone; NULL also for a local system that is tied to no place
    char *height_wkt; // its vertical part, where it has one of its own
    char height_datum[128];       // "" where heights are not tied to one
    double defined_height_metres; // the definition's unit of height, which `vertical` may overrule
    char name[256], code[64];
    bool degrees;
    crs_unit horizontal, vertical;
    char note[256];
} crs;

void crs_free(crs *system);
void crs_copy(crs *to, const crs *from);

// To the letter. Systems that differ so may still need no transform.
bool crs_same(const crs *a, const crs *b);

// Such as "EPSG:28992+5709", WKT, a PROJ string or the name of a file that holds one. On failure `out` is
// unchanged.
bool crs_from_user(crs *out, const char *text, stp_error *error);

// "m", "ft", "us-ft" and their long names.
bool crs_unit_from_user(crs_unit *out, const char *text, stp_error *error);

// Heights that name no unit have the horizontal one, or metres beside degrees. 0 where it is unknown.
double crs_height_metres(const crs *system);

// The horizontal part of one system with the heights of another, if that says anything of them.
void crs_join(crs *out, const crs *plane, const crs *heights);

// Ties a system's heights to another's datum, in the unit that they have.
void crs_adopt_datum(crs *system, const crs *other);

// WKT as LAS 1.4 has it, with the real unit of height. NULL if the system is unknown. Free it with g_free.
char *crs_to_wkt(const crs *system);

// Text that PROJ cannot read leaves the system unknown, with a note.
void crs_from_wkt(crs *out, const char *wkt);

// The EPSG code of a system's `plane_wkt` or `height_wkt`, which may be NULL. 0 if it has none.
unsigned crs_epsg_code(const char *wkt);

// Fills in what an object of PROJ's says. The caller holds PROJ's lock.
void crs_describe(crs *out, const proj_library *proj, const PJ *object);

// Files claim degrees and hold metres, or hold degrees and claim nothing. The values decide.
void crs_check_values(crs *system, const box *values, double step);

// "m", "ft", "US ft" or "units".
const char *crs_unit_symbol(const crs_unit *unit);
