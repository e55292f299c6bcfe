// The thread that owns the renderer. It draws into one picture while the window shows the other.
// Call it from the main thread, where its answers arrive too. No call waits for a frame.
#pragma once

#include "window/painter.h"

typedef struct {
    frame_request request;
    stp_picture picture;
    stp_frame_result result;
    char renderer[128];
} drawn_frame;

typedef struct {
    void (*drawn)(void *user); // see render_thread_front
    void (*failed)(void *user, const stp_error *error);
    void (*left_gpu)(void *user, const stp_error *cause);
    void *user;
} render_callbacks;

typedef struct render_thread render_thread;

// NULL if the system has no thread to give.
render_thread *render_thread_start(stp_scene *scene, stp_backend backend, const render_callbacks *callbacks);
void render_thread_stop(render_thread *self);

// Replaces a request that has not been started. A preview also interrupts a frame in full detail, and any
// request a pass of the tracer.
void render_thread_draw(render_thread *self, const frame_request *request);

// The newest frame, valid until the next return to the main loop. It has no pixels before the first.
const drawn_frame *render_thread_front(const render_thread *self);

typedef struct {
    int x, y, radius;
    bool can_wait; // for a moment, so that a stream of them leaves the tracer most of the time
} pick_request;

// `pick` is NULL where there is no point. Picks go before frames and are answered in order. They interrupt a
// pass of the tracer, which then goes on.
typedef void pick_receiver(void *user, const stp_pick *pick);
void render_thread_pick(render_thread *self, pick_request asked, pick_receiver *receive, void *user);

// As a pick. `values` is NULL unless every pixel has a sample. The receiver may take it, and leave it zeroed.
typedef void values_receiver(void *user, stp_float_picture *values);
void render_thread_read_values(render_thread *self, values_receiver *receive, void *user);
