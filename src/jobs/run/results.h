// What a step has written for one file, in the order of its rows, and the source that has those changes.
#pragma once

#include "jobs/run/dataset.h"

// A result holds the point's place in its run as 16 bits, a byte for whether it is dropped, and then the
// fields.
enum { RESULT_DROP = sizeof(uint16_t), RESULT_FIELDS = RESULT_DROP + 1 };

typedef struct {
    const stp_field_use *uses;
    row_field fields[STP_MOST_FIELDS];
    size_t field_count, bytes;
    bool drops;
} result_layout;

typedef struct {
    spill *runs; // NULL while there are none
    size_t run_count;
} file_results;

// False if a field's type is unknown, or it cannot be written.
bool result_layout_init(result_layout *layout, workshop *shop, const stp_algorithm *algorithm,
                        stp_source *const *sources, size_t count);

static inline bool layout_has_results(const result_layout *layout) {
    return layout->field_count > 0 || layout->drops;
}

bool results_create(file_results *results, workshop *shop, const result_layout *layout,
                    const indexed_file *file);
void results_free(file_results *results, workshop *shop);

// Between a cell's results and a tile's columns.
bool results_load(const file_results *results, workshop *shop, const result_layout *layout,
                  const indexed_cell *cell, stp_tile *tile, uint8_t *buffer);
bool results_store(const file_results *results, workshop *shop, const result_layout *layout,
                   const indexed_file *file, const indexed_cell *cell, const stp_tile *tile, uint8_t *buffer);

// The type that a field is declared with, or TYPE_COUNT.
value_type declared_type(const stp_field_use *use);
