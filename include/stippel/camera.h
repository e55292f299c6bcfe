// The camera, as a plain value. Positions are in scene coordinates (see stp_scene_from_world), Z up.
// Pixel positions count from the picture's top left corner; the first pixel's centre is (0.5, 0.5).
#pragma once

#include "stippel/base.h"

typedef struct {
    double target[3];
    double distance;    // from the eye to the target
    double rotation[4]; // unit quaternion x, y, z, w; the identity looks down with north at the top
    double fov_degrees; // vertical
    bool orthographic;  // shows as much at the target's depth as the perspective would
} stp_camera;

typedef enum {
    STP_VIEW_TOP,
    STP_VIEW_BOTTOM,
    STP_VIEW_FRONT,
    STP_VIEW_BACK,
    STP_VIEW_LEFT,
    STP_VIEW_RIGHT,
    STP_VIEW_ISO,
    STP_VIEW_COUNT,
} stp_view;

// "top", "bottom" and so on.
const char *stp_view_name(stp_view view);

stp_camera stp_camera_default(void);

// These keep the target and the distance. Azimuth 0 looks north, and grows as the eye goes anticlockwise.
void stp_camera_set_view(stp_camera *camera, stp_view view);
void stp_camera_set_angles(stp_camera *camera, double azimuth_degrees, double elevation_degrees);

// The inverse of stp_camera_set_angles followed by stp_camera_roll. Looking straight down or up has no roll.
void stp_camera_angles(const stp_camera *camera, double *azimuth_degrees, double *elevation_degrees,
                       double *roll_degrees);

// Turns the camera anticlockwise about its line of sight, so the picture turns clockwise.
void stp_camera_roll(stp_camera *camera, double degrees);

// By rows. It takes scene coordinates to the camera's own: right, up and back from the eye.
void stp_camera_matrix(const stp_camera *camera, double out[4][4]);

// False if the eye is at the target.
bool stp_camera_look_at(stp_camera *camera, const double eye[3], const double target[3]);

void stp_camera_eye(const stp_camera *camera, double eye[3]);
void stp_camera_axes(const stp_camera *camera, double right[3], double up[3], double back[3]);

// The size of a pixel at the target's depth, in scene units.
double stp_camera_pixel_size(const stp_camera *camera, int height);

// Every camera is two parallel grids, and a ray joins the matching places on them. A perspective starts from
// a grid of no size, and equal grids give parallel rays.
typedef struct {
    double start[3];                    // the middle of the first
    double right[3], up[3], forward[3]; // unit vectors
    double distance;                    // to the second
    double start_size[2], end_size[2];
    int cells[2];
    double focus; // the depth at which the rays from all over a lens meet
} stp_ray_grids;

// From the eye to the target, with a cell for each pixel.
stp_ray_grids stp_camera_grids(const stp_camera *camera, int width, int height);

// The ray through a position in cells, from a place on a thin lens, right and up from its middle. `lens` may
// be NULL. `direction` advances by one unit of depth, so it is not normalised.
void stp_grids_ray(const stp_ray_grids *grids, double x, double y, const double lens[2], double origin[3],
                   double direction[3]);

// The same for a camera's pixel position.
void stp_camera_ray(const stp_camera *camera, int width, int height, double x, double y, double origin[3],
                    double direction[3]);

// Gives x and y in pixels and the depth in front of the eye. False for a point behind a perspective camera.
bool stp_camera_project(const stp_camera *camera, int width, int height, const double position[3],
                        double out[3]);

// Swings the camera around `pivot`, which stays where it is in the picture. The view stays upright and
// stops at the poles. With the eye as the pivot, this turns the head.
void stp_camera_orbit(stp_camera *camera, const double pivot[3], double azimuth_degrees,
                      double elevation_degrees);

// A free trackball: the scene turns about `pivot` like a ball in the middle of the picture that the pointer
// drags from one pixel position to another. Outside the ball, it rolls.
void stp_camera_tumble(stp_camera *camera, const double pivot[3], int width, int height, const double from[2],
                       const double to[2]);

// Moves eye and target along the camera's own axes, in scene units.
void stp_camera_move(stp_camera *camera, double right, double up, double forward);

// Magnifies by `factor` around `anchor`, which stays where it is in the picture.
void stp_camera_zoom(stp_camera *camera, const double anchor[3], double factor);

// The camera at `fraction` (0 to 1) of a smooth way between two.
stp_camera stp_camera_blend(const stp_camera *from, const stp_camera *to, double fraction);

// The camera at `fraction` of a way through one or more, which takes equally long between any two. It
// starts and ends at rest, and has no corners.
stp_camera stp_camera_along(const stp_camera *cameras, size_t count, double fraction);
