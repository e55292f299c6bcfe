// What moves from frame to frame in `render`, and where the frames go.
#pragma once

#include "cli/inputs.h"

typedef struct {
    int turntable;
    gboolean follows_path;
    char *seconds_text, *rate_text;
    char **viewpoints; // NULL unless given

    double rate; // frames a second
    int frames;  // 0 for a still
    bool auto_rotate;
    GArray *route; // of stp_camera
    stp_video *video;
} film;

void film_add_options(GOptionContext *parser, film *self);
void film_free(film *self);

static inline bool film_is_wanted(const film *self) {
    return self->turntable != 0 || self->follows_path || self->seconds_text;
}

// Whether the camera goes around its target.
static inline bool film_turns(const film *self, const stp_presentation *shown) {
    return self->turntable > 1 || (self->frames > 1 && shown->auto_rotate && !self->follows_path);
}

// Checks the options before anything is opened, and says what is wrong. `output` may be NULL.
bool film_check(film *self, const char *output);

// Works out the frames and the camera's way. Without viewpoints to follow, it starts from `camera`.
bool film_plan(film *self, const settings *chosen, const stp_presentation *shown, const stp_camera *camera,
               stp_error *error);

stp_camera film_camera(const film *self, int frame);

// The file that a frame goes to: the output itself, or a numbered picture. Free it with g_free.
char *film_frame_name(const film *self, const char *output, int frame);

// Before a frame is drawn, finds out whether it can be saved.
bool film_prepare(film *self, const char *path, const stp_picture *picture, stp_error *error);

// Saves what the renderer has just drawn under that name. A video appears only when it is finished.
bool film_save(film *self, const char *path, stp_renderer *renderer, const stp_picture *picture,
               stp_error *error);
bool film_finish(film *self, stp_error *error);

// Says so if numbered pictures of a longer film follow this one's.
void film_report_leftovers(const film *self, const char *output);
