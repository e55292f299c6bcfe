// The codec against bytes that LASzip wrote, which a round trip alone could not hold it to.
#include "simd_levels.h"
#include "tools/laz_records.h"

static const struct {
    int32_t position[3];
    uint16_t intensity;
    uint8_t return_number, returns, class, channel;
    uint16_t color[3];
    double time;
} POINTS[] = {
    {{1000, 2000, 300}, 50, 1, 1, 2, 1, {256, 512, 768}, 400000.0},
    {{1010, 1995, 301}, 60, 1, 2, 5, 1, {300, 500, 768}, 400000.001},
    {{1011, 1995, 120}, 20, 2, 2, 2, 2, {300, 300, 300}, 400000.001},
    {{1021, 1990, 299}, 50, 1, 1, 2, 2, {256, 512, 700}, 400000.003},
    {{-5000, 1985, 298}, 50, 1, 1, 2, 2, {255, 511, 699}, 500000.0},
    {{1030, 1980, 297}, 55, 1, 1, 2, 1, {260, 515, 705}, 400000.004},
    {{1040, 1975, 296}, 55, 1, 1, 2, 2, {900, 100, 40}, 400000.005},
};

static const char FORMAT_3_CHUNK[] = "E8030000D00700002C010000320009020000000000000000"
                                     "006A1841000100020003E045283BE812FB251492D3FFDEA1"
                                     "0465B9E218F6972FD7359F034BF181EFA175F6D8B8779BBA"
                                     "18D6F4376FDEED9861D3B2300000405BFF54DE0981000000";
static const char FORMAT_3_TABLE[] = "00000000010000003C0E000000";
static const char FORMAT_7_CHUNK[] = "E8030000D00700002C010000320011100200000000000000"
                                     "0000006A1841000100020003070000001A0000000A000000"
                                     "0A0000000000000009000000000000000000000000000000"
                                     "1800000021000000284448D6F7B5EB5DE1844A84CEA3EAC9"
                                     "BB81C90103B2ED00000004D91EA69347960000000501FF81"
                                     "0100FF000000450D9FC6DA120000002793936A47CF736C83"
                                     "7F59876330000000372529370000009A592E9A5439A45DDE"
                                     "900D7960A008CEC7E1A817E82217D90877FF33EF71000000";
// The one layer that differs in version 4.
static const char VERSION_4_COLOR_LAYER[] = "9A592E9A5439A45DDE900BFC7FF00FBD1FB718366237EFE1"
                                            "48A8002FAF71000000";

static GBytes *from_hex(const char *digits) {
    size_t size = strlen(digits) / 2;
    uint8_t *bytes = g_malloc(size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = g_ascii_xdigit_value(digits[2 * i]) << 4 | g_ascii_xdigit_value(digits[2 * i + 1]);
    return g_bytes_new_take(bytes, size);
}

static GBytes *first_records(const laz_layout *layout, size_t count) {
    bool layered = layout->compressor == LAZ_LAYERED;
    uint8_t *records = g_malloc0_n(count, layout->record_bytes);
    for (size_t i = 0; i < count; i++) {
        uint8_t *record = records + i * layout->record_bytes;
        memcpy(record, POINTS[i].position, sizeof POINTS[i].position);
        store_u16(record + 12, POINTS[i].intensity);
        record[14] = POINTS[i].return_number | POINTS[i].returns << (layered ? 4 : 3);
        record[15] = POINTS[i].channel << 4;
        record[layered ? 16 : 15] = POINTS[i].class;
        memcpy(record + (layered ? 22 : 20), &POINTS[i].time, sizeof POINTS[i].time);
        memcpy(record + (layered ? 30 : 28), POINTS[i].color, sizeof POINTS[i].color);
    }
    return g_bytes_new_take(records, count * layout->record_bytes);
}

// One lane takes the narrow codec, and more take the wide one.
static void check_both_directions(laz_layout layout, uint32_t points, const char *digits) {
    g_autoptr(GBytes) records = first_records(&layout, points);
    g_autoptr(GBytes) chunk = from_hex(digits);
    for (int lanes = 1; lanes <= 2; lanes++) {
        GBytes *encoded[2];
        GBytes *decoded[2];
        encode_records(&layout, (GBytes *[]){records, records}, lanes, encoded);
        decode_records(&layout, (GBytes *[]){chunk, chunk}, (uint32_t[]){points, points}, lanes, decoded);
        for (int lane = 0; lane < lanes; lane++) {
            assert_same_bytes(encoded[lane], chunk);
            assert_same_bytes(decoded[lane], records);
            g_bytes_unref(encoded[lane]);
            g_bytes_unref(decoded[lane]);
        }
    }
}

TEST(format_3) {
    enter_simd_level(state);
    check_both_directions(layout_in_version(3, 0, 2), 5, FORMAT_3_CHUNK);
}

TEST(format_7_in_version_3) {
    enter_simd_level(state);
    check_both_directions(layout_in_version(7, 0, 3), 7, FORMAT_7_CHUNK);
}

TEST(format_7_in_version_4) {
    enter_simd_level(state);
    int shared = (int)(sizeof FORMAT_7_CHUNK - sizeof VERSION_4_COLOR_LAYER);
    g_autofree char *digits = g_strdup_printf("%.*s%s", shared, FORMAT_7_CHUNK, VERSION_4_COLOR_LAYER);
    check_both_directions(layout_in_version(7, 0, 4), 7, digits);
}

TEST(chunk_table) {
    enter_simd_level(state);
    laz_layout layout = layout_in_version(3, 0, 2);
    g_autoptr(GBytes) table = from_hex(FORMAT_3_TABLE);
    g_autoptr(GBytes) encoded = encode_table(&layout, &(laz_table_entry){.bytes = 96, .points = 5}, 1);
    assert_same_bytes(encoded, table);

    uint8_t padded[128] = {0};
    laz_table_entry entry = {0};
    memcpy(padded, g_bytes_get_data(table, NULL), g_bytes_get_size(table));
    assert_true(laz_decode_table(&layout, padded + 8, g_bytes_get_size(table) - 8, &entry, 1));
    assert_int_equal(entry.bytes, 96);
}

RUN_TESTS(AT_EACH_LEVEL(format_3), AT_EACH_LEVEL(format_7_in_version_3), AT_EACH_LEVEL(format_7_in_version_4),
          AT_EACH_LEVEL(chunk_table))
