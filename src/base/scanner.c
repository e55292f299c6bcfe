#include "base/scanner.h"

#include <glib.h>
#include <string.h>

void scan_past_line(const char **at) {
    if (!is_line_break(**at))
        *at += strcspn(*at, "\r\n");
}

bool scan_to_content(const char **at) {
    while (scan_line_ends(at) && **at) {
        if (**at == '#')
            scan_past_line(at);
        else
            ++*at;
    }
    return **at != '\0';
}

static bool ends_word(char character) {
    return (unsigned char)character <= ' ' || character == '#' || character == '\\';
}

bool scan_word(const char **at, const char *word) {
    scan_blanks(at);
    const char *end = *at;
    for (; *word && (*end | 0x20) == (*word | 0x20); word++)
        end++;
    if (*word || !ends_word(*end))
        return false;
    *at = end;
    return true;
}

static const char *take_digits(const char *at, uint64_t *value) {
    for (; (unsigned)(*at - '0') < 10; at++)
        *value = *value * 10 + (uint64_t)(*at - '0');
    return at;
}

bool scan_integer(const char **at, int64_t *out) {
    scan_blanks(at);
    uint64_t value = 0;
    const char *first = *at + (**at == '-' || **at == '+'), *end = take_digits(first, &value);
    if (end == first || end - first > 18 || !(ends_word(*end) || *end == '/'))
        return false;
    *out = **at == '-' ? -(int64_t)value : (int64_t)value;
    *at = end;
    return true;
}

static bool scan_unusual_number(const char **at, double *out) {
    char word[400], *end = NULL;
    size_t length = 0;
    for (; !ends_word((*at)[length]) && length + 1 < sizeof word; length++)
        word[length] = (*at)[length] == ',' ? '.' : (*at)[length];
    word[length] = '\0';
    *out = g_ascii_strtod(word, &end);
    bool whole = length > 0 && !*end && ends_word((*at)[length]);
    *at += whole ? length : 0;
    return whole;
}

// Where the digits and the power of ten are both exact as doubles, so is their product or quotient.
bool scan_number(const char **at, double *out) {
    static const double POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    scan_blanks(at);
    uint64_t digits = 0;
    const char *first = *at + (**at == '-' || **at == '+'), *end = take_digits(first, &digits);
    int64_t count = end - first, exponent = 0, written = 0;
    if (*end == '.' || *end == ',') {
        const char *fraction = end + 1;
        end = take_digits(fraction, &digits);
        exponent = fraction - end;
        count -= exponent;
    }
    const char *after = end + 1;
    if ((*end | 0x20) == 'e' && !ends_word(*after) && scan_integer(&after, &written))
        end = after;
    exponent += written;
    if (count == 0 || count > 19 || digits >> 53 || exponent < -22 || exponent > 22 || !ends_word(*end))
        return scan_unusual_number(at, out);
    double value = exponent < 0 ? (double)(int64_t)digits / POWERS[-exponent]
                                : (double)(int64_t)digits * POWERS[exponent];
    *out = **at == '-' ? -value : value;
    *at = end;
    return true;
}

char *scan_any_word(const char **at) {
    scan_blanks(at);
    const char *start = *at;
    *at += strcspn(start, " \t\r\n");
    return g_strndup(start, (size_t)(*at - start));
}

char *scan_rest(const char **at) {
    const char *start = *at;
    scan_past_line(at);
    return g_strstrip(g_strndup(start, (size_t)(*at - start)));
}

size_t line_number(const char *text, const char *at) {
    size_t line = 1;
    for (; text < at; text++)
        line += *text == '\n' || (*text == '\r' && text[1] != '\n');
    return line;
}
