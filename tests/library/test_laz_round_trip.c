// Whatever is encoded decodes to the same records, and to the same bytes at any width and instruction set.
#include "simd_levels.h"
#include "tools/laz_records.h"

typedef enum { SURVEY, EXTREMES, NOISE, CONSTANT, TEXTURE_COUNT } texture;

typedef struct {
    const laz_layout *layout;
    GRand *random;
    uint64_t clocks[6]; // more than the four sequences that the codec follows
    uint64_t step;
    int clock;
} scanner;

static int below(scanner *self, int limit) {
    return g_rand_int_range(self->random, 0, limit);
}

static uint8_t *time_in(const laz_layout *layout, uint8_t *record) {
    if (layout->compressor == LAZ_LAYERED)
        return record + 22;
    return layout->items[LAZ_TIME].size ? record + 20 : NULL;
}

// Repeats, multiples of the step in each of their ranges, changes of step, and changes of sequence.
static uint64_t next_time(scanner *self) {
    static const int MULTIPLES[] = {0, 0, 1, 1, 1, 1, 1, 2, 9, 10, 499, 500, 900, -1, -9, -10, -70};
    if (below(self, 12) == 0)
        self->clock = below(self, G_N_ELEMENTS(self->clocks));
    if (below(self, 60) == 0)
        self->step = (uint64_t)1 << below(self, 32);
    return self->clocks[self->clock] += self->step * MULTIPLES[below(self, G_N_ELEMENTS(MULTIPLES))];
}

// Changes a little of the record before it, the scanner channel included.
static void survey_step(scanner *self, uint8_t *record) {
    const laz_item *items = self->layout->items;
    for (size_t axis = 0; axis < 3; axis++)
        store_u32(record + 4 * axis, load_u32(record + 4 * axis) + below(self, 200) - 90);
    for (size_t byte = 12; byte < self->layout->record_bytes; byte++)
        if (below(self, 6) == 0)
            record[byte] += below(self, 2) ? below(self, 3) - 1 : below(self, 256);
    if (time_in(self->layout, record))
        store_u64(time_in(self->layout, record), next_time(self));
    uint8_t *color = record + items[LAZ_COLOR].offset, *wave = record + items[LAZ_WAVE].offset;
    if (items[LAZ_COLOR].size && below(self, 5) == 0) { // grey has a code of its own
        store_u16(color + 2, load_u16(color));
        store_u16(color + 4, load_u16(color));
    }
    if (items[LAZ_WAVE].size && below(self, 2)) { // and so has a packet right after the last
        const uint8_t *last = wave - self->layout->record_bytes;
        store_u64(wave + 1, load_u64(last + 1) + load_u32(last + 9));
    }
}

// Steps that overflow in every field, and times that are NaN, infinite or a zero of either sign.
static void extreme_step(scanner *self, uint8_t *record) {
    static const uint32_t WORDS[] = {0, 1, INT32_MAX, 0x80000000, 0x80000001, UINT32_MAX, 0x8000, 0x7FFF0000};
    static const uint64_t TIMES[] = {0,
                                     1,
                                     INT32_MAX,
                                     0x80000000,
                                     0xFFFFFFFF80000000,
                                     UINT64_MAX,
                                     0x8000000000000000,
                                     0x7FF0000000000000,
                                     0x7FF8000000000000,
                                     0x7FF8000000000001,
                                     0xFFF8000000000000};
    for (size_t at = 0; at + 4 <= self->layout->record_bytes; at += 4)
        store_u32(record + at, WORDS[below(self, G_N_ELEMENTS(WORDS))]);
    if (time_in(self->layout, record))
        store_u64(time_in(self->layout, record), TIMES[below(self, G_N_ELEMENTS(TIMES))]);
}

static GBytes *make_records(const laz_layout *layout, texture kind, size_t points, uint32_t seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    scanner self = {.layout = layout, .random = random, .step = 1000};
    for (uint64_t i = 0; i < G_N_ELEMENTS(self.clocks); i++)
        self.clocks[i] = 0x4110000000000000 + (i << 44);
    size_t size = layout->record_bytes;
    uint8_t *records = g_malloc_n(points, size);
    for (uint8_t *record = records; record < records + points * size; record += size) {
        bool fresh = record == records || kind == NOISE;
        for (size_t byte = 0; byte < size; byte++)
            record[byte] = fresh ? below(&self, 256) : (record - size)[byte];
        if (kind == EXTREMES)
            extreme_step(&self, record);
        else if (kind == SURVEY && !fresh)
            survey_step(&self, record);
    }
    return g_bytes_new_take(records, points * size);
}

static GBytes *encode_plainly(const laz_layout *layout, GBytes *records) {
    simd_level level = simd_best_level();
    GBytes *chunk = NULL;
    use_simd_level(SIMD_BASELINE);
    encode_records(layout, &records, 1, &chunk);
    use_simd_level(level);
    return chunk;
}

// Lane by lane, the textures take turns.
static void check_group(const laz_layout *layout, const uint32_t *points, int lanes, uint32_t seed) {
    GBytes *records[LAZ_MOST_LANES] = {0};
    GBytes *chunks[LAZ_MOST_LANES];
    GBytes *decoded[LAZ_MOST_LANES];
    for (int lane = 0; lane < lanes; lane++)
        records[lane] = make_records(layout, (seed + lane) % TEXTURE_COUNT, points[lane], 8 * seed + lane);
    encode_records(layout, records, lanes, chunks);
    decode_records(layout, chunks, points, lanes, decoded);
    for (int lane = 0; lane < lanes; lane++) {
        g_autoptr(GBytes) plain = encode_plainly(layout, records[lane]);
        if (!g_bytes_equal(chunks[lane], plain) || !decoded[lane] ||
            !g_bytes_equal(decoded[lane], records[lane]))
            fail_msg("%s differs: records of %u bytes, version %u, lane %d of %d, seed %u",
                     g_bytes_equal(chunks[lane], plain) ? "decoding" : "encoding", layout->record_bytes,
                     layout->items[LAZ_POINT].version, lane, lanes, seed);
        g_bytes_unref(records[lane]);
        g_bytes_unref(chunks[lane]);
        g_bytes_unref(decoded[lane]);
    }
}

static int widest(void) {
    return laz_group_size(LAZ_MOST_LANES);
}

TEST(every_format_version_and_texture) {
    enter_simd_level(state);
    static const uint32_t POINTS[LAZ_MOST_LANES] = {300, 200, 100, 250, 1, 2, 30, 299};
    for (unsigned format = 0; format <= 10; format++) {
        for (unsigned later = 0; later < 2; later++) {
            laz_layout layout = layout_in_version(format, format % 3 * 2, (format < 6 ? 1 : 3) + later);
            for (uint32_t kind = 0; kind < TEXTURE_COUNT; kind++)
                check_group(&layout, POINTS, 1, TEXTURE_COUNT * format + kind);
            check_group(&layout, POINTS, widest(), format);
        }
    }
}

// Lanes end before, at and after the end of a stride, while the others go on.
TEST(any_number_of_unequal_lanes) {
    enter_simd_level(state);
    enum { STRIDE = LAZ_STRIDE_POINTS };
    static const uint32_t POINTS[] = {STRIDE + 1, 1, STRIDE + 2, 70, STRIDE, 2, 500, 3};
    for (int lanes = 1; lanes <= widest(); lanes++) {
        laz_layout pointwise = layout_in_version(5, 1, 2), layered = layout_in_version(10, 1, 3 + lanes % 2);
        check_group(&pointwise, POINTS, lanes, lanes);
        check_group(&layered, POINTS, lanes, lanes);
    }
}

// Counts are halved when a model has seen 2^15 symbols.
TEST(chunks_long_enough_to_rescale_the_models) {
    enter_simd_level(state);
    static const uint32_t POINTS[] = {40000, 36000};
    laz_layout pointwise = layout_in_version(3, 1, 2), layered = layout_in_version(7, 1, 3);
    check_group(&pointwise, POINTS, 2, CONSTANT);
    check_group(&layered, POINTS, 2, CONSTANT);
}

TEST(many_extra_bytes) {
    enter_simd_level(state);
    static const uint32_t POINTS[] = {60, 9, 50};
    for (unsigned version = 1; version <= 4; version++) {
        laz_layout layout = layout_in_version(version < 3 ? 0 : 6, 300, version);
        check_group(&layout, POINTS, 3, 0);
    }
}

TEST(a_cut_chunk_spares_the_other_lanes) {
    enter_simd_level(state);
    for (unsigned version = 1; version <= 4; version++) {
        laz_layout layout = layout_in_version(version < 3 ? 3 : 8, 0, version);
        g_autoptr(GBytes) records = make_records(&layout, SURVEY, 400, version);
        g_autoptr(GBytes) whole = encode_plainly(&layout, records);
        g_autoptr(GBytes) cut = g_bytes_new_from_bytes(whole, 0, g_bytes_get_size(whole) / 2);
        GBytes *decoded[3];
        decode_records(&layout, (GBytes *[]){whole, cut, whole}, (uint32_t[]){400, 400, 400}, 3, decoded);
        assert_null(decoded[1]);
        for (int lane = 0; lane < 3; lane += 2) {
            assert_same_bytes(decoded[lane], records);
            g_bytes_unref(decoded[lane]);
        }
    }
}

RUN_TESTS(AT_EACH_LEVEL(every_format_version_and_texture), AT_EACH_LEVEL(any_number_of_unequal_lanes),
          AT_EACH_LEVEL(chunks_long_enough_to_rescale_the_models), AT_EACH_LEVEL(many_extra_bytes),
          AT_EACH_LEVEL(a_cut_chunk_spares_the_other_lanes))
