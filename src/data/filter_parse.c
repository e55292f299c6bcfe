// From the loosest binding to the tightest: or, and, not, comparisons and `in`, sums, products, signs.
#include "data/filter.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

enum { DEEPEST_NESTING = 64, MOST_STEPS = 4096 };

typedef struct {
    const char *text, *at;
    GArray *steps;
    int nesting;
    stp_error *error;
} parser;

static int column_of(const parser *state) {
    return (int)g_utf8_pointer_to_offset(state->text, state->at) + 1;
}

static bool refuse(parser *state, const char *problem) {
    error_set(state->error, STP_ERROR_ARGUMENT, "the filter has a mistake at column %d: %s", column_of(state),
              problem);
    if (state->error)
        state->error->column = column_of(state);
    return false;
}

static bool is_name_character(const char *at) {
    return *at == '_' || g_unichar_isalnum(g_utf8_get_char(at));
}

static void skip_spaces(parser *state) {
    while (g_unichar_isspace(g_utf8_get_char(state->at)))
        state->at = g_utf8_next_char(state->at);
}

// Takes the symbol, or the whole word in any letter case, if it comes next.
static bool take(parser *state, const char *token) {
    skip_spaces(state);
    size_t length = strlen(token);
    if (g_ascii_strncasecmp(state->at, token, length) != 0 ||
        (g_ascii_isalpha(token[0]) && is_name_character(state->at + length)))
        return false;
    state->at += length;
    return true;
}

static bool emit(parser *state, filter_action action) {
    g_array_append_vals(state->steps, &(filter_step){.action = action}, 1);
    return state->steps->len <= MOST_STEPS || refuse(state, "it is too long");
}

// Repeats the steps of an operand that is compared several times.
static void emit_again(parser *state, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        filter_step step = g_array_index(state->steps, filter_step, i);
        g_array_append_val(state->steps, step);
    }
}

static bool parse_or(parser *state);

// A name may end in an index, and any name may stand in quotes.
static bool parse_name(parser *state) {
    filter_step step = {.action = PUSH_FIELD, .column = column_of(state)};
    const char *start = state->at, *end = start;
    bool quoted = strchr("\"'`", *start) != NULL;
    if (quoted) {
        end = strchr(++start, *state->at);
        if (!end)
            return refuse(state, "this quote is never closed");
    } else {
        while (is_name_character(end))
            end = g_utf8_next_char(end);
        size_t digits = *end == '[' ? strspn(end + 1, "0123456789") : 0;
        end += digits > 0 && end[digits + 1] == ']' ? digits + 2 : 0;
    }
    text_copy(step.name, sizeof step.name, start, (size_t)(end - start));
    state->at = end + quoted;
    g_array_append_val(state->steps, step);
    return true;
}

static bool parse_number(parser *state) {
    char *end = NULL;
    filter_step step = {
        .action = PUSH_NUMBER, .number = g_ascii_strtod(state->at, &end), .column = column_of(state)};
    if (end == state->at || !isfinite(step.number) || is_name_character(end) || *end == '.')
        return refuse(state, "this is not a number");
    state->at = end;
    g_array_append_val(state->steps, step);
    return true;
}

static bool parse_nested(parser *state, bool (*parse)(parser *state)) {
    bool parsed =
        ++state->nesting <= DEEPEST_NESTING ? parse(state) : refuse(state, "it is nested too deeply");
    state->nesting--;
    return parsed;
}

static bool parse_rest_of_brackets(parser *state) {
    return parse_nested(state, parse_or) && (take(state, ")") || refuse(state, "expected \")\""));
}

static bool parse_value(parser *state) {
    if (take(state, "-"))
        return parse_nested(state, parse_value) && emit(state, DO_NEGATE);
    if (take(state, "+"))
        return parse_nested(state, parse_value);
    if (take(state, "("))
        return parse_rest_of_brackets(state);
    const char *start = state->at;
    if (take(state, "abs") && take(state, "("))
        return parse_rest_of_brackets(state) && emit(state, DO_ABSOLUTE);
    state->at = start;
    if (g_ascii_isdigit(*start) || *start == '.')
        return parse_number(state);
    if (*start && (is_name_character(start) || strchr("\"'`", *start)))
        return parse_name(state);
    return refuse(state, "expected a field or a number");
}

typedef struct {
    const char *token;
    filter_action action;
} binary_operator;

// Longer tokens come before those that they begin with.
static const binary_operator *take_operator(parser *state, const binary_operator *operators) {
    for (; operators->token; operators++)
        if (take(state, operators->token))
            return operators;
    return NULL;
}

static bool parse_series(parser *state, const binary_operator *operators,
                         bool (*parse_operand)(parser *state)) {
    if (!parse_operand(state))
        return false;
    for (const binary_operator *found; (found = take_operator(state, operators));)
        if (!parse_operand(state) || !emit(state, found->action))
            return false;
    return true;
}

static bool parse_product(parser *state) {
    static const binary_operator OPERATORS[] = {
        {"*", DO_MULTIPLY}, {"/", DO_DIVIDE}, {"%", DO_REMAINDER}, {0}};
    return parse_series(state, OPERATORS, parse_value);
}

static bool parse_sum(parser *state) {
    static const binary_operator OPERATORS[] = {{"+", DO_ADD}, {"-", DO_SUBTRACT}, {0}};
    return parse_series(state, OPERATORS, parse_product);
}

// The operand's steps, from `first` on, have been emitted once.
static bool parse_list(parser *state, size_t first, bool negated) {
    size_t end = state->steps->len;
    const char *closing = take(state, "(") ? ")" : take(state, "[") ? "]" : NULL;
    if (!closing)
        return refuse(state, "expected a list, such as (2, 6)");
    for (bool later = false; !later || take(state, ","); later = true) {
        if (later)
            emit_again(state, first, end);
        if (!parse_sum(state) || !emit(state, negated ? DO_UNEQUAL : DO_EQUAL) ||
            (later && !emit(state, negated ? DO_AND : DO_OR)))
            return false;
    }
    return take(state, closing) || refuse(state, "expected a comma or the end of the list");
}

// `1 < z < 5` means what it says.
static bool parse_comparison(parser *state) {
    static const binary_operator OPERATORS[] = {{"==", DO_EQUAL},   {"!=", DO_UNEQUAL},  {"<>", DO_UNEQUAL},
                                                {"<=", DO_AT_MOST}, {">=", DO_AT_LEAST}, {"<", DO_LESS},
                                                {">", DO_GREATER},  {"=", DO_EQUAL},     {0}};
    size_t first = state->steps->len, end = first;
    if (!parse_sum(state))
        return false;
    const char *after = state->at;
    bool negated = take(state, "not");
    if (take(state, "in"))
        return parse_list(state, first, negated);
    state->at = after;
    bool later = false;
    for (const binary_operator *found; (found = take_operator(state, OPERATORS)); later = true) {
        if (later)
            emit_again(state, first, end);
        first = state->steps->len;
        if (!parse_sum(state))
            return false;
        end = state->steps->len;
        if (!emit(state, found->action) || (later && !emit(state, DO_AND)))
            return false;
    }
    return true;
}

static bool parse_not(parser *state) {
    if (take(state, "!") || take(state, "not"))
        return parse_nested(state, parse_not) && emit(state, DO_NOT);
    return parse_comparison(state);
}

static bool parse_and(parser *state) {
    static const binary_operator OPERATORS[] = {{"&&", DO_AND}, {"&", DO_AND}, {"and", DO_AND}, {0}};
    return parse_series(state, OPERATORS, parse_not);
}

static bool parse_or(parser *state) {
    static const binary_operator OPERATORS[] = {{"||", DO_OR}, {"|", DO_OR}, {"or", DO_OR}, {0}};
    return parse_series(state, OPERATORS, parse_and);
}

static bool check_steps(parser *state) {
    int number_columns[FILTER_STACK + 1] = {0}; // of the values on the stack that are bare numbers
    int depth = 0;
    for (size_t i = 0; i < state->steps->len; i++) {
        const filter_step *step = &g_array_index(state->steps, filter_step, i);
        // `class == 2 || 6` would let every point through.
        int bare = step->action >= DO_AND ? MAX(number_columns[depth], number_columns[depth - 1]) : 0;
        if (bare > 0 || (step->action == PUSH_NUMBER && state->steps->len == 1)) {
            state->at = g_utf8_offset_to_pointer(state->text, MAX(bare, step->column) - 1);
            return refuse(state,
                          "a number alone is no condition; for several values write `class in (2, 6)`");
        }
        depth += step->action <= PUSH_FIELD ? 1 : step->action <= DO_NOT ? 0 : -1;
        if (depth > FILTER_STACK)
            return refuse(state, "it is nested too deeply");
        number_columns[depth] = step->action == PUSH_NUMBER ? step->column : 0;
    }
    return true;
}

bool filter_parse(filter *out, const char *text, stp_error *error) {
    *out = (filter){0};
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(filter_step));
    parser state = {valid, valid, steps, 0, error};
    skip_spaces(&state);
    if (*state.at && !parse_or(&state))
        return false;
    skip_spaces(&state);
    if (*state.at)
        return refuse(&state, *state.at == ','   ? "decimals take a point, and lists go in `in (...)`"
                              : *state.at == ')' ? "this bracket was never opened"
                                                 : "expected an operator, such as && or ==");
    if (!check_steps(&state))
        return false;
    out->steps = g_array_steal(steps, &out->count);
    return true;
}

void filter_free(filter *expression) {
    g_free(expression->steps);
    *expression = (filter){0};
}
