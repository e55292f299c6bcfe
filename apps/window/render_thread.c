#include "window/render_thread.h"

#include "window/alarm.h"

#include <pthread.h>
#include <stdatomic.h>

// Taking a pass up again has its cost, so what can wait lets it run for this long.
enum { LEAST_STRETCH_US = 80000 };

// For a pick, or else for the values.
typedef struct {
    pick_request asked;
    pick_receiver *receive_pick;
    values_receiver *receive_values;
    void *user;
    bool found;
    stp_pick pick;
    stp_float_picture values;
} question;

struct render_thread {
    render_callbacks callbacks;
    pthread_t thread;
    alarm_clock *answers;
    painter painter;   // the render thread's
    drawn_frame front; // the main thread's
    atomic_bool stopping, preview_waits;
    // Of the frame under way, in microseconds: when it began to trace, or 0, and how long it may.
    _Atomic gint64 tracing_since, allowed_stretch;
    _Atomic double last_fraction;

    pthread_mutex_t lock;
    pthread_cond_t wake;
    frame_request wanted;
    bool has_wanted;
    drawn_frame back; // the main thread's while `back_is_ready`, and else the render thread's
    bool back_is_ready;
    stp_error failure, gpu_failure;
    bool left_nothing_to_pick; // the last frame was interrupted before it had a picture
    GQueue questions, answered;
};

// Progress starts again from 0 once everything is built. From then on, stopping loses nothing.
static gint64 time_spent_tracing(render_thread *self, double fraction) {
    gint64 now = g_get_monotonic_time();
    if (fraction < atomic_exchange(&self->last_fraction, fraction) && !self->tracing_since &&
        stp_style_uses_rays(&self->back.request.frame.style))
        self->tracing_since = now;
    return self->tracing_since ? now - self->tracing_since : -1;
}

static bool may_go_on(void *user, double fraction) {
    render_thread *self = user;
    if (self->stopping || self->back.request.frame.detail == STP_DETAIL_PREVIEW)
        return !self->stopping;
    return !self->preview_waits && time_spent_tracing(self, fraction) < self->allowed_stretch;
}

// With the lock held.
static void shorten_stretch(render_thread *self, gint64 microseconds) {
    self->allowed_stretch = MIN(self->allowed_stretch, microseconds);
}

// This and answer_question are entered and left with the lock held.
static void draw_wanted(render_thread *self) {
    drawn_frame *back = &self->back;
    back->request = self->wanted;
    self->has_wanted = false;
    atomic_store(&self->preview_waits, false);
    self->tracing_since = 0;
    self->last_fraction = 0;
    self->allowed_stretch = g_queue_is_empty(&self->questions) ? G_MAXINT64 : 0;
    pthread_mutex_unlock(&self->lock);

    frame_request request = back->request;
    request.frame.progress = &(stp_progress){may_go_on, self};
    stp_error error;
    bool drawn = painter_draw(&self->painter, &request, &back->picture, &back->result, &error);
    if (drawn)
        g_strlcpy(back->renderer, stp_renderer_name(self->painter.renderer), sizeof back->renderer);

    pthread_mutex_lock(&self->lock);
    self->back_is_ready = drawn;
    bool interrupted = !drawn && error.code == STP_ERROR_CANCELLED;
    self->has_wanted |= interrupted; // unless a newer request has replaced it, it goes on
    self->left_nothing_to_pick = interrupted && !self->tracing_since;
    if (!drawn && !interrupted)
        self->failure = error;
    if (self->painter.gpu_failure.code != STP_OK)
        self->gpu_failure = self->painter.gpu_failure;
    self->painter.gpu_failure.code = STP_OK;
}

// A preview brings back the picture of a pass that was interrupted, with all its samples.
static bool read_values(render_thread *self, frame_request request, stp_float_picture *values) {
    stp_picture picture = {0};
    stp_frame_result result;
    stp_error error;
    request.frame.detail = STP_DETAIL_PREVIEW;
    bool found = painter_draw(&self->painter, &request, &picture, &result, &error) && result.samples > 0 &&
                 stp_renderer_read_values(self->painter.renderer, values, &error);
    stp_picture_free(&picture);
    return found;
}

static void answer_question(render_thread *self) {
    question *job = g_queue_pop_head(&self->questions);
    frame_request latest = self->wanted;
    pthread_mutex_unlock(&self->lock);
    stp_renderer *renderer = self->painter.renderer;
    if (job->receive_values)
        job->found = read_values(self, latest, &job->values);
    else if (renderer)
        job->found = stp_renderer_pick(renderer, job->asked.x, job->asked.y, job->asked.radius, &job->pick);
    pthread_mutex_lock(&self->lock);
    g_queue_push_tail(&self->answered, job);
}

static void free_question(void *data) {
    stp_float_picture_free(&((question *)data)->values);
    g_free(data);
}

static void *run(void *user) {
    render_thread *self = user;
    pthread_mutex_lock(&self->lock);
    while (!atomic_load(&self->stopping)) {
        if (!g_queue_is_empty(&self->questions) && !self->left_nothing_to_pick) {
            answer_question(self);
        } else if (self->has_wanted && !self->back_is_ready) {
            draw_wanted(self);
        } else {
            pthread_cond_wait(&self->wake, &self->lock);
            continue;
        }
        alarm_set_once(self->answers, 0);
    }
    pthread_mutex_unlock(&self->lock);
    painter_clear(&self->painter);
    return NULL;
}

static void deliver_answers(void *user) {
    render_thread *self = user;
    pthread_mutex_lock(&self->lock);
    bool drawn = self->back_is_ready;
    if (drawn) {
        drawn_frame shown = self->front;
        self->front = self->back;
        self->back = shown;
        self->back_is_ready = false;
        pthread_cond_signal(&self->wake);
    }
    stp_error failure = self->failure, gpu_failure = self->gpu_failure;
    self->failure.code = self->gpu_failure.code = STP_OK;
    GQueue answered = self->answered;
    g_queue_init(&self->answered);
    pthread_mutex_unlock(&self->lock);

    const render_callbacks *callbacks = &self->callbacks;
    if (gpu_failure.code != STP_OK)
        callbacks->left_gpu(callbacks->user, &gpu_failure);
    if (failure.code != STP_OK)
        callbacks->failed(callbacks->user, &failure);
    if (drawn)
        callbacks->drawn(callbacks->user);
    for (GList *link = answered.head; link; link = link->next) {
        question *job = link->data;
        if (job->receive_values)
            job->receive_values(job->user, job->found ? &job->values : NULL);
        else
            job->receive_pick(job->user, job->found ? &job->pick : NULL);
    }
    g_queue_clear_full(&answered, free_question);
}

static void free_thread(render_thread *self) {
    alarm_destroy(self->answers);
    g_queue_clear_full(&self->questions, free_question);
    g_queue_clear_full(&self->answered, free_question);
    stp_picture_free(&self->front.picture);
    stp_picture_free(&self->back.picture);
    pthread_cond_destroy(&self->wake);
    pthread_mutex_destroy(&self->lock);
    g_free(self);
}

render_thread *render_thread_start(stp_scene *scene, stp_backend backend, const render_callbacks *callbacks) {
    render_thread *self = g_new0(render_thread, 1);
    self->callbacks = *callbacks;
    self->painter = (painter){.scene = scene, .backend = backend};
    self->answers = alarm_create(deliver_answers, self);
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->wake, NULL);
    if (pthread_create(&self->thread, NULL, run, self) != 0) {
        free_thread(self);
        return NULL;
    }
    return self;
}

void render_thread_stop(render_thread *self) {
    pthread_mutex_lock(&self->lock);
    atomic_store(&self->stopping, true);
    pthread_cond_signal(&self->wake);
    pthread_mutex_unlock(&self->lock);
    pthread_join(self->thread, NULL);
    free_thread(self);
}

void render_thread_draw(render_thread *self, const frame_request *request) {
    pthread_mutex_lock(&self->lock);
    self->wanted = *request;
    self->has_wanted = true;
    atomic_store(&self->preview_waits, request->frame.detail == STP_DETAIL_PREVIEW);
    shorten_stretch(self, LEAST_STRETCH_US);
    pthread_cond_signal(&self->wake);
    pthread_mutex_unlock(&self->lock);
}

const drawn_frame *render_thread_front(const render_thread *self) {
    return &self->front;
}

static void ask(render_thread *self, const question *job) {
    pthread_mutex_lock(&self->lock);
    g_queue_push_tail(&self->questions, g_memdup2(job, sizeof *job));
    shorten_stretch(self, job->asked.can_wait ? LEAST_STRETCH_US : 0);
    pthread_cond_signal(&self->wake);
    pthread_mutex_unlock(&self->lock);
}

void render_thread_pick(render_thread *self, pick_request asked, pick_receiver *receive, void *user) {
    ask(self, &(question){.asked = asked, .receive_pick = receive, .user = user});
}

void render_thread_read_values(render_thread *self, values_receiver *receive, void *user) {
    ask(self, &(question){.receive_values = receive, .user = user});
}
