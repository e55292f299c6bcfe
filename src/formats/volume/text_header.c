#include "formats/volume/text_header.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_HEADER_BYTES = 16 << 20 };

// `more` is false after the last line.
static bool read_line(text_header *header, byte_stream *stream, GString *line, bool *more) {
    g_string_truncate(line, 0);
    for (char character = 0; character != '\n'; g_string_append_c(line, character)) {
        size_t got = 0;
        if (!stream_read_some(stream, &character, 1, &got, header->state->error))
            return false;
        if (!(*more = got > 0))
            break;
        if (character == '\0' || ++header->end > MOST_HEADER_BYTES)
            return REFUSE(header->state, "its header is not plain text, or has no end");
    }
    if (header->end == line->len && g_str_has_prefix(line->str, "\xEF\xBB\xBF"))
        g_string_erase(line, 0, 3);
    g_strstrip(line->str);
    return true;
}

static bool names_list(const char *value) {
    return g_ascii_strncasecmp(value, "LIST", 4) == 0 && (!value[4] || g_ascii_isspace(value[4]));
}

bool header_read(text_header *header, volume_reading *state, header_dialect dialect) {
    *header = (text_header){state, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), NULL, 0};
    g_autoptr(byte_stream) stream = stream_open(&state->bytes, 0, ENCODING_NONE);
    g_autoptr(GString) line = g_string_new(NULL);
    const bool nrrd = dialect == HEADER_NRRD, detached = name_ends_with(state->path, ".nhdr");
    for (bool more = true; more;) {
        if (!read_line(header, stream, line, &more))
            return false;
        const char *text = line->str, *separator = strchr(text, nrrd ? ':' : '=');
        if (header->listed && text[0]) {
            g_ptr_array_add(header->listed, g_strdup(text));
        } else if (nrrd && !text[0] && !(detached && !header_text(header, "data file"))) {
            break;
        } else if (separator && text[0] != '#' && separator[1] != '=') {
            char *key = plain_word(text, (size_t)(separator - text)),
                 *value = g_strchug(g_strdup(separator + 1));
            const bool names_data = strcmp(key, nrrd ? "datafile" : "elementdatafile") == 0;
            g_hash_table_replace(header->fields, key, value);
            if (names_data && names_list(value))
                header->listed = g_ptr_array_new_with_free_func(g_free);
            else if (names_data && !nrrd && is_one_of(value, "local"))
                break;
        }
    }
    return true;
}

void header_clear(text_header *header) {
    g_clear_pointer(&header->fields, g_hash_table_unref);
    g_clear_pointer(&header->listed, g_ptr_array_unref);
}

const char *header_text(const text_header *header, const char *keys) {
    g_autofree char *all = plain_word(keys, strlen(keys));
    g_auto(GStrv) each = g_strsplit(all, "|", -1);
    const char *value = NULL;
    for (char **key = each; *key && !value; key++)
        value = g_hash_table_lookup(header->fields, *key);
    return value;
}

char **header_words(const text_header *header, const char *keys) {
    const char *at = header_text(header, keys);
    if (!at)
        return NULL;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    while (*(at += strspn(at, " \t"))) {
        const bool enclosed = *at == '"' || *at == '(';
        const char *ends = *at == '"' ? "\"" : *at == '(' ? ")" : " \t";
        at += enclosed;
        g_autofree char *word = g_strndup(at, strcspn(at, ends));
        g_strv_builder_add(words, word);
        at += strlen(word);
        at += *at != '\0';
    }
    return g_strv_builder_end(words);
}

bool parse_number_list(const char *text, size_t count, double *out) {
    static const char BETWEEN[] = " \t,()";
    for (size_t i = 0; i < count; i++) {
        char *end = NULL;
        text += strspn(text, BETWEEN);
        out[i] = g_ascii_strtod(text, &end);
        if (end == text || !strchr(BETWEEN, *end))
            return false;
        text = end;
    }
    return text[strspn(text, BETWEEN)] == '\0';
}

static bool refuse_field(const text_header *header, const char *keys, size_t count, const char *noun) {
    return REFUSE(header->state, "\"%.*s\" in its header must be %zu %s%s", (int)strcspn(keys, "|"), keys,
                  count, noun, count == 1 ? "" : "s");
}

bool header_numbers(const text_header *header, const char *keys, size_t count, double *out) {
    const char *text = header_text(header, keys);
    return !text || parse_number_list(text, count, out) || refuse_field(header, keys, count, "number");
}

bool header_integers(const text_header *header, const char *keys, size_t count, int64_t least, int64_t *out) {
    const char *text = header_text(header, keys);
    double numbers[MOST_HEADER_AXES];
    bool sound = !text || parse_number_list(text, count, numbers);
    for (size_t i = 0; text && sound && i < count; i++)
        if ((sound = numbers[i] >= (double)least && numbers[i] < 0x1p53 && numbers[i] == floor(numbers[i])))
            out[i] = (int64_t)numbers[i];
    return sound || refuse_field(header, keys, count, least > 0 ? "positive whole number" : "whole number");
}

static bool require(const text_header *header, const char *key) {
    return header_text(header, key) || REFUSE(header->state, "its header has no \"%s\"", key);
}

bool header_sizes(const text_header *header, const char *count_key, const char *sizes_key, size_t *count,
                  int64_t sizes[MOST_HEADER_AXES]) {
    int64_t axes = 0;
    if (!require(header, count_key) || !header_integers(header, count_key, 1, 1, &axes))
        return false;
    if (axes > MOST_HEADER_AXES)
        return REFUSE(header->state, "it has %" PRId64 " axes, and at most %d are read", axes,
                      MOST_HEADER_AXES);
    *count = (size_t)axes;
    return require(header, sizes_key) && header_integers(header, sizes_key, *count, 1, sizes);
}

bool header_type(const text_header *header, const char *key, const char *const names[TYPE_COUNT],
                 value_type *out) {
    for (*out = 0; *out < TYPE_COUNT; ++*out)
        if (is_one_of(header_text(header, key), names[*out]))
            return true;
    return require(header, key) &&
           REFUSE(header->state, "\"%s\" in its header names no integer or floating-point type", key);
}

// The pattern comes from the file, so it is taken apart and never given to printf.
static bool add_numbered_files(volume_reading *state, const char *text, GPtrArray *files) {
    g_autoptr(GRegex) regex =
        g_regex_new("^([^%]*)%(0|\\.|0\\.)?(\\d{0,2})[diu]([^%]*?)\\s+(-?\\d{1,9})\\s+(-?\\d{1,9})"
                    "(?:\\s+(-?\\d{1,9})(?:\\s+\\d+[dD]?)?)?$",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    if (!g_regex_match(regex, text, 0, &found)) {
        g_ptr_array_add(files, reading_companion(state, text));
        return true;
    }
    g_auto(GStrv) parts = g_match_info_fetch_all(found);
    const int64_t width = g_ascii_strtoll(parts[3], NULL, 10), first = g_ascii_strtoll(parts[5], NULL, 10),
                  last = g_ascii_strtoll(parts[6], NULL, 10),
                  step = parts[7] ? g_ascii_strtoll(parts[7], NULL, 10) : 1;
    if (step == 0 || (last - first) * step < 0 || (last - first) / step >= MOST_GRID_SIDE)
        return REFUSE(state,
                      "its data files cannot be counted from %" PRId64 " to %" PRId64 " in steps of %" PRId64,
                      first, last, step);
    for (int64_t i = 0; i <= (last - first) / step; i++) {
        g_autofree char *name = g_strdup_printf(parts[2][0] ? "%s%0*d%s" : "%s%*d%s", parts[1], (int)width,
                                                (int)(first + i * step), parts[4]);
        g_ptr_array_add(files, reading_companion(state, name));
    }
    return true;
}

bool header_read_voxels(const text_header *header, const char *data_files, const stored_voxels *stored) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; header->listed && i < header->listed->len; i++)
        g_ptr_array_add(files, reading_companion(header->state, header->listed->pdata[i]));
    if (data_files && !header->listed && !add_numbered_files(header->state, data_files, files))
        return false;
    stored_voxels placed = *stored;
    placed.files = data_files ? files : NULL;
    placed.position += data_files ? 0 : header->end;
    return read_stored_voxels(header->state, &placed);
}

double millimetres_in(const char *unit) {
    return is_one_of(unit, "mm|millimeter|millimeters|millimetre|millimetres") ? 1
           : is_one_of(unit, "um|µm|μm|micron|microns|micrometer|micrometre")  ? 1e-3
           : is_one_of(unit, "nm")                                             ? 1e-6
           : is_one_of(unit, "cm")                                             ? 10
           : is_one_of(unit, "m|meter|meters|metre|metres")                    ? 1e3
                                                                               : 0;
}
