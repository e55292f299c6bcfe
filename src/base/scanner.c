#include "base/scanner.h"

#include "base/decimal.h"

#include <glib.h>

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

bool scan_number(const char **at, double *out) {
    scan_blanks(at);
    uint64_t digits = 0;
    bool negative = **at == '-';
    const char *first = *at + (negative | (**at == '+')), *end = take_digits(first, &digits);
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
    for (; count > MOST_DECIMAL_DIGITS && strchr("0.,", *first); first++)
        count -= *first == '0';
    double value = 0;
    if (count == 0 || count > MOST_DECIMAL_DIGITS || !ends_word(*end) ||
        !decimal_to_double(digits, exponent + written, &value))
        return scan_unusual_number(at, out);
    *out = value * (1 - 2 * negative); // a branch on the sign would often be guessed wrong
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
