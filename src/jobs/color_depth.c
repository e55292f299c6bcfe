#include "jobs/color_depth.h"

#include "base/endian.h"
#include "data/tally.h"

enum { MOST_PEEKS = 16 };

// The brightest value in the first points of some parts, or -1 for a file without colours.
static int peek_brightest(stp_source *source) {
    const field *colors[3];
    size_t parts[MOST_PEEKS], count = MIN(MOST_PEEKS, source->part_count), size = source->layout.record_bytes;
    for (size_t i = 0; i < count; i++)
        parts[i] = i * source->part_count / count;
    g_autofree uint8_t *records = g_malloc_n(count, size);
    if (count == 0 || !source->methods->peek || !find_color_fields(&source->layout, colors) ||
        !source->methods->peek(source, parts, count, records, NULL))
        return -1;
    int brightest = 0;
    for (size_t i = 0; i < count; i++)
        for (int channel = 0; channel < 3; channel++)
            brightest = MAX(brightest, load_u16(records + i * size +
                                                source->layout.columns[colors[channel]->column].offset));
    return brightest;
}

bool target_choose_color_depth(target *out, stp_source *const *inputs, size_t count, stp_error *error) {
    g_autofree int *peeked = g_new0(int, count);
    bool any_deep = false;
    for (size_t i = 0; count > 1 && i < count; i++)
        any_deep |= (peeked[i] = peek_brightest(inputs[i])) >= 1 << 12;
    for (size_t i = 0; any_deep && i < count; i++) {
        const field *colors[3];
        if (peeked[i] < 0 || peeked[i] > UINT8_MAX || !find_color_fields(&inputs[i]->layout, colors))
            continue;
        // Every point has to be looked at, or a value could overflow.
        stp_statistics *found = stp_source_statistics(inputs[i], NULL, NULL, error);
        if (!found)
            return false;
        double brightest = 0;
        for (int channel = 0; channel < 3; channel++)
            brightest = fmax(brightest, found->ranges[colors[channel] - inputs[i]->layout.fields][1]);
        stp_statistics_free(found);
        out->widened[i] = brightest > 0 && brightest <= UINT8_MAX;
        if (out->widened[i] && !strstr(out->note, "8-bit"))
            target_note(out, "8-bit colours, as in %.100s, are multiplied by 256 to match the 16-bit ones",
                        inputs[i]->name);
    }
    return true;
}
