// Words and numbers from text in memory that ends with a NUL. Lines may end in any way, and a decimal comma
// is as good as a point.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Each takes the position and moves it on.

static inline bool is_line_break(char character) {
    return character == '\n' || character == '\r';
}

static inline bool ends_word(char character) {
    return (unsigned char)character <= ' ' || character == '#' || character == '\\';
}

// A backslash at the end of a line joins the next to it.
static inline void scan_blanks(const char **at) {
    const char *next = *at;
    for (;;) {
        while (*next == ' ' || *next == '\t')
            next++;
        if (*next != '\\' || !is_line_break(next[1]))
            break;
        next += next[1] == '\r' && next[2] == '\n' ? 3 : 2;
    }
    *at = next;
}

// A comment, from "#" on, is not counted.
static inline bool scan_line_ends(const char **at) {
    scan_blanks(at);
    return is_line_break(**at) || **at == '#' || **at == '\0';
}

// To the line's end.
static inline void scan_past_line(const char **at) {
    if (!is_line_break(**at))
        *at += strcspn(*at, "\r\n");
}

// Over blanks, empty lines and comments. False at the end of the text.
static inline bool scan_to_content(const char **at) {
    const char *next = *at;
    while (scan_line_ends(&next) && *next) {
        if (*next == '#')
            scan_past_line(&next);
        else
            next++;
    }
    *at = next;
    return *next != '\0';
}

// Appends them to `value`, which may wrap.
static inline const char *take_digits(const char *at, uint64_t *value) {
    uint64_t sum = *value;
    for (unsigned digit; (digit = (unsigned char)*at - (unsigned)'0') < 10; at++)
        sum = sum * 10 + digit;
    *value = sum;
    return at;
}

// These skip blanks first, and move on only if they succeed. A word matches in any letter case.
static inline bool scan_word(const char **at, const char *word) {
    scan_blanks(at);
    const char *end = *at;
    for (; *word && (*end | 0x20) == (*word | 0x20); word++)
        end++;
    if (*word || !ends_word(*end))
        return false;
    *at = end;
    return true;
}

static inline bool scan_integer(const char **at, int64_t *out) {
    scan_blanks(at);
    uint64_t value = 0;
    const char *first = *at, sign = *first;
    if (sign == '-' || sign == '+')
        first++;
    const char *end = take_digits(first, &value);
    if (end == first || end - first > 18 || !(ends_word(*end) || *end == '/'))
        return false;
    *out = sign == '-' ? -(int64_t)value : (int64_t)value;
    *at = end;
    return true;
}

bool scan_number(const char **at, double *out);

// The next word, or the rest of the line, without blanks around it. Free it with g_free.
char *scan_any_word(const char **at);
char *scan_rest(const char **at);

// From 1.
size_t line_number(const char *text, const char *at);
