#include "window/render_thread.h"

#include "window/alarm.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    int x, y, radius;
    pick_receiver *receive;
    void *user;
    bool found;
    stp_pick pick;
} pick_job;

struct render_thread {
    render_callbacks callbacks;
    pthread_t thread;
    alarm_clock *answers;
    painter painter;   // the render thread's
    drawn_frame front; // the main thread's
    atomic_bool stopping, preview_waits;

    pthread_mutex_t lock;
    pthread_cond_t wake;
    frame_request wanted;
    bool has_wanted;
    drawn_frame back; // the main thread's while `back_is_ready`, and else the render thread's
    bool back_is_ready;
    stp_error failure, gpu_failure;
    GQueue picks, picked;
};

static bool may_go_on(void *user, double fraction) {
    (void)fraction;
    render_thread *self = user;
    bool overtaken =
        self->back.request.frame.detail != STP_DETAIL_PREVIEW && atomic_load(&self->preview_waits);
    return !overtaken && !atomic_load(&self->stopping);
}

// This and the next are entered and left with the lock held.
static void draw_wanted(render_thread *self) {
    drawn_frame *back = &self->back;
    back->request = self->wanted;
    self->has_wanted = false;
    atomic_store(&self->preview_waits, false);
    pthread_mutex_unlock(&self->lock);

    frame_request request = back->request;
    request.frame.progress = &(stp_progress){may_go_on, self};
    stp_error error;
    bool drawn = painter_draw(&self->painter, &request, &back->picture, &back->result, &error);
    if (drawn)
        g_strlcpy(back->renderer, stp_renderer_name(self->painter.renderer), sizeof back->renderer);

    pthread_mutex_lock(&self->lock);
    self->back_is_ready = drawn;
    if (!drawn && error.code != STP_ERROR_CANCELLED)
        self->failure = error;
    if (self->painter.gpu_failure.code != STP_OK)
        self->gpu_failure = self->painter.gpu_failure;
    self->painter.gpu_failure.code = STP_OK;
}

static void answer_pick(render_thread *self) {
    pick_job *job = g_queue_pop_head(&self->picks);
    pthread_mutex_unlock(&self->lock);
    stp_renderer *renderer = self->painter.renderer;
    job->found = renderer && stp_renderer_pick(renderer, job->x, job->y, job->radius, &job->pick);
    pthread_mutex_lock(&self->lock);
    g_queue_push_tail(&self->picked, job);
}

static void *run(void *user) {
    render_thread *self = user;
    pthread_mutex_lock(&self->lock);
    while (!atomic_load(&self->stopping)) {
        if (!g_queue_is_empty(&self->picks)) {
            answer_pick(self);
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
    GQueue picked = self->picked;
    g_queue_init(&self->picked);
    pthread_mutex_unlock(&self->lock);

    const render_callbacks *callbacks = &self->callbacks;
    if (gpu_failure.code != STP_OK)
        callbacks->left_gpu(callbacks->user, &gpu_failure);
    if (failure.code != STP_OK)
        callbacks->failed(callbacks->user, &failure);
    if (drawn)
        callbacks->drawn(callbacks->user);
    for (GList *link = picked.head; link; link = link->next) {
        pick_job *job = link->data;
        job->receive(job->user, job->found ? &job->pick : NULL);
    }
    g_queue_clear_full(&picked, g_free);
}

static void free_thread(render_thread *self) {
    alarm_destroy(self->answers);
    g_queue_clear_full(&self->picks, g_free);
    g_queue_clear_full(&self->picked, g_free);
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
    pthread_cond_signal(&self->wake);
    pthread_mutex_unlock(&self->lock);
}

const drawn_frame *render_thread_front(const render_thread *self) {
    return &self->front;
}

void render_thread_pick(render_thread *self, int x, int y, int radius, pick_receiver *receive, void *user) {
    pick_job *job = g_new(pick_job, 1);
    *job = (pick_job){.x = x, .y = y, .radius = radius, .receive = receive, .user = user};
    pthread_mutex_lock(&self->lock);
    g_queue_push_tail(&self->picks, job);
    pthread_cond_signal(&self->wake);
    pthread_mutex_unlock(&self->lock);
}
