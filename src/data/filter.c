#include "data/filter.h"

#include <math.h>

enum { AT_A_TIME = 128 };

bool filter_check(const filter *expression, const schema *const *layouts, size_t count, stp_error *error) {
    for (const filter_step *step = expression->steps;
         count > 0 && step < expression->steps + expression->count; step++) {
        bool known = step->action != PUSH_FIELD;
        for (size_t i = 0; !known && i < count; i++)
            known = schema_find(layouts[i], step->name) != NULL;
        if (known)
            continue;
        g_autofree char *names = schema_field_names(layouts[0]);
        error_set(error, STP_ERROR_ARGUMENT,
                  "the filter has a mistake at column %d: there is no field \"%s\"; there are %s",
                  step->column, step->name, names);
        if (error)
            error->column = step->column;
        return false;
    }
    return true;
}

void filter_add_columns(const filter *expression, const schema *layout, column_set *columns) {
    for (const filter_step *step = expression->steps; step < expression->steps + expression->count; step++) {
        const field *found = step->action == PUSH_FIELD ? schema_find(layout, step->name) : NULL;
        if (found)
            column_set_add(columns, found->column);
    }
}

#define FOR_EACH_VALUE(action, result)                                                                       \
    case action:                                                                                             \
        for (size_t i = 0; i < count; i++) {                                                                 \
            double a = left[i], b = right[i];                                                                \
            (void)b;                                                                                         \
            left[i] = (result);                                                                              \
        }                                                                                                    \
        break;

// A value holds if it is neither zero nor missing.
#define HOLDS(value) (fabs(value) > 0)

static void combine(filter_action action, double *left, const double *right, size_t count) {
    switch (action) {
        FOR_EACH_VALUE(DO_NEGATE, -a)
        FOR_EACH_VALUE(DO_ABSOLUTE, fabs(a))
        FOR_EACH_VALUE(DO_NOT, HOLDS(a) ? 0.0 : 1.0)
        FOR_EACH_VALUE(DO_ADD, a + b)
        FOR_EACH_VALUE(DO_SUBTRACT, a - b)
        FOR_EACH_VALUE(DO_MULTIPLY, a * b)
        FOR_EACH_VALUE(DO_DIVIDE, a / b)
        FOR_EACH_VALUE(DO_REMAINDER, fmod(a, b))
        FOR_EACH_VALUE(DO_EQUAL, a == b ? 1.0 : 0.0)
        FOR_EACH_VALUE(DO_UNEQUAL, ((a < b) | (a > b)) ? 1.0 : 0.0)
        FOR_EACH_VALUE(DO_LESS, a < b ? 1.0 : 0.0)
        FOR_EACH_VALUE(DO_AT_MOST, a <= b ? 1.0 : 0.0)
        FOR_EACH_VALUE(DO_GREATER, a > b ? 1.0 : 0.0)
        FOR_EACH_VALUE(DO_AT_LEAST, a >= b ? 1.0 : 0.0)
        FOR_EACH_VALUE(DO_AND, (HOLDS(a) & HOLDS(b)) ? 1.0 : 0.0)
        FOR_EACH_VALUE(DO_OR, (HOLDS(a) | HOLDS(b)) ? 1.0 : 0.0)
    default:
        break;
    }
}

typedef struct {
    const field *found;
    double number;
} operand;

// A number beside a field of floats is taken as a float, or `width == 0.1` could never hold.
static operand *find_operands(const filter *expression, const schema *layout, void *const *columns) {
    operand *operands = g_new0(operand, expression->count);
    for (size_t i = 0; i < expression->count; i++) {
        const filter_step *step = &expression->steps[i];
        const field *found = step->action == PUSH_FIELD ? schema_find(layout, step->name) : NULL;
        operands[i] = (operand){found && columns[found->column] ? found : NULL,
                                step->action == PUSH_NUMBER ? step->number : NAN};
        if (step->action < DO_EQUAL || step->action > DO_AT_LEAST)
            continue;
        size_t last = i - 1 - (expression->steps[i - 1].action == DO_NEGATE);
        for (size_t side = 0; side < 2; side++) {
            const field *beside = operands[last - side].found;
            double *number = &operands[last - 1 + side].number;
            if (beside && beside->type == TYPE_F32 && beside->scale == 1 && beside->offset == 0 &&
                fabs(*number) < G_MAXFLOAT)
                *number = (float)*number;
        }
    }
    return operands;
}

void filter_apply(const filter *expression, const schema *layout, void *const *columns, size_t count,
                  uint8_t *passes) {
    g_autofree operand *operands = find_operands(expression, layout, columns);
    double stack[FILTER_STACK + 1][AT_A_TIME] = {0};
    for (size_t first = 0; first < count; first += AT_A_TIME) {
        size_t some = MIN(AT_A_TIME, count - first), depth = 0;
        for (size_t i = 0; i < expression->count; i++) {
            filter_action action = expression->steps[i].action;
            if (action > PUSH_FIELD) {
                depth -= action > DO_NOT;
                combine(action, stack[depth], stack[depth + (action > DO_NOT)], some);
            } else if (operands[i].found) {
                field_values(operands[i].found, columns, first, some, stack[++depth]);
            } else {
                depth++;
                for (size_t point = 0; point < some; point++)
                    stack[depth][point] = operands[i].number;
            }
        }
        for (size_t point = 0; point < some; point++)
            passes[first + point] = depth == 0 || HOLDS(stack[1][point]);
    }
}
