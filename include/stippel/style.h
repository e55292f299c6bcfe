// How a scene is drawn as a whole. What differs from layer to layer is in layer.h.
#pragma once

#include "stippel/option.h"

typedef struct {
    char color[STP_NAME_SIZE];    // "auto", "rgb", "height", "intensity", "class" or a field's name
    char colormap[STP_NAME_SIZE]; // "auto" or one of the option's choices
    double range[2];              // the values at the ends of the colour map; NAN follows the data
    double point_size;            // in pixels; 0 adapts it so that surfaces look closed
    bool edl;                     // eye-dome lighting
    uint32_t background;          // 0xAARRGGBB, opaque or 0
    bool bare;                    // no legend, scale bar or compass
    bool all_points;              // no level of detail
    bool antialias;               // of meshes and lines, except in a preview
    bool grid, axes;              // in the scene, at its lowest level
    double crosshair[3];          // where a volume's slices cross, in world coordinates; NAN for its middle
    uint64_t hidden_classes[4];   // bit c % 64 of word c / 64 hides class c
    char where[STP_FILTER_SIZE];  // a filter expression, or ""
} stp_style;

stp_style stp_style_default(void);

// Ends with an entry whose name is NULL.
const stp_option *stp_style_options(void);
const stp_option *stp_style_option(const char *name);

// As stp_option_set, by the option's name.
bool stp_style_set(stp_style *style, const char *name, const char *value, stp_error *error);

// 0xAARRGGBB. Every class has its own colour.
uint32_t stp_class_color(unsigned code);
