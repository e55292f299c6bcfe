// How a scene is drawn. Each option is described once, here; flags, help and controls come from that.
#pragma once

#include "stippel/base.h"

enum { STP_NAME_SIZE = 64, STP_FILTER_SIZE = 2048 };

typedef struct {
    char color[STP_NAME_SIZE];    // "auto", "rgb", "height", "intensity", "class" or a field's name
    char colormap[STP_NAME_SIZE]; // "auto" or one of the option's choices
    double range[2];              // the values at the ends of the colour map; NAN follows the data
    double point_size;            // in pixels; 0 adapts it so that surfaces look closed
    bool edl;                     // eye-dome lighting
    uint32_t background;          // 0xAARRGGBB, opaque or 0
    bool bare;                    // no legend, scale bar or axes
    bool all_points;              // no level of detail
    uint64_t hidden_classes[4];   // bit c % 64 of word c / 64 hides class c
    char where[STP_FILTER_SIZE];  // a filter expression, or ""
} stp_style;

stp_style stp_style_default(void);

typedef enum {
    STP_OPTION_SWITCH, // "true" or "false"
    STP_OPTION_NUMBER,
    STP_OPTION_RANGE,   // "LO,HI"
    STP_OPTION_NAME,    // any name; `choices` are the usual ones
    STP_OPTION_CHOICE,  // one of `choices`
    STP_OPTION_COLOR,   // a name, "#rrggbb" or "transparent"
    STP_OPTION_CLASSES, // class numbers, with commas between them
    STP_OPTION_FILTER,  // an expression; the error for a mistake in it has its column
} stp_option_type;

typedef struct {
    const char *name;  // as a flag, without the dashes
    const char *label; // for a control
    const char *help;
    const char *placeholder; // stands for the value in help, such as "PIXELS"
    stp_option_type type;
    const char *default_value;
    const char *const *choices; // ends with NULL
    double min, max;            // of a number, which may also be "auto"
    size_t offset;              // in stp_style
} stp_option;

// Ends with an entry whose name is NULL.
const stp_option *stp_style_options(void);
const stp_option *stp_style_option(const char *name);

// Parses `value` whatever the locale. On failure the style is unchanged.
bool stp_style_set(stp_style *style, const char *name, const char *value, stp_error *error);

// 0xAARRGGBB. Every class has its own colour.
uint32_t stp_class_color(unsigned code);
