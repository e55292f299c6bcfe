// What belongs to one layer of a scene: its look and its place. And the layers that need no file.
#pragma once

#include "stippel/scene.h"

typedef struct {
    uint32_t solid_color;        // 0xAARRGGBB in place of the layer's own colours, or 0
    char shading[STP_NAME_SIZE]; // "auto", "flat", "smooth" or "unlit"
    bool edges, wireframe;
    double opacity;
    double line_width;           // in pixels; 0 for the usual one
    char texture[STP_PATH_SIZE]; // a picture in place of a mesh's own, or ""
    char up[STP_NAME_SIZE];      // "auto", "x", "y" or "z"
    char drape[STP_NAME_SIZE];   // "ground" or "top"
    char spin[STP_NAME_SIZE];    // "none", "x", "y" or "z"
    double spin_speed;           // in degrees a second

    // For path tracing.
    char material[STP_NAME_SIZE]; // "matte", "metal", "glass" or "emitting"
    double roughness, refraction, glow;

    // For volumes. What is "auto", NAN or empty follows the preset and the histogram.
    char volume_mode[STP_NAME_SIZE], preset[STP_NAME_SIZE];
    char labels[STP_NAME_SIZE]; // "auto", "yes" or "no": whether its values number regions
    double threshold;
    stp_curve opacity_curve, color_curve;
    double window[2];     // the values for black and white
    double clip_box[6];   // two corners of what shows, in the volume's own coordinates; or NAN
    double clip_plane[4]; // what shows has A x + B y + C z <= D; or NAN
    double time;          // the frame, from 0
    double step;          // along a ray, as a share of the finest spacing
} stp_layer_style;

stp_layer_style stp_layer_style_default(void);

// For stp_option_set. Ends with an entry whose name is NULL.
const stp_option *stp_layer_options(void);

// These two are false for a layer that is not there. The second also fails, and changes nothing, if a new
// texture cannot be read.
bool stp_layer_get_style(stp_scene *scene, stp_layer_id id, stp_layer_style *out);
bool stp_layer_set_style(stp_scene *scene, stp_layer_id id, const stp_layer_style *style, stp_error *error);

// A layer is scaled along its own axes and turned, both about `pivot`, which then goes to `position`. Both
// are in world coordinates. A file's pivot starts at the middle of its data. A shape's is 0, and its scale
// is its size.
typedef struct {
    double pivot[3], position[3];
    double rotation[4]; // quaternion x, y, z, w
    double scale[3];
} stp_pose;

// The second refuses a scale or a rotation of 0, and numbers that are not finite.
bool stp_layer_get_pose(stp_scene *scene, stp_layer_id id, stp_pose *out);
bool stp_layer_set_pose(stp_scene *scene, stp_layer_id id, const stp_pose *pose, stp_error *error);

// By rows. It takes the layer's own coordinates, as a column with a 1 at its end, to the world's.
bool stp_layer_matrix(stp_scene *scene, stp_layer_id id, double out[4][4]);

// As stp_scene_frame, around one layer, hidden or not. False while it has nothing to draw.
bool stp_layer_frame(stp_scene *scene, stp_layer_id id, stp_camera *camera, double aspect);

// Turns each layer whose style spins. False if none does. The turn shows in a layer's matrix but not in its
// pose, and is undone when its style names another axis or none.
bool stp_scene_advance(stp_scene *scene, double seconds);

// Between a quaternion and degrees about X, then Y, then Z, all fixed.
void stp_rotation_from_angles(double rotation[4], const double degrees[3]);
void stp_rotation_to_angles(const double rotation[4], double degrees[3]);

// Turns it further, anticlockwise about a fixed axis of length 1.
void stp_rotation_turn(double rotation[4], const double axis[3], double degrees);

// Each solid is 1 across and centred on 0. The tetrahedron has edges of 1 and stands on a face.
typedef enum {
    STP_SHAPE_BOX,
    STP_SHAPE_WIRE_BOX,
    STP_SHAPE_TETRAHEDRON,
    STP_SHAPE_PYRAMID,
    STP_SHAPE_SPHERE,
    STP_SHAPE_PLANE,
    STP_SHAPE_CYLINDER,
    STP_SHAPE_LINE,
    STP_SHAPE_LABEL,
    STP_SHAPE_CAMERA, // its grids, its axes, and its rays as far as they get
    STP_SHAPE_COUNT,
} stp_shape_kind;

// "box", "wire-box" and so on.
const char *stp_shape_name(stp_shape_kind kind);

typedef struct {
    stp_shape_kind kind;
    const char *name; // NULL for the kind's own; a label shows it
    // 0xAARRGGBB for each face, or each vertex, used round and round. Lines and labels have only vertices.
    const uint32_t *colors;
    size_t color_count;
    bool colors_blend;         // they are the vertices'
    double top;                // the width of a pyramid's top over that of its base
    const double (*points)[3]; // that a line runs through, from the shape's position
    size_t point_count;
    // A camera's, as in stp_ray_grids. It starts at its position, and is turned as an stp_camera is.
    double start_size[2], end_size[2], distance;
    int cells[2];
} stp_shape;

enum { STP_MOST_SHAPE_CELLS = 200 }; // each way

// Copies what it needs. The pose's pivot is ignored.
stp_layer_id stp_scene_add_shape(stp_scene *scene, const stp_shape *shape, const stp_pose *pose,
                                 stp_error *error);

// False unless the layer is a shape. Its name, colours and points are left out.
bool stp_layer_get_shape(stp_scene *scene, stp_layer_id id, stp_shape *out);

void stp_layer_rename(stp_scene *scene, stp_layer_id id, const char *name);
