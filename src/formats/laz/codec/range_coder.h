// The range coder, without a branch that depends on the data.
#pragma once

#include "base/endian.h"
#include "formats/laz/chunk.h"
#include "formats/laz/codec/model.h"

#define FOR_EACH_LANE(lane, lanes) for (int lane = 0; (lane) < (lanes); (lane)++)

static void stream_begin(laz_stream *stream) {
    stream->range = UINT32_MAX;
    if (ENCODING)
        return;
    stream->code = __builtin_bswap32(load_u32(stream->at));
    stream->at += 4;
    stream->faulty |= stream->code == UINT32_MAX || stream->at > stream->end;
}

// Called once for each point. It keeps a decoder that ran out inside the margin after its input.
ALWAYS_INLINE void stream_check(laz_stream *stream) {
    if (!ENCODING && UNLIKELY(stream->at > stream->end)) {
        stream->at = stream->end;
        stream->faulty = true;
    }
}

static __attribute__((noinline)) void carry_into(uint8_t *last) {
    while (++*last == 0)
        last--;
}

ALWAYS_INLINE void narrow(laz_stream *stream, uint32_t start, uint32_t width) {
    unsigned shift = (unsigned)__builtin_clz(width) & 24;
    uint8_t *at = stream->at;
    if (ENCODING) {
        // The last four bytes written ride along in `low`, so that one addition carries into them.
        uint64_t low;
        if (UNLIKELY(__builtin_add_overflow(stream->low, start, &low)))
            carry_into(at - 5);
        stream->low = low << shift;
        stream->range = width << shift;
        stream->at = at + shift / 8;
        store_u64(at - 4, __builtin_bswap64(low));
    } else {
        uint64_t window = (uint64_t)(stream->code - start) << 32 | __builtin_bswap32(load_u32(at));
        stream->code = (uint32_t)(window << shift >> 32);
        stream->range = width << shift;
        stream->at = at + shift / 8;
    }
}

static void stream_end(laz_stream *stream) {
    bool wide = stream->range > 1U << 25;
    uint32_t start = wide ? 1U << 24 : 1U << 23;
    size_t zeros = wide ? 3 : 2;
    if (ENCODING) {
        narrow(stream, start, wide ? 1U << 23 : 1U << 15);
        memset(stream->at, 0, zeros);
        stream->at += zeros;
        return;
    }
    // The last four bytes are low + start with the end cut off, so the code lies just below `start`. LAZ
    // has no checksum; this and the length are what gives damage away.
    stream_check(stream);
    stream->faulty |= stream->code > start || start - stream->code >= 1U << 8 * zeros;
}

// `most_symbols` is a constant that the model's number of symbols does not exceed.
ALWAYS_INLINE unsigned code_scaled(laz_stream *stream, model *head, unsigned most_symbols,
                                   unsigned scale_bits, size_t symbol) {
    uint32_t range = stream->range, unit = range >> scale_bits;
    if (!ENCODING) {
        uint32_t value = stream->code / unit;
        symbol = model_find(head, most_symbols, value < MODEL_TOP ? (int)value : MODEL_TOP);
    }
    const int16_t *top = model_tops(head) + symbol;
    uint32_t start = unit * (uint32_t)(top[-1] + 1), end = unit * (uint32_t)(top[0] + 1);
    // The last symbol takes the remainder. For it, a sum with the top bit set selects the whole range.
    uint32_t is_last = (uint32_t)((int32_t)(int16_t)(top[0] + 1) >> 31);
    narrow(stream, start, end + (is_last & (range - end)) - start);
    model_counts(head, model_room(most_symbols))[symbol]++;
    if (UNLIKELY(--head->countdown == 0))
        model_adapt(head);
    return (unsigned)symbol;
}

ALWAYS_INLINE unsigned code_symbol(laz_stream *stream, model *head, unsigned symbols, unsigned symbol) {
    return code_scaled(stream, head, symbols, SYMBOL_SCALE_BITS, symbol);
}

// Up to 19 bits.
ALWAYS_INLINE uint32_t code_few_bits(laz_stream *stream, unsigned bits, uint32_t value) {
    uint32_t width = stream->range >> bits;
    if (!ENCODING) {
        value = stream->code / width;
        if (UNLIKELY(value >> bits))
            stream->faulty = true;
    }
    narrow(stream, value * width, width);
    return value;
}

// From 20 to 32 bits.
static __attribute__((noinline)) uint32_t code_many_bits(laz_stream *stream, unsigned bits, uint32_t value) {
    uint32_t low = code_few_bits(stream, 16, value & 0xFFFF);
    return code_few_bits(stream, bits - 16, value >> 16) << 16 | low;
}

static uint64_t code_64_bits(laz_stream *stream, uint64_t value) {
    uint64_t low = code_many_bits(stream, 32, (uint32_t)value);
    return (uint64_t)code_many_bits(stream, 32, (uint32_t)(value >> 32)) << 32 | low;
}

// For fields that seldom change, where a call keeps the loops around it small.
static __attribute__((noinline)) unsigned code_rare_byte(laz_stream *stream, model *head, unsigned byte) {
    return code_symbol(stream, head, 256, byte);
}

// A byte as its difference from the previous one.
ALWAYS_INLINE uint8_t code_byte_step(laz_stream *stream, byte_model *steps, uint8_t previous, uint8_t byte) {
    return (uint8_t)(previous + code_symbol(stream, &steps->head, 256, (uint8_t)(byte - previous)));
}

// The value that an encoder finds in a column. A decoder has none yet.
#define GIVEN(value) (ENCODING ? (value) : 0)

// Where a decoder leaves a value.
#define DELIVER(place, value)                                                                                \
    do {                                                                                                     \
        if (!ENCODING)                                                                                       \
            (place) = (value);                                                                               \
    } while (0)

// The array of a standard field that starts at that byte of the record.
ALWAYS_INLINE void *field_array(const byte_column *columns, size_t offset) {
    return columns[offset].first;
}

ALWAYS_INLINE uint8_t *byte_at(const byte_column *column, size_t index) {
    return column->first + index * column->stride;
}

// Builds `call` a second time with `lanes` as a constant, for the usual case that all are in use.
#define WITH_LANES(lanes, call)                                                                              \
    do {                                                                                                     \
        if ((lanes) == LAZ_LANES) {                                                                          \
            enum { lanes = LAZ_LANES };                                                                      \
            call;                                                                                            \
        } else {                                                                                             \
            call;                                                                                            \
        }                                                                                                    \
    } while (0)
