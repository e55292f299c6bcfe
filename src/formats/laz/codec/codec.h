// The LAZ codec, written once for both directions and any number of lanes: the including file defines
// ENCODING and WIDE as 0 or 1. To "code" values is to write those that are passed, or to ignore them and
// read some. Either way they are returned.
#pragma once

#include "formats/laz/codec/layered.h"
#include "formats/laz/codec/pointwise.h"

static bool begin_group(laz_group *group, arena *scratch) {
    return group->layout->compressor == LAZ_LAYERED ? layered_begin(group, scratch)
                                                    : pointwise_begin(group, scratch);
}

static void code_group(laz_group *group, unsigned live, uint32_t from, uint32_t count) {
    if (group->layout->compressor == LAZ_LAYERED)
        layered_code(group, live, from, count);
    else
        pointwise_code(group, live, from, count);
}

static void code_table(laz_group *group, laz_table_entry *entries, size_t count) {
    struct {
        time_model idle;
        integer_models lengths;
    } memory;
    idle_model_reset(&memory.idle);
    integer_models_reset(&memory.lengths, 32, 2);
    range_coder coder = {.memory = (uint8_t *)&memory};
    coder_load(&coder, group, 0, 1);
    words models = all(sizeof memory.idle), points = {0}, bytes = {0};
    for (laz_table_entry *entry = entries; entry < entries + count && !any(coder.faulty); entry++) {
        if (group->layout->chunk_points == 0)
            points = code_integers(&coder, 32, models, all(0), points, all(entry->points), coder.live).values;
        bytes = code_integers(&coder, 32, models, all(1), bytes, all(entry->bytes), coder.live).values;
        coder_check(&coder);
        if (!ENCODING)
            *entry = (laz_table_entry){.points = points[0], .bytes = bytes[0]};
    }
    coder_store(&coder, group, 0);
}
