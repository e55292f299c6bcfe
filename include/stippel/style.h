// How a scene is drawn as a whole. What differs from layer to layer is in layer.h.
#pragma once

#include "stippel/option.h"

// How a scene is path-traced. Lengths are in scene units.
typedef struct {
    double samples; // of each pixel; 0 for the usual number
    double bounces, seed;
    double radius;                 // of points; 0 adapts it so that surfaces look closed
    char sky[STP_NAME_SIZE];       // "gradient" or a colour
    char sky_image[STP_PATH_SIZE]; // a panorama in place of that, or ""
    double sky_turn;               // of the panorama, in degrees anticlockwise
    char backdrop[STP_NAME_SIZE];  // "auto", "sky" or "background"
    char sun[STP_NAME_SIZE];       // "auto", "none", "AZIMUTH,ELEVATION", or a date and time
    double sun_size, sun_strength; // degrees across, and a factor
    double aperture, focus;        // the lens's diameter, and the depth that is sharp; 0 for the target's
    double exposure;               // in stops
    char tone[STP_NAME_SIZE];      // "auto", "soft" or "none"
    bool denoise;
} stp_trace_style;

typedef struct {
    char color[STP_NAME_SIZE];    // "auto", "rgb", "height", "intensity", "class", a field's name or a colour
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
    bool trace;                   // path-trace it
    char shade[STP_NAME_SIZE]; // "none", or what rays show of their first hit: "color", "normal" or "depth"
    double grids[4];           // the sizes of stp_ray_grids, in place of the camera's projection; or NAN
    stp_trace_style tracing;
} stp_style;

// Whether it is drawn with rays: traced, or cast with a shade or from grids.
bool stp_style_uses_rays(const stp_style *style);

stp_style stp_style_default(void);

// Ends with an entry whose name is NULL.
const stp_option *stp_style_options(void);
const stp_option *stp_style_option(const char *name);

// As stp_option_set, by the option's name.
bool stp_style_set(stp_style *style, const char *name, const char *value, stp_error *error);

// 0xAARRGGBB. Every class has its own colour.
uint32_t stp_class_color(unsigned code);
