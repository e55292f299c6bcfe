// Writing LAS, LAZ and COPC files. They appear under their name only when they are complete.
#pragma once

#include "base/output_file.h"
#include "data/block.h"
#include "formats/las/template.h"

typedef enum { WRITE_LAS, WRITE_LAZ, WRITE_COPC } las_kind;

typedef struct {
    las_kind kind;
    const char *path;
    const las_template *file; // for the source's layout
    uint64_t memory_bytes;
    const stp_progress *progress;
} las_request;

// Writes all of the source's points, and counts them in `written`. LAS and LAZ keep their order.
bool las_write(stp_source *source, const las_request *request, uint64_t *written, stp_error *error);
bool copc_write(stp_source *source, const las_request *request, uint64_t *written, stp_error *error);

// What the header says of the points. All zeros is none.
typedef struct {
    uint64_t points, by_return[STP_RETURN_COUNT];
    integer_box bounds;
    double times[2];
} las_totals;

void las_totals_count(las_totals *totals, const schema *layout, void *const *columns, size_t count);
void las_totals_add(las_totals *totals, const las_totals *more);

// The container around the points, for both writers. One thread at a time may use it.
typedef struct {
    output_file output;
    const las_request *request;
    const schema *layout;
    uint8_t header[LAS_LONGEST_HEADER];
    laz_layout compression;
    GArray *chunks; // of laz_table_entry
    las_totals totals;
} las_container;

// Writes all that comes before the points, with `first_record` as the first VLR unless it is NULL. After
// either outcome, las_container_close must be called.
bool las_container_open(las_container *container, const las_request *request, const schema *layout,
                        const las_record *first_record, stp_error *error);

// The chunks of an encoded group, which start at the output's present size.
bool las_container_add_chunks(las_container *container, const laz_group *group, stp_error *error);

// Writes the chunk table, the EVLRs and the header. `first_record`, unless NULL, comes first among the EVLRs.
bool las_container_finish(las_container *container, const las_record *first_record, stp_error *error);
void las_container_close(las_container *container);
