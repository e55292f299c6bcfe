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
    CHANGED_SIZE = 1 << 7,      // of the view
    CHANGED_MOTION = 1 << 8,    // a layer has moved or a volume is restyled, or the camera turns by itself
    CHANGED_SELECTION = 1 << 9, // the user has chosen a layer, or what dragging does to it
    CHANGED_DOCUMENT = 1 << 10,
    CHANGED_FIRST_VIEW = 1 << 11, // a scene file has brought its own
    CHANGED_RAW_FILES = 1 << 12,
    CHANGED_RUN = 1 << 13, // see runner.h
} change;

// What a left drag does.
typedef enum { TOOL_ORBIT, TOOL_MOVE, TOOL_ROTATE, TOOL_SCALE } drag_tool;

typedef enum { NOTICE_WARNING, NOTICE_ERROR } notice_kind;

typedef struct {
    settings given;  // the command line
    settings chosen; // starts as that; its style is the one in use
    stp_context *context;
    stp_scene *scene;
    GArray *layers; // of stp_layer_info
    stp_scene_summary summary;
    stp_layer_id selected, newest; // the first is 0 only without layers
    stp_layer_style layer_style;   // the selected layer's
    stp_volume *volume;            // the selected layer's, or NULL; the next two describe it
    stp_volume_info volume_info;
    stp_volume_look look;
    GHashTable *readings;    // the stp_volume_options that layers were opened with, by id
    GHashTable *first_poses; // of the shapes, by id
    GHashTable *results;     // the paths of those that go when the window closes; see results.h
    drag_tool tool;
    char color[STP_NAME_SIZE]; // the style's colour, with "auto" resolved
    // The last filter that was accepted. The style goes without it while no layer has one of its fields.
    char filter[STP_FILTER_SIZE];
    stp_error filter_problem; // says so, or is STP_OK
    bool filter_problem_reported;
    stp_camera camera;
    stp_frame_result frame;
    bool trackball, auto_rotate;
    GArray *viewpoints; // of stp_viewpoint

    // See document.h.
    char *scene_path;        // or NULL
    char *scene_fingerprint; // of that file when it was read or written
    bool layers_unsaved, viewpoints_unsaved;
    stp_style saved_style;
    bool shows_demo;
    // After either of these, the layers' files alone may not give the same coordinates.
    bool lost_a_cloud, read_a_scene_file;

    // See history.h. The latest of each comes last.
    GQueue done, undone;
    bool gesture_has_step;

    bool used_network;  // a URL has been asked for
    unsigned openings;  // tasks that may still add layers
    char *last_folder;  // that a file was opened from, or NULL
    GQueue raw_files;   // paths of raw files that wait to be told their layout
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
const stp_layer_info *viewer_find(const viewer *self, stp_layer_id id); // or NULL
const stp_layer_info *viewer_selected(const viewer *self);              // NULL without layers
stp_volume_options viewer_reading(const viewer *self, stp_layer_id id); // all 0 for a scene file's layer
void viewer_select(viewer *self, stp_layer_id id);
void viewer_set_tool(viewer *self, drag_tool tool);
bool viewer_has_layer_of(const viewer *self, stp_layer_kind kind); // hidden or not
bool viewer_is_busy(const viewer *self);                           // loading, or with a task under way
bool viewer_is_paused(const viewer *self);
void viewer_pause_loading(viewer *self, bool paused);

// Sets a style option from text. A value that it does not take becomes a notice.
void viewer_set_style(viewer *self, const char *option, const char *value);

// Off is off for every kind of rays, also for a first hit and for grids.
void viewer_set_tracing(viewer *self, bool on);
void viewer_give_up_tracing(viewer *self, const stp_error *cause); // its notice goes with the next try
bool viewer_uses_rays(const viewer *self);

// The one colour that all points have, or 0.
uint32_t viewer_plain_color(const viewer *self);

// To where the command line puts it, or else to the middle.
void viewer_reset_crosshair(viewer *self);

// A filter with a mistake, or with a field that no layer has, changes nothing.
bool viewer_set_filter(viewer *self, const char *text, stp_error *mistake);

void viewer_notify(viewer *self, notice_kind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
void viewer_clear_notices(viewer *self);

// A hint is not copied, and stays until it is replaced. News goes when the camera next moves.
void viewer_set_hint(viewer *self, const char *hint);
void viewer_set_news(viewer *self, const char *news);

bool layer_is_camera(const stp_layer_info *layer);
uint64_t layer_voxel_count(const stp_layer_info *layer); // of all its frames

// Points, triangles, lines, labels and voxels together.
uint64_t layer_element_count(const stp_layer_info *layer);
