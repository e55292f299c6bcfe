// What the window shows, with no widgets: the scene, the style and the camera. The parts of the window
// change it and listen to it, and so need not know each other. All of it belongs to the main thread.
#pragma once

#include "common/settings.h"
#include "window/alarm.h"

typedef enum {
    CHANGED_SCENE = 1 << 0, // `layers` and `summary`
    CHANGED_STYLE = 1 << 1,
    CHANGED_CAMERA = 1 << 2,
    CHANGED_FRAME = 1 << 3, // another frame is on the screen
    CHANGED_TASKS = 1 << 4,
    CHANGED_NOTICES = 1 << 5,
    CHANGED_HINT = 1 << 6,
    CHANGED_SIZE = 1 << 7, // of the view
} change;

typedef enum { NOTICE_WARNING, NOTICE_ERROR } notice_kind;

typedef struct {
    settings chosen; // starts as the command line; its style is the one in use
    stp_context *context;
    stp_scene *scene;
    GArray *layers; // of stp_layer_info
    stp_scene_summary summary;
    char color[STP_NAME_SIZE]; // the style's colour, with "auto" resolved
    // The last filter that was accepted. The style goes without it while no layer has one of its fields.
    char filter[STP_FILTER_SIZE];
    stp_error filter_problem; // says so, or is STP_OK
    bool filter_problem_reported;
    stp_camera camera;
    stp_frame_result frame;

    bool used_network;  // a URL has been asked for
    GPtrArray *inputs;  // the local paths that were opened, which nothing may overwrite
    GPtrArray *tasks;   // see task.h
    GPtrArray *notices; // plain text, oldest first
    notice_kind worst_notice;
    // For the status line, or NULL: how to work the present mode, and what has just been done.
    const char *hint;
    char *news;

    GArray *listeners;
    GHashTable *reported_layers;
    alarm_clock *refresh;
    _Atomic int refresh_ms;
} viewer;

// The context must outlive it.
viewer *viewer_create(const settings *chosen, stp_context *context);
void viewer_destroy(viewer *self);

// Listeners are called in the order in which they were added. One that amends the viewer, so that the
// others must see its work, goes before them with the second call.
void viewer_listen(viewer *self, unsigned changes, void (*listener)(void *user), void *user);
void viewer_listen_first(viewer *self, unsigned changes, void (*listener)(void *user), void *user);
void viewer_stop_listeners(viewer *self);
void viewer_announce(viewer *self, unsigned changes);

// Reads the scene's state again. The second may come from any thread, however often.
void viewer_refresh(viewer *self);
void viewer_refresh_soon(viewer *self);

const stp_layer_info *viewer_layer(const viewer *self, size_t index);
bool viewer_is_busy(const viewer *self); // loading, or with a task under way
bool viewer_is_paused(const viewer *self);
void viewer_pause_loading(viewer *self, bool paused);

// Sets a style option from text. A value that it does not take becomes a notice.
void viewer_set_style(viewer *self, const char *option, const char *value);
void viewer_set_style_number(viewer *self, const char *option, double value);

// Also lets the range follow the data again, since one that suits heights makes no sense for intensities.
void viewer_set_color(viewer *self, const char *color);

// A filter with a mistake, or with a field that no layer has, changes nothing.
bool viewer_set_filter(viewer *self, const char *text, stp_error *mistake);

void viewer_notify(viewer *self, notice_kind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
void viewer_clear_notices(viewer *self);

// A hint is not copied, and stays until it is replaced. News goes when the camera next moves.
void viewer_set_hint(viewer *self, const char *hint);
void viewer_set_news(viewer *self, const char *news);
