// The header that a plug-in includes. It adds algorithms, as in algorithm.h, and readers of point files, and
// ends with STP_PLUGIN. It links to nothing.
#pragma once

#include "stippel/algorithm.h"

typedef struct stp_reading stp_reading;

// The functions below it are easier to call.
typedef struct {
    bool (*add)(stp_reading *reading, double x, double y, double z, const double *fields);
    void (*progress)(stp_reading *reading, double fraction);
    bool (*fail)(const stp_reading *reading, const char *format, ...) __attribute__((format(printf, 2, 3)));
} stp_reading_host;

// One file being read. The reader may change all but the first two, until it adds a point.
struct stp_reading {
    const stp_reading_host *host;
    const char *path;
    // The list ends with a NULL name, and `use` does not count. LAS's names, such as "intensity", "class" or
    // "red", mean those fields.
    const stp_field_use *fields;
    const char *crs; // such as "EPSG:28992", or WKT; NULL if it is unknown
    double step[3];  // positions are rounded to this, 0.001 at first, and may lie 2e9 steps from the first
};

typedef struct {
    const char *name;
    const char *extensions;             // such as ".xyz|.pts", in any case
    const stp_field_use *fields;        // what a reading starts with; may be NULL
    bool (*read)(stp_reading *reading); // false after stp_fail
} stp_reader;

// In the file's own units, with a value for each field. The host writes the points away in pieces, so a file
// may be larger than memory. After false, the reader should give up.
static inline bool stp_add_point(stp_reading *reading, double x, double y, double z, const double *fields) {
    return reading->host->add(reading, x, y, z, fields);
}

// From 0 to 1. It is cheap enough to call for every point.
static inline void stp_reading_progress(stp_reading *reading, double fraction) {
    reading->host->progress(reading, fraction);
}

enum { STP_MOST_EXPORTS = 32 };

typedef struct {
    uint32_t abi; // first in every version
    uint32_t algorithm_bytes, reader_bytes;
    const stp_algorithm *algorithms[STP_MOST_EXPORTS];
    const stp_reader *readers[STP_MOST_EXPORTS];
} stp_exports;

// Once in a plug-in: STP_PLUGIN(.algorithms = {&FIRST, &SECOND}, .readers = {&THIRD});
#define STP_PLUGIN(...)                                                                                      \
    __attribute__((visibility("default"))) const stp_exports stippel_plugin = {                              \
        STP_PLUGIN_ABI, sizeof(stp_algorithm), sizeof(stp_reader), __VA_ARGS__}
