// The options of a scene's style, and of a layer's.
#include "stippel/layer.h"

#include "base/error.h"
#include "base/text.h"
#include "scene/sun.h"

#include <math.h>
#include <string.h>

#define CHOICES(...)                                                                                         \
    .choices = (const char *const[]) {                                                                       \
        __VA_ARGS__, NULL                                                                                    \
    }
#define IN_STYLE(member) .offset = offsetof(stp_style, member)
#define IN_TRACING(member) .offset = offsetof(stp_style, tracing.member), .for_rays = true
#define IN_LAYER(member, affected) .offset = offsetof(stp_layer_style, member), .kinds = (affected)

static bool names_color(const char *text) {
    uint32_t color;
    return text_parse_color(text, &color);
}

static const stp_option OPTIONS[] = {
    {"color", "Colour", "Colour points by rgb, height, intensity, class or any field, or all in one colour",
     "FIELD", STP_OPTION_NAME, .default_value = "auto",
     CHOICES("auto", "rgb", "height", "intensity", "class"), IN_STYLE(color)},
    {"colormap", "Colour map", "The colours for heights and other numbers", "NAME", STP_OPTION_CHOICE,
     .default_value = "auto", CHOICES("auto", "altitude", "viridis", "magma", "cividis", "coolwarm", "gray"),
     IN_STYLE(colormap)},
    {"range", "Range", "The values at the two ends of the colour map", "LO,HI", STP_OPTION_RANGE,
     .default_value = "auto", IN_STYLE(range)},
    {"point-size", "Point size", "The width of a point; auto makes surfaces look closed", "PIXELS",
     STP_OPTION_NUMBER, .default_value = "auto", .min = 1, .max = 32, .step = 1, IN_STYLE(point_size)},
    {"edl", "Eye-dome lighting", "Shading that brings out shapes and edges", NULL, STP_OPTION_SWITCH,
     .default_value = "true", IN_STYLE(edl)},
    {"background", "Background", "A colour's name, #rrggbb or transparent", "COLOR", STP_OPTION_COLOR,
     .default_value = "black", CHOICES("black", "white"), IN_STYLE(background)},
    {"hide-classes", "Hidden classes", "Leave out these classes, such as 7,18", "LIST", STP_OPTION_CLASSES,
     .default_value = "", IN_STYLE(hidden_classes)},
    {"where", "Filter", "Only the points for which this holds, such as 'class == 2 && z > 10'", "EXPR",
     STP_OPTION_FILTER, .default_value = "", IN_STYLE(where)},
    {"bare", "No overlays", "Draw no legend, scale bar or compass", NULL, STP_OPTION_SWITCH,
     .default_value = "false", IN_STYLE(bare)},
    {"all-points", "All points", "Draw every point in every frame, with no level of detail", NULL,
     STP_OPTION_SWITCH, .default_value = "false", IN_STYLE(all_points)},
    {"antialias", "Anti-aliasing", "Smooth edges for meshes and lines", NULL, STP_OPTION_SWITCH,
     .default_value = "true", IN_STYLE(antialias)},
    {"grid", "Ground grid", "Draw a grid under the scene", NULL, STP_OPTION_SWITCH, .default_value = "false",
     IN_STYLE(grid)},
    {"axes", "XYZ axes", "Draw the axes in the scene", NULL, STP_OPTION_SWITCH, .default_value = "false",
     IN_STYLE(axes)},
    {"crosshair", "Crosshair", "Where a volume's slices cross; auto is its middle", "X,Y,Z",
     STP_OPTION_NUMBERS, .default_value = "auto", .count = 3, IN_STYLE(crosshair)},
    {"trace", "Path tracing", "Path-trace the scene, with light and shadow", NULL, STP_OPTION_SWITCH,
     .default_value = "false", IN_STYLE(trace), .for_rays = true},
    {"shade", "First hit", "Cast rays without bounces, and show this of their first hit", "WHAT",
     STP_OPTION_CHOICE, .default_value = "none", CHOICES("none", "color", "normal", "depth"), IN_STYLE(shade),
     .for_rays = true},
    {"grids", "Ray grids", "Cast rays from a grid of this size at the eye to one of that size at the target",
     "W,H,W,H", STP_OPTION_NUMBERS, .default_value = "none", .count = 4, IN_STYLE(grids), .for_rays = true},
    {"samples", "Samples", "How many paths each pixel gets", "N", STP_OPTION_NUMBER, .default_value = "auto",
     .min = 1, .max = 1e6, .step = 1, IN_TRACING(samples)},
    {"bounces", "Bounces", "How often light may bounce", "N", STP_OPTION_NUMBER, .default_value = "8",
     .max = 100, .step = 1, IN_TRACING(bounces)},
    {"radius", "Point radius", "The radius of points as spheres; auto makes surfaces look closed", "R",
     STP_OPTION_NUMBER, .default_value = "auto", .min = 1e-9, .max = 1e9, .step = 0.01, IN_TRACING(radius)},
    {"sky", "Sky", "gradient, a colour for a plain sky, or a panorama such as sky.hdr", "SKY",
     STP_OPTION_TEXT, .default_value = "gradient", CHOICES("gradient", "white", "black"), IN_TRACING(sky),
     .accepts = names_color, .accepted = "gradient, a colour's name, #rrggbb or the file of a panorama"},
    {"sky-image", "Sky image", "A panorama that lights the scene; --sky takes this too", "FILE",
     STP_OPTION_FILE, .default_value = "", IN_TRACING(sky_image)},
    {"sky-turn", "Turn the image", "Turn the panorama anticlockwise", "DEGREES", STP_OPTION_NUMBER,
     .default_value = "0", .min = -360, .max = 360, .step = 5, IN_TRACING(sky_turn)},
    {"backdrop", "Behind the scene",
     "What shows behind the scene; auto is the sky unless a background is chosen", "WHAT", STP_OPTION_CHOICE,
     .default_value = "auto", CHOICES("auto", "sky", "background"), IN_TRACING(backdrop)},
    {"sun", "Sun",
     "none, AZIMUTH,ELEVATION in degrees clockwise from north and up, or a date and time; auto goes with the "
     "gradient sky",
     "SUN", STP_OPTION_TEXT, .default_value = "auto", CHOICES("auto", "none"), IN_TRACING(sun),
     .accepts = sun_text_is_valid,
     .accepted = "auto, none, AZIMUTH,ELEVATION such as 225,30, or a date and time with its zone such as "
                 "2026-06-21T15:30+02:00"},
    {"sun-size", "Sun's size", "How wide the sun is, which softens shadows; the real one is 0.53", "DEGREES",
     STP_OPTION_NUMBER, .default_value = "2", .min = 0.1, .max = 90, .step = 0.5, IN_TRACING(sun_size)},
    {"sun-strength", "Sun's strength", "How bright the sun is", "FACTOR", STP_OPTION_NUMBER,
     .default_value = "1", .max = 100, .step = 0.1, IN_TRACING(sun_strength)},
    {"aperture", "Aperture", "The diameter of the lens, for depth of field", "LENGTH", STP_OPTION_NUMBER,
     .default_value = "0", .max = 1e9, .step = 0.1, IN_TRACING(aperture)},
    {"focus", "Focus", "The depth that is sharp; auto is the target's", "LENGTH", STP_OPTION_NUMBER,
     .default_value = "auto", .min = 1e-9, .max = 1e12, .step = 1, IN_TRACING(focus)},
    {"exposure", "Exposure", "Each stop doubles the light", "STOPS", STP_OPTION_NUMBER, .default_value = "0",
     .min = -20, .max = 20, .step = 0.25, IN_TRACING(exposure)},
    {"tone", "Tone mapping", "soft rolls highlights off; auto does so where there can be any", "NAME",
     STP_OPTION_CHOICE, .default_value = "auto", CHOICES("auto", "soft", "none"), IN_TRACING(tone)},
    {"denoise", "Denoise", "Smooth away the noise of few samples", NULL, STP_OPTION_SWITCH,
     .default_value = "true", IN_TRACING(denoise)},
    {"seed", "Seed", "Another gives other noise", "N", STP_OPTION_NUMBER, .default_value = "0", .max = 1e9,
     .step = 1, IN_TRACING(seed)},
    {0},
};

enum {
    POINTS = 1 << STP_LAYER_POINTS,
    MESHES = 1 << STP_LAYER_MESH,
    LINES = 1 << STP_LAYER_LINES,
    VOLUMES = 1 << STP_LAYER_VOLUME
};

static const stp_option LAYER_OPTIONS[] = {
    {"volume-mode", "Mode", "How a volume is drawn", "MODE", STP_OPTION_CHOICE, .default_value = "auto",
     CHOICES("auto", "surface", "composite", "mip", "xray", "slices"), IN_LAYER(volume_mode, VOLUMES)},
    {"preset", "Preset", "What a volume's curves and window bring out", "NAME", STP_OPTION_CHOICE,
     .default_value = "auto", CHOICES("auto", "bone", "skin", "vessels", "mr"), IN_LAYER(preset, VOLUMES)},
    {"threshold", "Threshold", "The value at a volume's surface, in real units", "VALUE", STP_OPTION_NUMBERS,
     .default_value = "auto", .count = 1, IN_LAYER(threshold, VOLUMES)},
    {"opacity-curve", "Opacities", "How much a millimetre of each value hides; --opacity takes this too",
     "V:A,...", STP_OPTION_OPACITIES, .default_value = "auto", IN_LAYER(opacity_curve, VOLUMES)},
    {"color-curve", "Colours", "The colour of each value", "V:COLOR,...", STP_OPTION_COLORS,
     .default_value = "auto", IN_LAYER(color_curve, VOLUMES)},
    {"window", "Window", "The values for black and white in slices and mip", "LO,HI", STP_OPTION_RANGE,
     .default_value = "auto", IN_LAYER(window, VOLUMES)},
    {"clip-box", "Clip box", "Two corners of the part of a volume that shows", "X,Y,Z,X,Y,Z",
     STP_OPTION_NUMBERS, .default_value = "none", .count = 6, IN_LAYER(clip_box, VOLUMES)},
    {"clip-plane", "Clip plane", "Show a volume only where Ax + By + Cz <= D", "A,B,C,D", STP_OPTION_NUMBERS,
     .default_value = "none", .count = 4, IN_LAYER(clip_plane, VOLUMES)},
    {"time-point", "Time", "The frame of a 4D volume, from 0", "N", STP_OPTION_NUMBER, .default_value = "0",
     .max = 1e6, .step = 1, IN_LAYER(time, VOLUMES)},
    {"label-map", "Label map", "Whether a volume's values number regions", "WHETHER", STP_OPTION_CHOICE,
     .default_value = "auto", CHOICES("auto", "yes", "no"), IN_LAYER(labels, VOLUMES)},
    {"ray-step", "Ray step", "The distance between samples, as a share of the finest spacing", "SHARE",
     STP_OPTION_NUMBER, .default_value = "1", .min = 0.1, .max = 4, .step = 0.1, IN_LAYER(step, VOLUMES)},
    {"solid-color", "Colour", "One colour for a mesh, lines or a volume, in place of their own", "COLOR",
     STP_OPTION_COLOR, .default_value = "auto", IN_LAYER(solid_color, MESHES | LINES | VOLUMES)},
    {"shading", "Shading", "How a mesh or a volume is lit; auto is smooth, with sharp edges kept", "NAME",
     STP_OPTION_CHOICE, .default_value = "auto", CHOICES("auto", "flat", "smooth", "unlit"),
     IN_LAYER(shading, MESHES | VOLUMES)},
    {"edges", "Edges", "Draw a mesh's edges on its surface", NULL, STP_OPTION_SWITCH,
     .default_value = "false", IN_LAYER(edges, MESHES)},
    {"wireframe", "Wireframe", "Draw nothing of a mesh but its edges", NULL, STP_OPTION_SWITCH,
     .default_value = "false", IN_LAYER(wireframe, MESHES)},
    {"opacity", "Opacity", "How much a mesh, a line or a volume hides, from 0 to 1", "SHARE",
     STP_OPTION_NUMBER, .default_value = "1", .max = 1, .step = 0.05,
     IN_LAYER(opacity, MESHES | LINES | VOLUMES)},
    {"line-width", "Line width", "The width of lines and edges", "PIXELS", STP_OPTION_NUMBER,
     .default_value = "auto", .min = 1, .max = 32, .step = 0.5, IN_LAYER(line_width, MESHES | LINES)},
    {"texture", "Texture", "A picture for a mesh with texture coordinates, in place of its own", "FILE",
     STP_OPTION_FILE, .default_value = "", IN_LAYER(texture, MESHES)},
    {"up", "Up", "The axis of a mesh that points up; auto follows its format", "AXIS", STP_OPTION_CHOICE,
     .default_value = "auto", CHOICES("auto", "x", "y", "z"), IN_LAYER(up, MESHES)},
    {"drape", "Drape on", "What lines without heights lie on", "NAME", STP_OPTION_CHOICE,
     .default_value = "top", CHOICES("top", "ground"), IN_LAYER(drape, LINES)},
    {"material", "Material", "What it is made of, when traced", "NAME", STP_OPTION_CHOICE,
     .default_value = "matte", CHOICES("matte", "metal", "glass", "emitting"),
     IN_LAYER(material, POINTS | MESHES | VOLUMES), .for_rays = true},
    {"roughness", "Roughness", "How much metal and glass blur, from 0 to 1", "SHARE", STP_OPTION_NUMBER,
     .default_value = "0", .max = 1, .step = 0.05, IN_LAYER(roughness, POINTS | MESHES | VOLUMES),
     .for_rays = true},
    {"refraction", "Refraction", "The refractive index of glass", "INDEX", STP_OPTION_NUMBER,
     .default_value = "1.5", .min = 0.25, .max = 4, .step = 0.05,
     IN_LAYER(refraction, POINTS | MESHES | VOLUMES), .for_rays = true},
    {"glow", "Glow", "How bright an emitting layer is; a white sky is 1", "FACTOR", STP_OPTION_NUMBER,
     .default_value = "4", .max = 1e6, .step = 1, IN_LAYER(glow, POINTS | MESHES | VOLUMES),
     .for_rays = true},
    {"spin", "Spin about", "The layer's own axis about which it turns", "AXIS", STP_OPTION_CHOICE,
     .default_value = "none", CHOICES("none", "x", "y", "z"),
     IN_LAYER(spin, POINTS | MESHES | LINES | VOLUMES)},
    {"spin-speed", "Spin speed", "How fast it turns, in degrees a second", "DEGREES", STP_OPTION_NUMBER,
     .default_value = "30", .min = -360, .max = 360, .step = 5,
     IN_LAYER(spin_speed, POINTS | MESHES | LINES | VOLUMES)},
    {0},
};

const stp_option *stp_style_options(void) {
    return OPTIONS;
}

const stp_option *stp_layer_options(void) {
    return LAYER_OPTIONS;
}

const stp_option *stp_style_option(const char *name) {
    return stp_option_find(OPTIONS, name);
}

static void set_defaults(const stp_option *options, void *style) {
    for (; options->name; options++)
        stp_option_set(options, style, options->default_value, NULL);
}

stp_style stp_style_default(void) {
    stp_style style = {0};
    set_defaults(OPTIONS, &style);
    return style;
}

bool stp_style_uses_rays(const stp_style *style) {
    return style->trace || strcmp(style->shade, "none") != 0 || !isnan(style->grids[0]);
}

stp_layer_style stp_layer_style_default(void) {
    stp_layer_style style = {0};
    set_defaults(LAYER_OPTIONS, &style);
    return style;
}

bool stp_style_set(stp_style *style, const char *name, const char *value, stp_error *error) {
    const stp_option *option = stp_style_option(name);
    return option ? stp_option_set(option, style, value, error)
                  : FAIL(error, STP_ERROR_ARGUMENT, "%s is not an option of a style", name);
}
