// Every way in which the camera moves, whatever the device: framing, gliding, orbiting, panning, zooming
// and walking. Positions are in the view's units.
#pragma once

#include "window/view_part.h"

typedef enum {
    FRAMING_AS_ASKED, // untouched: it follows the arriving points as the command line asks
    FRAMING_FITTED,   // it follows them from the direction that the user chose
    FRAMING_TURNED,   // orbited since, but still on the whole of the data
    FRAMING_FREE,
} framing;

typedef struct {
    viewer *model;
    view *view;
    framing framing;
    double fitted_distance; // at which the zoom is 1
    uint64_t framed_content;
    double framed_aspect;

    bool has_pivot;
    double pivot[3];

    guint glide_tick;
    gint64 glide_started;
    stp_camera glide_from, glide_to;
} steering;

// Free it with g_free, after the view's widget.
steering *steering_create(view *shown);

// These four glide. A standard view keeps the place and the zoom, unless the whole of the data is in view.
void steering_fit(steering *self);
void steering_fit_layer(steering *self, stp_layer_id id);
void steering_home(steering *self);
void steering_show_side(steering *self, stp_view side);

// Glides to a camera, and takes its projection.
void steering_go_to(steering *self, const stp_camera *camera);

// Leaving the trackball glides back to level.
void steering_set_trackball(steering *self, bool trackball);

// Stops the view from following the data, as it must before a layer is moved within it.
void steering_stay(steering *self);

// Lets something else move the camera from now on.
void steering_let_go(steering *self);

void steering_set_orthographic(steering *self, bool orthographic);
void steering_set_pivot(steering *self, const double position[3]);

// Whether orbiting turns around the chosen pivot, which it does while that is in the picture.
bool steering_uses_pivot(const steering *self);

// Around the pivot, and around the eye. Degrees count to the right and down, as the pointer moves.
void steering_orbit(steering *self, double right_degrees, double down_degrees);
void steering_look(steering *self, double right_degrees, double down_degrees);

void steering_tumble(steering *self, const double from[2], const double to[2]);

// Around the vertical, for an animation, which announces it. It gives way to a glide.
void steering_turn(steering *self, double degrees);

// The size in the scene of one of the view's units, as deep as `place`.
double steering_unit_at(const steering *self, const double place[3]);

// The place under a position in the view, as deep as `pick`, or without one as deep as the target.
void steering_place_under(const steering *self, double x, double y, const stp_pick *pick, double place[3]);

// Pans so that `place` comes under that position.
void steering_drag(steering *self, const double place[3], double x, double y);
void steering_shift(steering *self, const double from[3], const double to[3]); // the scene, as it seems
void steering_zoom(steering *self, const double anchor[3], double factor);

// In multiples of the distance to the target, which thereby sets the pace. `rise` is along the vertical.
void steering_walk(steering *self, double right, double forward, double rise);
void steering_change_pace(steering *self, double factor);

double steering_magnification(const steering *self);
