// One file of points: what it says of itself, and what is really in it.
#pragma once

#include "stippel/base.h"

// May be used from several threads at once.
typedef struct stp_source stp_source;

// `path` may be an http or https URL. Reads the header and the index, not the points. A damaged file opens if
// any of it is whole; finding out how much can take as long as reading it, hence `progress`.
stp_source *stp_source_open(stp_context *context, const char *path, const stp_progress *progress,
                            stp_error *error);

// Generated points: "town".
stp_source *stp_source_open_demo(stp_context *context, const char *name, stp_error *error);

void stp_source_close(stp_source *source);

typedef enum {
    STP_FILE_POINTS,
    STP_FILE_MESH,
    STP_FILE_VOLUME,
    STP_FILE_GEOJSON,
    STP_FILE_SCENE
} stp_file_kind;

// By a file's first bytes where they tell, and else by its name; a URL only by its name. What is none of the
// others counts as points, and opening it says what is wrong.
stp_file_kind stp_identify(const char *path);

// The files that `path` stands for: itself, or the point files in that folder and below it, sorted by name,
// or its meshes if it has none. A DICOM folder is one volume, and stands for itself. The list ends with NULL.
char **stp_list_files(const char *path, stp_error *error);
void stp_free_list(char **list);

// Strings live as long as the source, are UTF-8 without control characters, and are never NULL.
typedef struct {
    const char *name;
    const char *format; // such as "LAZ 1.4, point format 8"
    const char *software;
    uint64_t points; // that can be read, as far as is known without reading them
    uint64_t chunks;
    double min[3], max[3]; // as the header claims; stp_source_statistics has the truth
    double scale[3], offset[3];
    size_t field_count; // the first three are x, y and z
    size_t metadata_count;
    size_t record_bytes;
} stp_source_info;

stp_source_info stp_source_describe(const stp_source *source);

typedef struct {
    const char *name;
    const char *type; // as stored: "u8", "i32", "f64" and so on
    const char *description;
} stp_field_info;

stp_field_info stp_source_field(const stp_source *source, size_t index);

// A record of metadata: in LAS, a VLR or an EVLR.
typedef struct {
    const char *owner, *description;
    unsigned id;
    bool extended;
    uint64_t bytes;
} stp_metadata_info;

stp_metadata_info stp_source_metadata(const stp_source *source, size_t index);

typedef struct {
    const char *name;            // "" where the file has none
    const char *code;            // such as "EPSG:2154", or ""
    const char *horizontal_unit; // such as "metre" or "degree"; "" where unknown
    const char *vertical_unit;
    const char *note; // what was assumed or ignored, and why; or ""
} stp_crs_info;

stp_crs_info stp_source_crs(stp_source *source);

// Says what files are in: `crs` is a code such as "EPSG:2154", WKT or a PROJ string, and `height_unit` is
// "m", "ft" or "us-ft"; either may be NULL. Each applies to every file that states none. If all of `paths`
// (files, folders or URLs, ending with NULL) state their own, it replaces theirs. Call it before opening
// anything.
bool stp_context_assign(stp_context *context, const char *crs, const char *height_unit, char *const *paths,
                        stp_error *error);

// Whether damage has been found so far. If so, `out` names the file, the cause and how much is left out.
bool stp_source_damage(stp_source *source, stp_error *out);

// The ASPRS name of a class, "Reserved" or "User-defined".
const char *stp_class_name(unsigned code);

enum { STP_CLASS_COUNT = 256, STP_RETURN_COUNT = 16 };

typedef struct {
    uint64_t points;
    uint64_t class_points[STP_CLASS_COUNT];
    uint64_t return_points[STP_RETURN_COUNT];
    // Lowest and highest value of each field, scaled. Both are NAN where no point has a value.
    double ranges[][2];
} stp_statistics;

// Decodes every field of every point, on all threads, leaving out damaged chunks. With a filter
// expression in `where`, only the points that pass it count.
stp_statistics *stp_source_statistics(stp_source *source, const char *where, const stp_progress *progress,
                                      stp_error *error);
void stp_statistics_free(stp_statistics *statistics);

// Hands over all undamaged points in file order, as uncompressed LAS records of `record_bytes` each.
// `receive` is called from any thread, one call at a time, and returns false to stop.
typedef bool stp_record_receiver(void *user, const uint8_t *records, size_t count);
bool stp_source_read_records(stp_source *source, stp_record_receiver *receive, void *user, stp_error *error);
