// The values of an algorithm's parameters, from text.
#include "stippel/run.h"

#include "base/error.h"

#include <string.h>

static bool read_word(const char *words, const char *text, double *value) {
    g_auto(GStrv) list = g_strsplit(words ? words : "", "|", -1);
    for (char **word = list; *word; word++)
        if (g_ascii_strcasecmp(*word, text) == 0)
            *value = (double)(word - list);
    return !isnan(*value);
}

static double metres_in(const char *unit) {
    static const struct {
        const char *name;
        double metres;
    } UNITS[] = {{"", 1},
                 {"m", 1},
                 {"cm", 0.01},
                 {"mm", 0.001},
                 {"km", 1000},
                 {"ft", 0.3048},
                 {"us-ft", 1200.0 / 3937}};
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++)
        if (g_ascii_strcasecmp(unit, UNITS[i].name) == 0)
            return UNITS[i].metres;
    return NAN;
}

static bool read_number(const stp_parameter *parameter, const char *text, double *value) {
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    char *end = NULL;
    *value = g_ascii_strtod(trimmed, &end);
    *value *= parameter->kind == STP_LENGTH ? metres_in(end + strspn(end, " ")) : *end ? NAN : 1;
    return end != trimmed && isfinite(*value) &&
           (parameter->kind != STP_WHOLE_NUMBER || *value == floor(*value)) &&
           ((parameter->min == 0 && parameter->max == 0) ||
            (*value >= parameter->min && *value <= parameter->max));
}

bool stp_parameter_read(const stp_parameter *parameter, const char *text, double *value, stp_error *error) {
    const stp_parameter_kind kind = parameter->kind;
    const char *words = kind == STP_SWITCH ? "false|true" : parameter->choices;
    double read = NAN;
    if (kind == STP_TEXT || kind == STP_PATH ||
        (kind == STP_SWITCH || kind == STP_CHOICE ? read_word(words, text, &read)
                                                  : read_number(parameter, text, &read))) {
        *(value ? value : &read) = read;
        return true;
    }
    g_autoptr(GString) wanted = g_string_new(kind == STP_NUMBER         ? "a number"
                                             : kind == STP_WHOLE_NUMBER ? "a whole number"
                                             : kind == STP_LENGTH       ? "a length"
                                                                        : words);
    g_string_replace(wanted, "|", ", ", 0);
    if (kind <= STP_LENGTH && (parameter->min != 0 || parameter->max != 0))
        g_string_append_printf(wanted, " from %g to %g", parameter->min, parameter->max);
    return FAIL(error, STP_ERROR_ARGUMENT, "%s takes %s%s, not \"%s\"", parameter->name, wanted->str,
                kind == STP_LENGTH ? " in metres, or with a unit such as 3ft" : "", text);
}
