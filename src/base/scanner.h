// Words and numbers from text in memory that ends with a NUL. Lines may end in any way, and a decimal comma
// is as good as a point.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Each takes the position and moves it on.

static inline bool is_line_break(char character) {
    return character == '\n' || character == '\r';
}

// A backslash at the end of a line joins the next to it.
static inline void scan_blanks(const char **at) {
    for (;;) {
        while (**at == ' ' || **at == '\t')
            ++*at;
        if (**at != '\\' || !is_line_break((*at)[1]))
            return;
        *at += (*at)[1] == '\r' && (*at)[2] == '\n' ? 3 : 2;
    }
}

// A comment, from "#" on, is not counted.
static inline bool scan_line_ends(const char **at) {
    scan_blanks(at);
    return is_line_break(**at) || **at == '#' || **at == '\0';
}

// To the line's end.
void scan_past_line(const char **at);

// Over blanks, empty lines and comments. False at the end of the text.
bool scan_to_content(const char **at);

// These skip blanks first, and move on only if they succeed. A word matches in any letter case.
bool scan_word(const char **at, const char *word);
bool scan_number(const char **at, double *out);
bool scan_integer(const char **at, int64_t *out);

// The next word, or the rest of the line, without blanks around it. Free it with g_free.
char *scan_any_word(const char **at);
char *scan_rest(const char **at);

// From 1.
size_t line_number(const char *text, const char *at);
