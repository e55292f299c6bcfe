// A scene: layers of points, meshes, lines and volumes in one space. Points are kept within the context's
// memory limit.
#pragma once

#include "stippel/camera.h"
#include "stippel/source.h"
#include "stippel/style.h"

// Every call but stp_scene_destroy may come from any thread. Only those that take a `progress` or open
// files take long.
typedef struct stp_scene stp_scene;

typedef struct {
    // With this, points load by themselves on low-priority threads, and it is called from those threads
    // whenever there is more to draw or to report. It may be called often, and must return at once.
    // Without it, loading happens inside the calls that need the points.
    void (*changed)(void *user);
    void *user;
    // With this, only the fields that this style needs are decoded and kept; others cannot be drawn.
    const stp_style *only_style;
    bool never_drawn; // it is only to be described, saved or exported
} stp_scene_options;

stp_scene *stp_scene_create(stp_context *context, const stp_scene_options *options);
void stp_scene_destroy(stp_scene *scene);

// Never reused within a scene. 0 means failure.
typedef uint32_t stp_layer_id;

// Adds a file, a URL, or a folder of files as one layer, lined up with the first. Fails where that would take
// a geoid grid that is not installed. A folder of meshes becomes a layer for each, and the last is returned.
stp_layer_id stp_scene_open(stp_scene *scene, const char *path, const stp_progress *progress,
                            stp_error *error);

// The scene closes the source, also on failure.
stp_layer_id stp_scene_add(stp_scene *scene, stp_source *source, stp_error *error);

void stp_scene_remove(stp_scene *scene, stp_layer_id id);
void stp_scene_set_visible(stp_scene *scene, stp_layer_id id, bool visible);

// A removal that can be undone. A layer that is set aside is not there for any call but these two and
// stp_scene_remove, which frees it. It comes back with its id, and at its place in the order.
void stp_scene_set_aside(stp_scene *scene, stp_layer_id id);
void stp_scene_put_back(stp_scene *scene, stp_layer_id id);

// Returns when every layer has been looked through once. Damage is no failure: see stp_layer_info.
bool stp_scene_load(stp_scene *scene, const stp_progress *progress, stp_error *error);

// Stops or resumes looking through the present layers. What has been read stays.
void stp_scene_pause_loading(stp_scene *scene, bool paused);

typedef enum {
    STP_LAYER_POINTS,
    STP_LAYER_MESH,
    STP_LAYER_LINES, // and labels
    STP_LAYER_VOLUME,
    STP_LAYER_MISSING, // a scene file names it, but it could not be opened
} stp_layer_kind;

typedef struct {
    stp_layer_id id;
    stp_layer_kind kind;
    char name[256];
    char path[STP_PATH_SIZE]; // absolute, a URL, or "" for what is generated
    const char *shape;        // the name of its kind of shape, or NULL
    bool posed;               // it has been moved, turned or scaled, or is part way through a spin
    bool visible;
    bool loading, paused;
    uint64_t points, points_read, triangles, lines, labels;
    uint64_t dims[3], frames; // of a volume
    double min[3], max[3];    // in world coordinates; 0 while it has nothing to draw
    char crs[256];
    char note[512];    // what was assumed, done without or found odd, or ""
    stp_error problem; // damage or a failed read; its code is STP_OK when there is none
} stp_layer_info;

// Layers by position, oldest first. False past the last one.
bool stp_scene_layer(stp_scene *scene, size_t index, stp_layer_info *out);

// Of the visible layers, as far as they have been read.
typedef struct {
    uint64_t points, points_read, chunks, triangles;
    bool loading;
    bool has_content; // there is something to frame and to draw
    bool has_points;
    bool has_rgb, has_intensity, has_classes; // the field exists and varies
    bool has_volumes;
    bool sliced;     // the picture is four panels
    bool anatomical; // a volume says which way its patient lies, and there are no points
    uint64_t class_points[STP_CLASS_COUNT];
    bool degrees;           // world X and Y are longitude and latitude
    char unit[16];          // of lengths in the scene: "m", "mm", "ft", "US ft" or "units"
    char vertical_unit[16]; // of world Z
} stp_scene_summary;

void stp_scene_summarize(stp_scene *scene, stp_scene_summary *out);

// The names of the visible layers' fields. Free it with stp_free_list.
char **stp_scene_fields(stp_scene *scene);

// What the style's colour means for this scene: "auto" becomes "rgb", "class", "height" or "intensity".
void stp_scene_resolve_color(stp_scene *scene, const stp_style *style, char out[STP_NAME_SIZE]);

// Whether the style can be drawn. It cannot if no layer has a field that it colours or filters by.
bool stp_scene_check_style(stp_scene *scene, const stp_style *style, stp_error *error);

// Fails if `path` is one of the files that the layers were read from, textures included, or the sky
// image of the scene's `only_style`.
bool stp_scene_check_output(stp_scene *scene, const char *path, stp_error *error);

// World coordinates are those of the first file of points. Scene coordinates are the same, except that all
// three axes have one unit: heights take the horizontal unit, and degrees become local metres.
void stp_scene_from_world(stp_scene *scene, const double world[3], double out[3]);
void stp_scene_to_world(stp_scene *scene, const double position[3], double out[3]);

// As stp_camera_set_view, except that the front of a patient is to the north.
void stp_scene_set_view(stp_scene *scene, stp_camera *camera, stp_view view);

// Sets target and distance so that the visible layers, strays aside, fill a picture of that width over
// height. `stp_scene_home` also picks a direction that suits their shape. False with nothing to show.
// `style` may be NULL; where its filter leaves only a small part, that part is framed.
bool stp_scene_frame(stp_scene *scene, const stp_style *style, stp_camera *camera, double aspect);
bool stp_scene_home(stp_scene *scene, const stp_style *style, stp_camera *camera, double aspect);

// As stp_scene_frame, with room for a whole turn of the camera around the vertical through its target.
bool stp_scene_frame_turn(stp_scene *scene, const stp_style *style, stp_camera *camera, double aspect);
