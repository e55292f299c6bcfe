#include "base/text.h"

#include "base/error.h"
#include "stippel/option.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

void text_copy(char *out, size_t size, const void *text, size_t limit) {
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)strnlen(text, MIN(limit, size)));
    size_t length = 0;
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_iscntrl(character))
            character = ' ';
        if (length + (size_t)g_unichar_to_utf8(character, NULL) >= size)
            break;
        length += (size_t)g_unichar_to_utf8(character, out + length);
    }
    out[length] = '\0';
    g_strstrip(out);
}

char *text_read_file(const char *path, stp_error *error) {
    g_autofree char *bytes = NULL;
    g_autoptr(GError) failure = NULL;
    gsize size = 0;
    char *text = NULL;
    if (g_file_get_contents(path, &bytes, &size, &failure)) {
        bool wide = g_str_has_prefix(bytes, "\xFF\xFE") || g_str_has_prefix(bytes, "\xFE\xFF");
        text = wide ? g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, NULL, &failure)
                    : g_utf8_make_valid(bytes + (g_str_has_prefix(bytes, "\xEF\xBB\xBF") ? 3 : 0), -1);
    }
    if (!text)
        error_set(error, STP_ERROR_IO, "%s: %s", path, failure->message);
    return text;
}

char *stp_format_count(char out[STP_COUNT_TEXT_SIZE], uint64_t count) {
    char digits[24];
    int length = g_snprintf(digits, sizeof digits, "%" PRIu64, count);
    char *at = out;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *at++ = ',';
        *at++ = digits[i];
    }
    *at = '\0';
    return out;
}

bool stp_parse_size(const char *text, uint64_t *bytes) {
    static const char PREFIXES[] = "KMGT";
    char *end = NULL;
    double size = g_ascii_strtod(text, &end);
    bool has_number = end != text;
    end += strspn(end, " ");
    const char *prefix = *end ? strchr(PREFIXES, g_ascii_toupper(*end)) : NULL;
    if (prefix) {
        size *= (double)(UINT64_C(1) << 10 * (prefix - PREFIXES + 1));
        end++;
    }
    bool ends_well = !*end || g_ascii_strcasecmp(end, "B") == 0 || g_ascii_strcasecmp(end, "iB") == 0;
    if (!has_number || !ends_well || !(size >= 0 && size < 0x1p60))
        return false;
    *bytes = (uint64_t)size;
    return true;
}

char *stp_format_number(char out[STP_NUMBER_TEXT_SIZE], double number) {
    static const char *const FORMATS[] = {"%.15g", "%.16g", "%.17g"};
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++)
        if (g_ascii_strtod(g_ascii_formatd(out, STP_NUMBER_TEXT_SIZE, FORMATS[i], number + 0.0), NULL) ==
            number)
            break;
    return out;
}

static const struct {
    const char *name;
    uint32_t color;
} NAMED_COLORS[] = {
    {"black", 0xFF000000},  {"white", 0xFFFFFFFF}, {"gray", 0xFF808080},    {"grey", 0xFF808080},
    {"silver", 0xFFC0C0C0}, {"red", 0xFFFF0000},   {"green", 0xFF008000},   {"blue", 0xFF0000FF},
    {"yellow", 0xFFFFFF00}, {"cyan", 0xFF00FFFF},  {"magenta", 0xFFFF00FF}, {"orange", 0xFFFFA500},
    {"purple", 0xFF800080}, {"navy", 0xFF000080},  {"skyblue", 0xFF87CEEB},
};

bool text_parse_color(const char *text, uint32_t *color) {
    for (size_t i = 0; i < G_N_ELEMENTS(NAMED_COLORS); i++) {
        *color = NAMED_COLORS[i].color;
        if (g_ascii_strcasecmp(text, NAMED_COLORS[i].name) == 0)
            return true;
    }
    guint64 digits = 0;
    if (text[0] != '#' || (strlen(text) != 7 && strlen(text) != 4) ||
        !g_ascii_string_to_unsigned(text + 1, 16, 0, 0xFFFFFF, &digits, NULL))
        return false;
    if (strlen(text) == 4) // each digit stands for two, as in CSS
        digits = ((digits & 0xF00) << 8 | (digits & 0xF0) << 4 | (digits & 0xF)) * 0x11;
    *color = 0xFF000000 | (uint32_t)digits;
    return true;
}

char *text_format_color(char *out, uint32_t color) {
    g_snprintf(out, 16, "#%06x", color & 0xFFFFFF);
    for (size_t i = G_N_ELEMENTS(NAMED_COLORS); i-- > 0;)
        if (NAMED_COLORS[i].color == color)
            g_strlcpy(out, NAMED_COLORS[i].name, 16);
    return out;
}
