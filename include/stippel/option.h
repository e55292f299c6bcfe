// Each option of a style is described once. Flags, help, scene files and controls come from that.
#pragma once

#include "stippel/base.h"

enum { STP_NAME_SIZE = 64, STP_FILTER_SIZE = 2048, STP_PATH_SIZE = 1024 };

typedef enum {
    STP_OPTION_SWITCH, // "true" or "false"
    STP_OPTION_NUMBER,
    STP_OPTION_RANGE,     // "LO,HI"
    STP_OPTION_NAME,      // any name; `choices` are the usual ones
    STP_OPTION_CHOICE,    // one of `choices`
    STP_OPTION_TEXT,      // one of `choices`, or what `accepts` does
    STP_OPTION_COLOR,     // a name, "#rrggbb" or "transparent"
    STP_OPTION_CLASSES,   // class numbers, with commas between them
    STP_OPTION_FILTER,    // an expression; the error for a mistake in it has its column
    STP_OPTION_FILE,      // a path, or ""
    STP_OPTION_NUMBERS,   // `count` of them with commas between; the default is a word, and held as NAN
    STP_OPTION_OPACITIES, // a curve, "VALUE:OPACITY,..."
    STP_OPTION_COLORS,    // a curve, "VALUE:COLOR,..."
} stp_option_type;

enum { STP_MOST_CURVE_POINTS = 32 };

typedef struct {
    double value;
    double opacity; // of one millimetre, from 0 to 1
    uint32_t color; // 0xAARRGGBB
} stp_curve_point;

// In the order of the values. It is straight between the points, and level beyond the ends. A curve has
// either opacities or colours. With no points it is "auto".
typedef struct {
    size_t count;
    stp_curve_point points[STP_MOST_CURVE_POINTS];
} stp_curve;

// Of a curve with at least one point.
double stp_curve_opacity(const stp_curve *curve, double value);
uint32_t stp_curve_color(const stp_curve *curve, double value);

// A number or a colour whose default is "auto" takes that word too, and holds it as 0.
typedef struct {
    const char *name;  // as a flag, without the dashes
    const char *label; // for a control
    const char *help;
    const char *placeholder; // stands for the value in help, such as "PIXELS"
    stp_option_type type;
    unsigned kinds; // for a layer's option, a bit for each stp_layer_kind that it affects
    const char *default_value;
    const char *const *choices; // ends with NULL
    double min, max, step;      // of a number; the step is for a control
    size_t count;
    size_t offset; // in the style
    bool (*accepts)(const char *text);
    const char *accepted; // says what that is
    bool for_rays;        // it matters only where stp_style_uses_rays
} stp_option;

// `options` ends with an entry whose name is NULL. NULL if there is no such option.
const stp_option *stp_option_find(const stp_option *options, const char *name);

// `style` is the struct that the option belongs to. Text is the same whatever the locale, and what is
// written reads back exactly. On failure the style is unchanged.
bool stp_option_set(const stp_option *option, void *style, const char *value, stp_error *error);
char *stp_option_text(const stp_option *option, const void *style, char out[STP_FILTER_SIZE]);

// The fewest digits that read back exactly, whatever the locale. Returns `out`.
enum { STP_NUMBER_TEXT_SIZE = 32 };
char *stp_format_number(char out[STP_NUMBER_TEXT_SIZE], double number);
