// Reads files without a header, whose layout the user or the file's name gives.
#include "base/http.h"
#include "formats/volume/stored_voxels.h"

#include <inttypes.h>
#include <string.h>

#define SIZES "(\\d{1,18})(?:x|\\*|×)(\\d{1,18})(?:x|\\*|×)(\\d{1,18})(?:x(\\d{1,18}))?"

const char *const *stp_raw_types(void) {
    static const char *const TYPES[] = {"u8",  "i8",  "u16", "i16", "u32",  "i32", "u64",
                                        "i64", "f32", "f64", "rgb", "rgba", NULL};
    return TYPES;
}

static const char *const SPELLINGS[] = {
    [TYPE_U8] = "u8|uint8|uchar|ubyte|byte|8u|8bits?|unsigned[_ -]?char",
    [TYPE_I8] = "[is]8|s?int8|s?char|8s",
    [TYPE_U16] = "u16|uint16|ushort|16u|16bits?|unsigned[_ -]?short",
    [TYPE_I16] = "[is]16|s?int16|short|16s",
    [TYPE_U32] = "u32|uint32|uint|32u|unsigned[_ -]?int",
    [TYPE_I32] = "[is]32|s?int32|int|32s",
    [TYPE_U64] = "u64|uint64",
    [TYPE_I64] = "[is]64|s?int64",
    [TYPE_F32] = "f32|float32|float|32f",
    [TYPE_F64] = "f64|float64|double|64f",
    [TYPE_COUNT] = "rgb|rgb8|rgb24",
    [TYPE_COUNT + 1] = "rgba|rgba8|rgba32",
};

// The groups of the first match, without regard to case, or NULL.
static char **match(const char *pattern, const char *text) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    return g_regex_match(regex, text, 0, &found) ? g_match_info_fetch_all(found) : NULL;
}

// `shape` is a pattern with "TYPE" where the type stands. Of "unsigned short" and "short", the longer counts.
static bool parse_layout(const char *text, const char *shape, stored_voxels *stored) {
    g_auto(GStrv) sizes = match(SIZES, text);
    if (!sizes)
        return false;
    *stored = (stored_voxels){.frames = sizes[4] ? g_ascii_strtoull(sizes[4], NULL, 10) : 1};
    for (int axis = 0; axis < 3; axis++)
        stored->dims[axis] = g_ascii_strtoull(sizes[axis + 1], NULL, 10);
    size_t longest = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(SPELLINGS); i++) {
        g_autoptr(GString) pattern = g_string_new(shape);
        g_string_replace(pattern, "TYPE", SPELLINGS[i], 1);
        g_auto(GStrv) found = match(pattern->str, text);
        if (!found || strlen(found[0]) <= longest)
            continue;
        longest = strlen(found[0]);
        stored->colors = i >= TYPE_COUNT;
        stored->type = stored->colors ? TYPE_U8 : (value_type)i;
        stored->components = stored->colors ? 3 + i - TYPE_COUNT : 1;
    }
    g_auto(GStrv) big = match("(\\d|short|int|float|double|[_ .-])(be|msb|big[_ -]?endian)($|[_ .-])", text);
    stored->big_endian = big != NULL;
    return longest > 0;
}

static bool parse_name(const char *path, stored_voxels *stored) {
    g_autofree char *public = http_is_url(path) ? http_public_name(path) : g_strdup(path),
                    *name = g_path_get_basename(public);
    return parse_layout(name, "(?<![a-z0-9])(?:TYPE)(?=(_t)?(be|le)?($|[^a-z0-9]))", stored);
}

bool names_raw_layout(const char *path) {
    return parse_name(path, &(stored_voxels){0});
}

static bool parse_option(const char *text, stored_voxels *stored) {
    return parse_layout(text, "^" SIZES ":(?:TYPE)(be|le)?$", stored);
}

bool stp_raw_layout_is_valid(const char *text) {
    return parse_option(text, &(stored_voxels){0});
}

bool read_raw(volume_reading *state) {
    stored_voxels stored;
    const char *given = state->options.raw;
    if (given ? !parse_option(given, &stored) : !parse_name(state->path, &stored))
        return REFUSE(state, "%s; give it as --raw XxYxZ:TYPE, such as 512x512x360:u16",
                      given ? "its layout is not understood"
                            : "it has no header, and its name gives no layout");
    const double size = stored_size(&stored);
    if (size != (double)state->bytes.size && name_ends_with(state->path, ".gz"))
        stored.packing = stream_guess_encoding(&state->bytes);
    uint64_t held = state->bytes.size;
    if (stored.packing != ENCODING_NONE &&
        !stream_measure(&state->bytes, 0, stored.packing, &held, state->error))
        return false;
    if (size != (double)held)
        return REFUSE(
            state,
            "%" PRIu64 "x%" PRIu64 "x%" PRIu64 " voxels of %s take %.0f bytes, but the file holds %" PRIu64,
            stored.dims[0], stored.dims[1], stored.dims[2],
            stp_raw_types()[stored.colors ? TYPE_COUNT + stored.components - 3 : stored.type], size, held);
    g_strlcpy(state->volume->format, stored.big_endian ? "raw, big-endian" : "raw",
              sizeof state->volume->format);
    return read_stored_voxels(state, &stored);
}
