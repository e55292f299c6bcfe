// The first layer of POINT14: X, Y, channel, returns, and which of time, angle and source changed.
#pragma once

#include "formats/laz/codec/layer.h"
#include "formats/laz/codec/position.h"

// Where the fields lie in a record.
enum {
    POINT14_Z = 8,
    POINT14_INTENSITY = 12,
    POINT14_RETURNS = 14,
    POINT14_FLAGS = 15,
    POINT14_CLASS = 16,
    POINT14_USER = 17,
    POINT14_ANGLE = 18,
    POINT14_SOURCE = 20,
    POINT14_TIME = 22,
    POINT14_BYTES = 30,
    CHANNEL_SHIFT = 4, // in the flags
};

enum { RETURN_SAME, RETURN_NEXT, RETURN_PREVIOUS, RETURN_OTHER, CHANGED_COUNT = 4, CHANGED_CHANNEL = 64 };

// `previous` is a record, of which only an encoder keeps angle, source and time up to date.
typedef struct {
    slot_head head;
    uint32_t last; // the previous point's returns, and above them whether its time had changed
    byte_model masks[8];
    small_model hop, return_skip, return_counts[16], return_numbers[16];
    axis_state plane[2];
} xy_slot;

static void xy_reset(slot_head *slot) {
    xy_slot *own = (xy_slot *)slot;
    own->last = slot->previous[POINT14_RETURNS];
    for (int i = 0; i < 8; i++)
        model_reset(&own->masks[i].head, 128, 128);
    model_reset(&own->hop.head, 3, 3);
    model_reset(&own->return_skip.head, 13, 13);
    model_reset(&own->return_counts[0].head, 16, 16);
    for (int i = 0; i < 16; i++)
        own->return_numbers[i] = own->return_counts[i] = own->return_counts[0];
    plane_reset(own->plane, slot->previous);
}

static void xy_leave(slot_head *slot) {
    const xy_slot *own = (xy_slot *)slot;
    store_u32(slot->previous, own->plane[0].previous);
    store_u32(slot->previous + 4, own->plane[1].previous);
    slot->previous[POINT14_RETURNS] = (uint8_t)own->last;
}

// The fields whose change the XY layer reports, as an encoder finds them.
typedef struct {
    words returns, channels, angle_and_source;
    long_words times;
} xy_fields;

ALWAYS_INLINE xy_fields given_xy_fields(const lane_column *record, size_t index) {
    return (xy_fields){given(record + POINT14_RETURNS, index, 1),
                       given(record + POINT14_FLAGS, index, 1) >> CHANNEL_SHIFT & CONTEXT_CHANNEL,
                       given(record + POINT14_ANGLE, index, 2) | given(record + POINT14_SOURCE, index, 2)
                                                                     << 16,
                       given_long(record + POINT14_TIME, index)};
}

// Against the previous point of the new channel, or the preceding point if that channel is yet to open.
ALWAYS_INLINE words choose_changes(const layer *coded, const xy_fields *now) {
    const uint8_t *memory = coded->coder.memory;
    words slots = pick(has_bit(coded->opened >> now->channels, 1),
                       coded->first_slots + now->channels * sizeof(xy_slot), coded->slots);
    words returns = gather(memory, slots + MEMBER(xy_slot, last)) & 255, rise = (now->returns - returns) & 15;
    words others = gather(memory, slots + POINT14_ANGLE) ^ now->angle_and_source;
    long_words times = gather_long(memory, slots + POINT14_TIME);
    return (differ(now->channels, coded->current) & CHANGED_CHANNEL) |
           (~equal(others >> 16, 0) & CONTEXT_SOURCE) |
           ((differ(times.low, now->times.low) | differ(times.high, now->times.high)) & CONTEXT_TIME) |
           (~equal(others << 16, 0) & CONTEXT_ANGLE) |
           (differ(now->returns >> 4, returns >> 4) & CHANGED_COUNT) |
           pick(above(rise, 1), pick(equal(rise, 15), all(RETURN_PREVIOUS), all(RETURN_OTHER)), rise);
}

NEVER_INLINE void code_channels(layer *coded, words channels, words switched) {
    words hops = code_small_symbols(&coded->coder, coded->slots + MEMBER(xy_slot, hop),
                                    (channels - coded->current - 1) & CONTEXT_CHANNEL, switched);
    switch_slots(coded, (coded->current + hops - switched) & CONTEXT_CHANNEL);
}

ALWAYS_INLINE words code_returns(layer *coded, words changes, words before, words returns) {
    range_coder *coder = &coded->coder;
    words count = before >> 4 & 15, number = before & 15, wanted = has_bit(changes, CHANGED_COUNT);
    if (any(wanted))
        count = code_small_symbols(
                    coder, coded->slots + MEMBER(xy_slot, return_counts) + count * sizeof(small_model),
                    returns >> 4, wanted) |
                (count & ~wanted);
    words next = number + (changes & RETURN_NEXT) - (changes >> 1 & 1);
    wanted = has_bit(changes, RETURN_OTHER);
    if (any(wanted)) {
        // Within one pulse the number is coded as how far it skips, and for a new pulse as itself.
        words timed = has_bit(changes, CONTEXT_TIME), base = (number + 2) & ~timed;
        words models =
            coded->slots + pick(timed, MEMBER(xy_slot, return_numbers) + number * sizeof(small_model),
                                all(MEMBER(xy_slot, return_skip)));
        next = pick(wanted, base + code_small_symbols(coder, models, (returns - base) & 15, wanted), next);
    }
    return count << 4 | (next & 15);
}

// Which tracker a point uses, by its number of returns (rows) and its return number (columns).
ALWAYS_INLINE words return_groups14(words returns) {
    static const char GROUPS[256 + 4] = "0123453445555555"
                                        "1013333333333333"
                                        "2124444444433333"
                                        "3345444444444444"
                                        "4344544444444444"
                                        "5344454444444444"
                                        "3344445444444444"
                                        "4344444544444444"
                                        "4344444454444444"
                                        "5344444445444444"
                                        "5344444444544444"
                                        "5334444444455444"
                                        "5334444444455544"
                                        "5334444444445554"
                                        "5334444444444555"
                                        "5334444444444455";
    return gather((const uint8_t *)GROUPS, returns) & 7;
}

ALWAYS_INLINE void code_xy(layer *coded, size_t index) {
    range_coder *coder = &coded->coder;
    xy_fields now = given_xy_fields(coded->columns, index);
    words last = gather(coder->memory, coded->slots + MEMBER(xy_slot, last)), number = last & 15,
          count = last >> 4 & 15;
    words mask_contexts = (equal(number, 1) & 1) | (above(number - count, -1) & 2) | (last >> 8 << 2);
    words changes =
        code_bytes(coder, coded->slots + MEMBER(xy_slot, masks) + mask_contexts * sizeof(byte_model),
                   GIVEN(choose_changes(coded, &now)), coder->live);
    words switched = has_bit(changes, CHANGED_CHANNEL), time_changed = has_bit(changes, CONTEXT_TIME) & 1;
    if (UNLIKELY(any(switched))) {
        code_channels(coded, now.channels, switched);
        last = gather(coder->memory, coded->slots + MEMBER(xy_slot, last));
    }
    words returns = code_returns(coded, changes, last, now.returns);
    scatter(coder->memory, coded->slots + MEMBER(xy_slot, last), returns | time_changed << 8);
    deliver(coded->columns + POINT14_RETURNS, index, 1, returns);
    if (ENCODING) {
        scatter(coder->memory, coded->slots + POINT14_ANGLE, now.angle_and_source);
        scatter(coder->memory, coded->slots + POINT14_TIME, now.times.low);
        scatter(coder->memory, coded->slots + POINT14_TIME + 4, now.times.high);
    }
    number = returns & 15;
    count = returns >> 4;
    words z_contexts =
        code_plane(coder, coded->slots + MEMBER(xy_slot, plane), 2 * return_groups14(returns) + time_changed,
                   equal(count, 1) & 1, coded->columns, index);
    words place = (equal(number, 1) & 2) | (above(number - count, -1) & 1),
          level = lesser(greater(count - number, number - count), all(7));
    coded->contexts[index] = coded->current | (switched & CONTEXT_SWITCHED) |
                             (changes & (CONTEXT_ANGLE | CONTEXT_TIME | CONTEXT_SOURCE)) |
                             place << CONTEXT_PLACE_SHIFT | level << CONTEXT_LEVEL_SHIFT |
                             z_contexts << CONTEXT_Z_SHIFT;
}

DEFINE_LAYER_KIND(XY_LAYER, xy_slot, xy_reset, xy_leave, code_xy);
