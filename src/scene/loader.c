#include "scene/loader.h"

#include "scene/read_task.h"

#include <sys/resource.h>
#include <unistd.h>

enum { LOADER_NICENESS = 12, WISHES_SEARCHED = 256 };

void loader_clear_wishes(stp_scene *scene) {
    g_array_set_size(scene->wishes, 0);
    scene->first_open_wish = 0;
    scene->wish_number++;
}

void loader_wish(stp_scene *scene, cloud *layer, cloud_slot *slot, uint32_t points, float urgency) {
    slot->wished = points;
    slot->wish_number = scene->wish_number;
    if (slot->points->count < points)
        g_array_append_vals(scene->wishes, &(wish){layer, slot, urgency}, 1);
}

static int more_urgent_first(const void *a, const void *b) {
    float first = ((const wish *)a)->urgency, second = ((const wish *)b)->urgency;
    return (first < second) - (first > second);
}

void loader_publish_wishes(stp_scene *scene) {
    g_array_sort(scene->wishes, more_urgent_first);
    if (scene->wishes->len > 0)
        pthread_cond_broadcast(&scene->work_changed);
}

static bool is_granted(const wish *wanted) {
    return wanted->slot->points->count >= wanted->slot->wished || wanted->slot->part->lost;
}

// A task reads parts of one file.
static void offer_part(read_task *task, cloud *layer, cloud_part *part) {
    if (part->busy || (task->count > 0 && part->file != task->parts[0]->file))
        return;
    part->busy = true;
    task->layer = layer;
    task->parts[task->count++] = part;
}

static void take_wishes(stp_scene *scene, read_task *task) {
    const wish *wishes = (const wish *)(void *)scene->wishes->data;
    while (scene->first_open_wish < scene->wishes->len && is_granted(&wishes[scene->first_open_wish]))
        scene->first_open_wish++;
    size_t most =
        parts_to_take(scene->wishes->len - scene->first_open_wish, pool_size(scene->context->workers));
    for (size_t i = scene->first_open_wish, searched = 0;
         i < scene->wishes->len && task->count < most && searched < WISHES_SEARCHED; i++) {
        if (!is_granted(&wishes[i]))
            offer_part(task, wishes[i].layer, wishes[i].slot->part);
        searched += task->count > 0;
    }
}

// Someone who watches gets groups of parts from all over the cloud, in bit-reversed order, so that its
// extent shows early. Otherwise the disk is read from front to back. May be past the last part.
static size_t first_pass_part(const stp_scene *scene, const cloud *layer, size_t position) {
    if (!scene->options.changed)
        return position;
    size_t group = position / PARTS_AT_A_TIME, reversed = 0;
    for (size_t groups = 1; groups * PARTS_AT_A_TIME < layer->part_count; groups *= 2, group /= 2)
        reversed = 2 * reversed + group % 2;
    return reversed * PARTS_AT_A_TIME + position % PARTS_AT_A_TIME;
}

static void take_unread(stp_scene *scene, cloud *layer, read_task *task) {
    size_t most = parts_to_take(layer->part_count - layer->parts_taken, pool_size(scene->context->workers));
    for (; task->count < most; layer->next_unread++) {
        size_t index = first_pass_part(scene, layer, layer->next_unread), before = task->count;
        if (index >= layer->part_count)
            continue;
        offer_part(task, layer, &layer->parts[index]);
        if (task->count == before)
            return;
        layer->parts_taken++;
    }
}

// While a layer loads, a new survey is due whenever half as much again has been read.
static bool survey_is_due(const stp_scene *scene, const cloud *layer) {
    if (layer->surveying || layer->parts_seen == layer->parts_surveyed)
        return false;
    bool at_rest = layer->parts_seen == (layer->paused ? layer->parts_taken : layer->part_count);
    return at_rest || (scene->options.changed && 2 * layer->parts_seen >= 3 * layer->parts_surveyed);
}

static void make_survey(stp_scene *scene, cloud *layer) {
    layer->surveying = true;
    size_t parts = layer->parts_seen;
    survey *made = survey_collect(layer);
    pthread_mutex_unlock(&scene->lock);
    bool complete = made && survey_complete(made);
    pthread_mutex_lock(&scene->lock);
    if (complete) {
        survey_release(layer->overview);
        layer->overview = made;
    } else {
        survey_release(made);
        stp_error error;
        error_set(&error, STP_ERROR_MEMORY, "%s: not enough memory", layer->name);
        cloud_note_problem(layer, &error, NULL);
    }
    layer->parts_surveyed = parts;
    layer->surveying = false;
}

// Does one task, if there is one. The lock is held on entry and on return, but not meanwhile.
static bool work_once(stp_scene *scene, read_scratch *scratch) {
    read_task task = {.scene = scene};
    for (size_t i = 0; i < scene->layers->len && !task.layer; i++)
        if (survey_is_due(scene, scene_layer(scene, i)))
            task.layer = scene_layer(scene, i);
    if (!task.layer)
        take_wishes(scene, &task);
    for (size_t i = 0; i < scene->layers->len && !task.layer; i++)
        if (!scene_layer(scene, i)->paused)
            take_unread(scene, scene_layer(scene, i), &task);
    if (!task.layer)
        return false;

    cloud_keep(task.layer);
    scene->reading++;
    if (task.count > 0)
        read_task_run(&task, scratch);
    else
        make_survey(scene, task.layer);
    scene->reading--;
    pthread_cond_broadcast(&scene->work_changed);
    pthread_mutex_unlock(&scene->lock);
    cloud_release(task.layer);
    if (scene->options.changed)
        scene->options.changed(scene->options.user);
    pthread_mutex_lock(&scene->lock);
    return true;
}

// Frames come before loading. A task is too long to wait for, so the system's scheduler has to interrupt it.
static void *load_in_background(void *argument) {
    stp_scene *scene = argument;
    setpriority(PRIO_PROCESS, (id_t)gettid(), LOADER_NICENESS);
    read_scratch scratch = {0};
    pthread_mutex_lock(&scene->lock);
    while (!scene->stopping) {
        if (work_once(scene, &scratch))
            continue;
        read_scratch_free(&scratch);
        pthread_cond_wait(&scene->work_changed, &scene->lock);
    }
    pthread_mutex_unlock(&scene->lock);
    read_scratch_free(&scratch);
    return NULL;
}

void loader_start(stp_scene *scene) {
    int wanted = pool_size(scene->context->workers);
    scene->loaders = g_new(pthread_t, wanted);
    while (scene->loader_count < wanted &&
           pthread_create(&scene->loaders[scene->loader_count], NULL, load_in_background, scene) == 0)
        scene->loader_count++;
}

void loader_stop(stp_scene *scene) {
    pthread_mutex_lock(&scene->lock);
    scene->stopping = true;
    pthread_cond_broadcast(&scene->work_changed);
    pthread_mutex_unlock(&scene->lock);
    for (int i = 0; i < scene->loader_count; i++)
        pthread_join(scene->loaders[i], NULL);
    g_free(scene->loaders);
}

typedef struct {
    stp_scene *scene;
    const stp_progress *progress;
    bool cancelled; // guarded by the scene's lock
    pthread_mutex_t reporting;
} waiting_job;

static double share_done(const stp_scene *scene) {
    if (scene->wishes->len > 0)
        return (double)scene->first_open_wish / scene->wishes->len;
    uint64_t seen = 0;
    for (size_t i = 0; i < scene->layers->len; i++)
        seen += scene_layer(scene, i)->points_seen;
    return scene->total_points ? (double)seen / (double)scene->total_points : 1;
}

static void work_until_done(void *argument, size_t index, int worker) {
    (void)index, (void)worker;
    waiting_job *job = argument;
    stp_scene *scene = job->scene;
    read_scratch scratch = {0};
    pthread_mutex_lock(&scene->lock);
    while (!job->cancelled) {
        if (work_once(scene, &scratch)) {
            double done = share_done(scene);
            pthread_mutex_unlock(&scene->lock);
            pthread_mutex_lock(&job->reporting);
            bool going = progress_report(job->progress, done, NULL);
            pthread_mutex_unlock(&job->reporting);
            pthread_mutex_lock(&scene->lock);
            job->cancelled |= !going;
        } else if (scene->reading > 0) {
            pthread_cond_wait(&scene->work_changed, &scene->lock);
        } else {
            break;
        }
    }
    pthread_mutex_unlock(&scene->lock);
    read_scratch_free(&scratch);
}

bool loader_finish(stp_scene *scene, const stp_progress *progress, stp_error *error) {
    waiting_job job = {scene, progress, false, PTHREAD_MUTEX_INITIALIZER};
    pthread_mutex_lock(&scene->lock);
    size_t parts = scene->wishes->len - scene->first_open_wish;
    for (size_t i = 0; i < scene->layers->len; i++)
        parts += scene_layer(scene, i)->part_count - scene_layer(scene, i)->parts_surveyed;
    pthread_mutex_unlock(&scene->lock);
    pool *workers = scene->context->workers;
    pool_run(workers, MIN(parts, (size_t)pool_size(workers)), work_until_done, &job);
    return job.cancelled ? FAIL(error, STP_ERROR_CANCELLED, "cancelled") : true;
}
