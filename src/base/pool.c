#include "base/pool.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    pool *owner;
    pthread_t thread;
    int index;
} helper;

struct pool {
    int size, started;
    helper *helpers;
    atomic_bool taken;
    atomic_size_t next_index;

    pthread_mutex_t lock;
    pthread_cond_t wake, idle;
    pool_task *task; // NULL once the job has no indices left to hand out
    void *job;
    size_t count;
    unsigned job_number;
    int working;
    bool stopping;
};

static void work(pool *workers, pool_task *task, int worker) {
    for (size_t index; (index = atomic_fetch_add(&workers->next_index, 1)) < workers->count;)
        task(workers->job, index, worker);
}

static void *help(void *argument) {
    helper *self = argument;
    pool *workers = self->owner;
    unsigned last_job = 0;
    pthread_mutex_lock(&workers->lock);
    while (!workers->stopping) {
        if (!workers->task || workers->job_number == last_job) {
            pthread_cond_wait(&workers->wake, &workers->lock);
            continue;
        }
        last_job = workers->job_number;
        pool_task *task = workers->task;
        workers->working++;
        pthread_mutex_unlock(&workers->lock);
        work(workers, task, self->index);
        pthread_mutex_lock(&workers->lock);
        if (--workers->working == 0)
            pthread_cond_signal(&workers->idle);
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

// Threads start when first needed, so that a command with one small job does not pay for them.
static void start_helpers(pool *workers, size_t count) {
    while (workers->started + 1 < workers->size && (size_t)workers->started + 1 < count) {
        helper *next = &workers->helpers[workers->started];
        *next = (helper){.owner = workers, .index = workers->started + 1};
        if (pthread_create(&next->thread, NULL, help, next) != 0)
            return;
        workers->started++;
    }
}

pool *pool_create(int threads) {
    pool *workers = g_new0(pool, 1);
    workers->size = threads;
    workers->helpers = g_new0(helper, threads);
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->wake, NULL);
    pthread_cond_init(&workers->idle, NULL);
    return workers;
}

void pool_destroy(pool *workers) {
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    pthread_cond_broadcast(&workers->wake);
    pthread_mutex_unlock(&workers->lock);
    for (int i = 0; i < workers->started; i++)
        pthread_join(workers->helpers[i].thread, NULL);
    g_free(workers->helpers);
    g_free(workers);
}

int pool_size(const pool *workers) {
    return workers->size;
}

void pool_run(pool *workers, size_t count, pool_task *task, void *job) {
    if (count < 2 || atomic_exchange(&workers->taken, true)) {
        for (size_t index = 0; index < count; index++)
            task(job, index, 0);
        return;
    }
    start_helpers(workers, count);
    pthread_mutex_lock(&workers->lock);
    workers->task = task;
    workers->job = job;
    workers->count = count;
    workers->job_number++;
    atomic_store(&workers->next_index, 0);
    pthread_cond_broadcast(&workers->wake);
    pthread_mutex_unlock(&workers->lock);

    work(workers, task, 0);

    pthread_mutex_lock(&workers->lock);
    workers->task = NULL;
    while (workers->working > 0)
        pthread_cond_wait(&workers->idle, &workers->lock);
    pthread_mutex_unlock(&workers->lock);
    atomic_store(&workers->taken, false);
}
