#include "stippel/style.h"

#include "base/error.h"
#include "base/text.h"
#include "data/filter.h"

#include <math.h>
#include <string.h>

static const stp_option OPTIONS[] = {
    {"color", "Colour", "Colour by rgb, height, intensity, class or any field", "FIELD", STP_OPTION_NAME,
     "auto", (const char *const[]){"auto", "rgb", "height", "intensity", "class", NULL}, 0, 0,
     offsetof(stp_style, color)},
    {"colormap", "Colour map", "The colours for heights and other numbers", "NAME", STP_OPTION_CHOICE, "auto",
     (const char *const[]){"auto", "altitude", "viridis", "magma", "cividis", "coolwarm", "gray", NULL}, 0, 0,
     offsetof(stp_style, colormap)},
    {"range", "Range", "The values at the two ends of the colour map", "LO,HI", STP_OPTION_RANGE, "auto",
     NULL, 0, 0, offsetof(stp_style, range)},
    {"point-size", "Point size", "The width of a point; auto makes surfaces look closed", "PIXELS",
     STP_OPTION_NUMBER, "auto", NULL, 1, 32, offsetof(stp_style, point_size)},
    {"edl", "Eye-dome lighting", "Shading that brings out shapes and edges", NULL, STP_OPTION_SWITCH, "true",
     NULL, 0, 0, offsetof(stp_style, edl)},
    {"background", "Background", "A colour's name, #rrggbb or transparent", "COLOR", STP_OPTION_COLOR,
     "black", (const char *const[]){"black", "white", NULL}, 0, 0, offsetof(stp_style, background)},
    {"hide-classes", "Hidden classes", "Leave out these classes, such as 7,18", "LIST", STP_OPTION_CLASSES,
     "", NULL, 0, 0, offsetof(stp_style, hidden_classes)},
    {"where", "Filter", "Only the points for which this holds, such as 'class == 2 && z > 10'", "EXPR",
     STP_OPTION_FILTER, "", NULL, 0, 0, offsetof(stp_style, where)},
    {"bare", "No overlays", "Draw no legend, scale bar or axes", NULL, STP_OPTION_SWITCH, "false", NULL, 0, 0,
     offsetof(stp_style, bare)},
    {"all-points", "All points", "Draw every point in every frame, with no level of detail", NULL,
     STP_OPTION_SWITCH, "false", NULL, 0, 0, offsetof(stp_style, all_points)},
    {0},
};

const stp_option *stp_style_options(void) {
    return OPTIONS;
}

const stp_option *stp_style_option(const char *name) {
    for (const stp_option *option = OPTIONS; option->name; option++)
        if (strcmp(option->name, name) == 0)
            return option;
    return NULL;
}

stp_style stp_style_default(void) {
    stp_style style = {0};
    for (const stp_option *option = OPTIONS; option->name; option++)
        stp_style_set(&style, option->name, option->default_value, NULL);
    return style;
}

// Returns what follows the number and any spaces, or NULL if there is no finite number.
static const char *parse_number(const char *text, double *number) {
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    return end != text && isfinite(*number) ? end + strspn(end, " ") : NULL;
}

static bool parse_range(const char *text, double range[2]) {
    text = parse_number(text, &range[0]);
    text = text && *text == ',' ? parse_number(text + 1, &range[1]) : NULL;
    return text && !*text && range[0] != range[1];
}

static bool parse_color(const char *text, uint32_t *color) {
    static const struct {
        const char *name;
        uint32_t color;
    } NAMED[] = {
        {"transparent", 0},     {"black", 0xFF000000},  {"white", 0xFFFFFFFF}, {"gray", 0xFF808080},
        {"grey", 0xFF808080},   {"silver", 0xFFC0C0C0}, {"red", 0xFFFF0000},   {"green", 0xFF008000},
        {"blue", 0xFF0000FF},   {"yellow", 0xFFFFFF00}, {"cyan", 0xFF00FFFF},  {"magenta", 0xFFFF00FF},
        {"orange", 0xFFFFA500}, {"purple", 0xFF800080}, {"navy", 0xFF000080},  {"skyblue", 0xFF87CEEB},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(NAMED); i++) {
        *color = NAMED[i].color;
        if (g_ascii_strcasecmp(text, NAMED[i].name) == 0)
            return true;
    }
    guint64 digits = 0;
    if (text[0] != '#' || strlen(text) != 7 ||
        !g_ascii_string_to_unsigned(text + 1, 16, 0, 0xFFFFFF, &digits, NULL))
        return false;
    *color = 0xFF000000 | (uint32_t)digits;
    return true;
}

static bool parse_classes(const char *text, uint64_t classes[4]) {
    memset(classes, 0, 4 * sizeof *classes);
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
static char *parse_value(const stp_option *option, const char *value, void *place) {
    bool automatic = strcmp(value, "auto") == 0;
    double *numbers = place;
    const char *rest = NULL;
    switch (option->type) {
    case STP_OPTION_SWITCH:
        *(bool *)place = strcmp(value, "true") == 0;
        return *(bool *)place || strcmp(value, "false") == 0 ? NULL : g_strdup("true or false");
    case STP_OPTION_NUMBER:
        *numbers = 0;
        rest = automatic ? NULL : parse_number(value, numbers);
        return automatic || (rest && !*rest && *numbers >= option->min && *numbers <= option->max)
                   ? NULL
                   : g_strdup_printf("auto or a number from %g to %g", option->min, option->max);
    case STP_OPTION_RANGE:
        numbers[0] = numbers[1] = NAN;
        return automatic || parse_range(value, numbers)
                   ? NULL
                   : g_strdup("auto or two different numbers, such as 0,25.5");
    case STP_OPTION_NAME:
        // A field may be called "Intensity" beside the standard one, so only the others ignore case.
        rest = g_ascii_strcasecmp(value, "intensity") == 0 ? NULL : find_choice(option, value);
        text_copy(place, STP_NAME_SIZE, rest ? rest : value, SIZE_MAX);
        return *(char *)place ? NULL : g_strdup("a name");
    case STP_OPTION_CHOICE:
        rest = find_choice(option, value);
        g_strlcpy(place, rest ? rest : "", STP_NAME_SIZE);
        return rest ? NULL : g_strjoinv(", ", (char **)option->choices);
    case STP_OPTION_COLOR:
        return parse_color(value, place) ? NULL
                                         : g_strdup("a name such as black or white, #rrggbb or transparent");
    default:
        return parse_classes(value, place) ? NULL : g_strdup("class numbers from 0 to 255, such as 7,18");
    }
}

static bool set_filter(char *place, const char *text, stp_error *error) {
    filter parsed;
    if (strlen(text) >= STP_FILTER_SIZE)
        return FAIL(error, STP_ERROR_ARGUMENT, "the filter is longer than the limit of %d bytes",
                    STP_FILTER_SIZE - 1);
    if (!filter_parse(&parsed, text, error))
        return false;
    filter_free(&parsed);
    g_strlcpy(place, text, STP_FILTER_SIZE);
    return true;
}

bool stp_style_set(stp_style *style, const char *name, const char *value, stp_error *error) {
    const stp_option *option = stp_style_option(name);
    if (!option)
        return FAIL(error, STP_ERROR_ARGUMENT, "%s is not an option of a style", name);
    if (option->type == STP_OPTION_FILTER)
        return set_filter((char *)style + option->offset, value, error);
    stp_style changed = *style;
    g_autofree char *expected = parse_value(option, value, (char *)&changed + option->offset);
    if (expected)
        return FAIL(error, STP_ERROR_ARGUMENT, "%s takes %s, not \"%s\"", name, expected, value);
    *style = changed;
    return true;
}
