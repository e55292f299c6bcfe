// Filter expressions, such as `class == 2 && z > 10`.
#pragma once

#include "base/error.h"
#include "data/schema.h"

typedef enum {
    PUSH_NUMBER,
    PUSH_FIELD,
    DO_NEGATE,
    DO_ABSOLUTE,
    DO_NOT,
    DO_ADD,
    DO_SUBTRACT,
    DO_MULTIPLY,
    DO_DIVIDE,
    DO_REMAINDER,
    DO_EQUAL,
    DO_UNEQUAL,
    DO_LESS,
    DO_AT_MOST,
    DO_GREATER,
    DO_AT_LEAST,
    DO_AND,
    DO_OR,
} filter_action;

typedef struct {
    filter_action action;
    double number;
    char name[STP_NAME_SIZE];
    int column; // where it stands in the text
} filter_step;

enum { FILTER_STACK = 24 };

// Steps for a stack of values. It never changes, so any thread may use it.
typedef struct {
    filter_step *steps;
    size_t count;
} filter;

// An empty text gives no steps, which let every point pass. Mistakes come with the error's column set.
bool filter_parse(filter *out, const char *text, stp_error *error);
void filter_free(filter *expression);

// Fails on a field that none of the layouts has.
bool filter_check(const filter *expression, const schema *const *layouts, size_t count, stp_error *error);

void filter_add_columns(const filter *expression, const schema *layout, column_set *columns);

// Sets a byte for each point to 1 if it passes, and else to 0. A field that the layout or the columns lack
// has no value, and no comparison holds for that.
void filter_apply(const filter *expression, const schema *layout, void *const *columns, size_t count,
                  uint8_t *passes);
