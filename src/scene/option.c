// The values of options, from text and to text.
#include "stippel/option.h"

#include "base/error.h"
#include "base/text.h"
#include "data/filter.h"

#include <math.h>
#include <string.h>

enum { MOST_NUMBERS = 6 };

typedef union {
    bool on;
    double numbers[MOST_NUMBERS];
    stp_curve curve;
    uint32_t color;
    uint64_t classes[4];
    char text[STP_FILTER_SIZE];
} option_value;

static size_t value_bytes(const stp_option *option) {
    static const size_t BYTES[] = {
        [STP_OPTION_SWITCH] = sizeof(bool),          [STP_OPTION_NUMBER] = sizeof(double),
        [STP_OPTION_RANGE] = 2 * sizeof(double),     [STP_OPTION_NAME] = STP_NAME_SIZE,
        [STP_OPTION_CHOICE] = STP_NAME_SIZE,         [STP_OPTION_COLOR] = sizeof(uint32_t),
        [STP_OPTION_CLASSES] = 4 * sizeof(uint64_t), [STP_OPTION_FILTER] = STP_FILTER_SIZE,
        [STP_OPTION_FILE] = STP_PATH_SIZE,           [STP_OPTION_NUMBERS] = sizeof(double),
        [STP_OPTION_TEXT] = STP_NAME_SIZE,           [STP_OPTION_OPACITIES] = sizeof(stp_curve),
        [STP_OPTION_COLORS] = sizeof(stp_curve)};
    return BYTES[option->type] * MAX(option->count, 1);
}

const stp_option *stp_option_find(const stp_option *options, const char *name) {
    for (; options->name; options++)
        if (strcmp(options->name, name) == 0)
            return options;
    return NULL;
}

static bool takes_auto(const stp_option *option) {
    return strcmp(option->default_value, "auto") == 0;
}

// Returns what follows the number and any spaces, or NULL if there is no finite number.
static const char *parse_number(const char *text, double *number) {
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    return end != text && isfinite(*number) ? end + strspn(end, " ") : NULL;
}

static bool parse_numbers(const char *text, size_t count, double *numbers) {
    text = parse_number(text, numbers);
    for (size_t i = 1; i < count; i++)
        text = text && *text == ',' ? parse_number(text + 1, &numbers[i]) : NULL;
    return text && !*text;
}

// Points of the same value keep their order, and so make a step.
static bool parse_curve(const char *text, bool colors, stp_curve *curve) {
    g_auto(GStrv) pieces = g_strsplit(text, ",", -1);
    for (char **piece = pieces; *piece; piece++) {
        stp_curve_point point = {0};
        const char *rest = parse_number(g_strstrip(*piece), &point.value);
        if (!rest || *rest != ':' || curve->count == STP_MOST_CURVE_POINTS ||
            !(colors
                  ? text_parse_color(rest + 1 + strspn(rest + 1, " "), &point.color)
                  : parse_numbers(rest + 1, 1, &point.opacity) && point.opacity >= 0 && point.opacity <= 1))
            return false;
        size_t place = curve->count++;
        for (; place > 0 && curve->points[place - 1].value > point.value; place--)
            curve->points[place] = curve->points[place - 1];
        curve->points[place] = point;
    }
    return curve->count > 0;
}

static bool parse_classes(const char *text, uint64_t classes[4]) {
    g_auto(GStrv) pieces = g_strsplit(text, ",", -1);
    for (char **piece = pieces; *piece; piece++) {
        guint64 code = 0;
        if (!g_ascii_string_to_unsigned(g_strstrip(*piece), 10, 0, 255, &code, NULL))
            return false;
        classes[code / 64] |= UINT64_C(1) << code % 64;
    }
    return true;
}

// Choices may be typed in any case, and "grey" is "gray".
static const char *find_choice(const stp_option *option, const char *value) {
    for (const char *const *choice = option->choices; *choice; choice++)
        if (g_ascii_strcasecmp(g_ascii_strcasecmp(value, "grey") == 0 ? "gray" : value, *choice) == 0)
            return *choice;
    return NULL;
}

// Returns NULL, or what the option takes instead. Free that with g_free.
static char *parse_value(const stp_option *option, const char *text, option_value *out) {
    bool automatic = takes_auto(option) && strcmp(text, "auto") == 0;
    const char *rest = NULL, *or_auto = takes_auto(option) ? "auto or " : "";
    switch (option->type) {
    case STP_OPTION_SWITCH:
        out->on = strcmp(text, "true") == 0;
        return out->on || strcmp(text, "false") == 0 ? NULL : g_strdup("true or false");
    case STP_OPTION_NUMBER:
        rest = automatic ? NULL : parse_number(text, out->numbers);
        return automatic ||
                       (rest && !*rest && out->numbers[0] >= option->min && out->numbers[0] <= option->max)
                   ? NULL
                   : g_strdup_printf("%sa number from %g to %g", or_auto, option->min, option->max);
    case STP_OPTION_RANGE:
        out->numbers[0] = out->numbers[1] = NAN;
        return automatic || (parse_numbers(text, 2, out->numbers) && out->numbers[0] != out->numbers[1])
                   ? NULL
                   : g_strdup("auto or two different numbers, such as 0,25.5");
    case STP_OPTION_NUMBERS:
        for (size_t i = 0; i < option->count; i++)
            out->numbers[i] = NAN;
        return strcmp(text, option->default_value) == 0 || parse_numbers(text, option->count, out->numbers)
                   ? NULL
               : option->count == 1 ? g_strdup_printf("%s or a number", option->default_value)
                                    : g_strdup_printf("%s or %zu numbers, %s", option->default_value,
                                                      option->count, option->placeholder);
    case STP_OPTION_OPACITIES:
    case STP_OPTION_COLORS:
        return automatic || parse_curve(text, option->type == STP_OPTION_COLORS, &out->curve)
                   ? NULL
                   : g_strdup_printf("auto or up to %d pairs of a value and %s", STP_MOST_CURVE_POINTS,
                                     option->type == STP_OPTION_COLORS
                                         ? "a colour, such as 100:red,400:#fff0e0"
                                         : "an opacity from 0 to 1, such as 100:0,400:0.8");
    case STP_OPTION_NAME:
        // A field may be called "Intensity" beside the standard one, so only the others ignore case.
        rest = g_ascii_strcasecmp(text, "intensity") == 0 ? NULL : find_choice(option, text);
        text_copy(out->text, STP_NAME_SIZE, rest ? rest : text, SIZE_MAX);
        return out->text[0] ? NULL : g_strdup("a name");
    case STP_OPTION_CHOICE:
        rest = find_choice(option, text);
        g_strlcpy(out->text, rest ? rest : "", STP_NAME_SIZE);
        return rest ? NULL : g_strjoinv(", ", (char **)option->choices);
    case STP_OPTION_TEXT:
        rest = find_choice(option, text);
        return g_strlcpy(out->text, rest ? rest : text, STP_NAME_SIZE) < STP_NAME_SIZE &&
                       (rest || option->accepts(text))
                   ? NULL
                   : g_strdup(option->accepted);
    case STP_OPTION_COLOR:
        if (takes_auto(option))
            return automatic || text_parse_color(text, &out->color)
                       ? NULL
                       : g_strdup("auto, a name such as red or white, or #rrggbb");
        return g_ascii_strcasecmp(text, "transparent") == 0 || text_parse_color(text, &out->color)
                   ? NULL
                   : g_strdup("a name such as black or white, #rrggbb or transparent");
    case STP_OPTION_CLASSES:
        return parse_classes(text, out->classes) ? NULL
                                                 : g_strdup("class numbers from 0 to 255, such as 7,18");
    default:
        return g_strlcpy(out->text, text, value_bytes(option)) < value_bytes(option)
                   ? NULL
                   : g_strdup_printf("at most %zu bytes", value_bytes(option) - 1);
    }
}

static bool check_filter(const char *text, stp_error *error) {
    filter parsed;
    if (strlen(text) >= STP_FILTER_SIZE)
        return FAIL(error, STP_ERROR_ARGUMENT, "the filter is longer than the limit of %d bytes",
                    STP_FILTER_SIZE - 1);
    if (!filter_parse(&parsed, text, error))
        return false;
    filter_free(&parsed);
    return true;
}

bool stp_option_set(const stp_option *option, void *style, const char *value, stp_error *error) {
    if (option->type == STP_OPTION_FILTER && !check_filter(value, error))
        return false;
    option_value parsed;
    memset(&parsed, 0, sizeof parsed);
    g_autofree char *expected = parse_value(option, value, &parsed);
    if (expected)
        return FAIL(error, STP_ERROR_ARGUMENT, "%s takes %s, not \"%s\"", option->name, expected, value);
    memcpy((char *)style + option->offset, &parsed, value_bytes(option));
    return true;
}

char *stp_option_text(const stp_option *option, const void *style, char out[STP_FILTER_SIZE]) {
    option_value value;
    memcpy(&value, (const char *)style + option->offset, value_bytes(option));
    char numbers[2][STP_NUMBER_TEXT_SIZE];
    g_autoptr(GString) text = g_string_new(NULL);
    switch (option->type) {
    case STP_OPTION_SWITCH:
        g_string_append(text, value.on ? "true" : "false");
        break;
    case STP_OPTION_NUMBER:
        g_string_append(text, takes_auto(option) && value.numbers[0] == 0
                                  ? "auto"
                                  : stp_format_number(numbers[0], value.numbers[0]));
        break;
    case STP_OPTION_RANGE:
    case STP_OPTION_NUMBERS:
        for (size_t i = 0; !isnan(value.numbers[0]) && i < value_bytes(option) / sizeof(double); i++)
            g_string_append_printf(text, "%s%s", i > 0 ? "," : "",
                                   stp_format_number(numbers[0], value.numbers[i]));
        break;
    case STP_OPTION_OPACITIES:
    case STP_OPTION_COLORS:
        for (const stp_curve_point *point = value.curve.points;
             point < value.curve.points + value.curve.count; point++)
            g_string_append_printf(
                text, "%s%s:%s", text->len ? "," : "", stp_format_number(numbers[0], point->value),
                option->type == STP_OPTION_COLORS ? text_format_color(numbers[1], point->color)
                                                  : stp_format_number(numbers[1], point->opacity));
        break;
    case STP_OPTION_COLOR:
        g_string_append(text, value.color          ? text_format_color(numbers[0], value.color)
                              : takes_auto(option) ? "auto"
                                                   : "transparent");
        break;
    case STP_OPTION_CLASSES:
        for (unsigned code = 0; code < 256; code++)
            if (value.classes[code / 64] >> code % 64 & 1)
                g_string_append_printf(text, "%s%u", text->len ? "," : "", code);
        break;
    default:
        g_string_append(text, value.text);
    }
    g_strlcpy(out, text->len ? text->str : option->default_value, STP_FILTER_SIZE);
    return out;
}
