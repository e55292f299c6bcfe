// Drawing a scene, on the CPU or the GPU, with no display.
#pragma once

#include "stippel/picture.h"
#include "stippel/scene.h"

typedef enum {
    STP_BACKEND_AUTO, // a hardware GPU as long as it works, or else the CPU; never a software OpenGL
    STP_BACKEND_CPU,
    STP_BACKEND_GPU, // any OpenGL 4.3 that EGL offers
} stp_backend;

// Create, use and destroy a renderer on one thread, and destroy it before its scene.
typedef struct stp_renderer stp_renderer;

stp_renderer *stp_renderer_create(stp_scene *scene, stp_backend kind, stp_error *error);
void stp_renderer_destroy(stp_renderer *renderer);

// "CPU", or the name of the card.
const char *stp_renderer_name(const stp_renderer *renderer);

typedef enum {
    // Loads whatever the picture needs, and waits for it.
    STP_DETAIL_COMPLETE,
    // Draws what is in memory, in full detail. A scene that loads by itself fetches the rest.
    STP_DETAIL_LOADED,
    // The same with as much detail as fits in `preview_ms`, for a moving camera.
    STP_DETAIL_PREVIEW,
} stp_detail;

typedef struct {
    stp_camera camera;
    stp_style style;
    stp_detail detail;
    double preview_ms; // 0 means 20
    double scale;      // pixels per unit of overlay, lines and points: 2 on a HiDPI screen. With 0 it is 1,
                       // except that the overlay and lines grow with large pictures
    double
        trace_seconds; // if above 0, a complete picture is traced for this long, or until it has its samples
    const stp_progress *progress;
} stp_frame;

typedef struct {
    uint64_t points_drawn, chunks_drawn;
    bool complete;       // waiting and drawing again would give the same picture
    double completeness; // the share of a complete picture's points that is in memory, 0 to 1
    double milliseconds;
    bool filtered_out;           // there are points in view, and none has passed the filter expression
    int samples, samples_wanted; // of each pixel, in a picture that is drawn with rays; otherwise 0
    bool thinned;                // the rays meet only a sample of the points
    bool sun_has_set;
} stp_frame_result;

// Fills the picture, whose size is the frame's. `result` may be NULL.
//
// Rays are traced on the CPU, whatever the back end. With STP_DETAIL_LOADED, each call adds samples to those
// of the last until the result is complete, as long as nothing has changed; while points are still loading,
// the picture is drawn without rays. With STP_DETAIL_COMPLETE, cancelling once the tracing has begun is no
// failure: the picture has the samples so far, and is not complete.
bool stp_renderer_draw(stp_renderer *renderer, const stp_frame *frame, stp_picture *picture,
                       stp_frame_result *result, stp_error *error);

// Makes a picture of what the last frame's rays found, without overlays: linear light after exposure, normals
// from -1 to 1, or depths in scene units with NAN where nothing is. Fails if that frame had no rays, or
// was four panels of slices.
bool stp_renderer_read_values(stp_renderer *renderer, stp_float_picture *out, stp_error *error);

typedef struct {
    double position[3]; // in the scene
    double world[3];
    stp_layer_id layer;
    uint64_t record; // the point's or the triangle's number in its file, from 0
} stp_pick;

// The point or the place on a mesh or in a volume that the last frame shows nearest to a pixel, within
// `radius` pixels (at most 32).
bool stp_renderer_pick(stp_renderer *renderer, int x, int y, int radius, stp_pick *out);
