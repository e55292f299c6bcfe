#include "scene/loader.h"

#include "base/http.h"
#include "scene/outline.h"
#include "scene/read_task.h"
#include "scene/resort.h"

#include <sys/resource.h>
#include <unistd.h>

enum { LOADER_NICENESS = 12, WISHES_SEARCHED = 256, MOST_OPEN_DRAFTS = 32, SURVEY_PAUSE_US = 250000 };

void loader_clear_wishes(stp_scene *scene) {
    g_array_set_size(scene->wishes, 0);
    scene->first_open_wish = 0;
    scene->wish_number++;
}

void loader_wish(stp_scene *scene, cloud *layer, cloud_slot *slot, uint32_t points, float urgency) {
    slot->wished = points;
    slot->wish_number = scene->wish_number;
    if (slot_count_held(slot) < points)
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
    return slot_count_held(wanted->slot) >= wanted->slot->wished || wanted->slot->part->lost;
}

static bool sort_is_due(const cloud *layer) {
    return layer->wants_sort && layer->points_seen >= MIN(POINTS_BEFORE_SORTING, layer->pass_points);
}

// Whether the first pass may go on.
static bool may_read_more(const cloud *layer) {
    return !layer->paused && !sort_is_due(layer);
}

// A task reads parts of one file, all from the same place. `waiting` is about how many want reading.
static bool task_is_full(const read_task *task, size_t waiting) {
    size_t threads = (size_t)task->scene->context->reading_threads;
    return task->count > 0 &&
           task->count >= (task->from_store ? MIN(waiting / threads + 1, STORED_PARTS_AT_A_TIME)
                                            : parts_to_take(waiting, (int)threads));
}

static void offer_part(read_task *task, cloud *layer, cloud_part *part) {
    if (part->busy || (task->count > 0 && part->file != task->parts[0]->file) ||
        (!part->seen && !part->on_demand && !may_read_more(layer)))
        return;
    bool from_store = store_suffices(task->scene, layer, part);
    if (task->count > 0 && from_store != task->from_store)
        return;
    part->busy = true;
    layer->parts_busy++;
    task->from_store = from_store;
    task->layer = layer;
    task->parts[task->count++] = part;
}

static void take_unread_of(cloud *layer, cloud_file *file, read_task *task) {
    size_t waiting = layer->pass_parts - layer->parts_seen;
    for (size_t index = file->next_unread;
         index < file->part_count && !task_is_full(task, waiting) && may_read_more(layer); index++) {
        cloud_part *part = &file->parts[index];
        if (!part->seen && !part->on_demand)
            offer_part(task, layer, part);
        if (index == file->next_unread && (part->seen || part->on_demand || part->busy))
            file->next_unread++;
    }
}

static void take_wishes(stp_scene *scene, read_task *task) {
    const wish *wishes = (const wish *)(void *)scene->wishes->data;
    while (scene->first_open_wish < scene->wishes->len && is_granted(&wishes[scene->first_open_wish]))
        scene->first_open_wish++;
    size_t waiting = scene->wishes->len - scene->first_open_wish;
    for (size_t i = scene->first_open_wish, searched = 0;
         i < scene->wishes->len && !task_is_full(task, waiting) && searched < WISHES_SEARCHED; i++) {
        if (!is_granted(&wishes[i]))
            offer_part(task, wishes[i].layer, wishes[i].slot->part);
        searched += task->count > 0;
    }
    // Lanes that would idle may as well get on with the first pass.
    if (task->count > 0 && task->layer)
        take_unread_of(task->layer, task->parts[0]->file, task);
}

// With `drafts_only`, from the files whose stores are being written, each of which holds a file open.
static void take_unread(stp_scene *scene, read_task *task, bool drafts_only) {
    for (size_t i = 0; i < scene->clouds->len && task->count == 0; i++) {
        cloud *layer = scene_cloud(scene, i);
        while (layer->next_file < layer->file_count &&
               layer->files[layer->next_file].next_unread == layer->files[layer->next_file].part_count)
            layer->next_file++;
        for (size_t file = layer->next_file;
             file < layer->file_count && task->count == 0 && may_read_more(layer); file++)
            if (!drafts_only || layer->files[file].draft)
                take_unread_of(layer, &layer->files[file], task);
    }
}

// While a layer loads, a new survey is due whenever half as much again has been read.
static bool survey_is_due(const stp_scene *scene, const cloud *layer) {
    if (layer->surveying || layer->parts_seen == layer->parts_surveyed)
        return layer->survey_stale && !layer->surveying;
    bool at_rest =
        layer->parts_seen == layer->pass_parts || (!may_read_more(layer) && layer->parts_busy == 0);
    return at_rest || layer->survey_stale ||
           (scene->options.changed && 2 * layer->parts_seen >= 3 * layer->parts_surveyed &&
            g_get_monotonic_time() >= layer->next_survey_time);
}

static void make_survey(stp_scene *scene, cloud *layer) {
    layer->surveying = true;
    layer->survey_stale = false;
    size_t parts = layer->parts_seen;
    survey *made = survey_collect(layer);
    pthread_mutex_unlock(&scene->lock);
    bool complete = made && survey_complete(made);
    pthread_mutex_lock(&scene->lock);
    if (complete) {
        survey_release(layer->overview);
        layer->overview = made;
        if (!layer->removed && !layer->aside) // its pivot may follow the data
            layer_settle(scene, scene_find_layer(scene, layer->id));
    } else {
        survey_release(made);
        stp_error error;
        error_set(&error, STP_ERROR_MEMORY, "%s: not enough memory", layer->name);
        cloud_note_problem(layer, &error, NULL);
    }
    layer->parts_surveyed = parts;
    layer->surveying = false;
    layer->next_survey_time = g_get_monotonic_time() + SURVEY_PAUSE_US;
}

static void make_outline(stp_scene *scene, cloud *layer) {
    layer->wants_outline = false;
    layer->surveying = true; // so that the first picture is of the whole
    outline_layer(scene, layer);
    layer->surveying = false;
    layer->survey_stale = true;
}

typedef void layer_chore(stp_scene *scene, cloud *layer);

static layer_chore *find_chore(const stp_scene *scene, const cloud *layer) {
    if (layer->wants_outline)
        return make_outline;
    if (survey_is_due(scene, layer))
        return make_survey;
    return sort_is_due(layer) && !layer->sorting && !layer->paused && !layer->surveying ? resort_layer : NULL;
}

// Does one task, if there is one. The lock is held on entry and on return, but not meanwhile.
static bool work_once(stp_scene *scene, read_scratch *scratch) {
    read_task task = {.scene = scene};
    layer_chore *chore = NULL;
    for (size_t i = 0; i < scene->clouds->len && !chore; i++) {
        chore = find_chore(scene, scene_cloud(scene, i));
        task.layer = chore ? scene_cloud(scene, i) : NULL;
    }
    if (!task.layer && scene->open_drafts >= MOST_OPEN_DRAFTS)
        take_unread(scene, &task, true);
    if (!task.layer)
        take_wishes(scene, &task);
    if (!task.layer)
        take_unread(scene, &task, false);
    if (!task.layer)
        return false;

    cloud_keep(task.layer);
    scene->reading++;
    if (chore)
        chore(scene, task.layer);
    else
        read_task_run(&task, scratch);
    scene->reading--;
    pthread_cond_broadcast(&scene->work_changed);
    pthread_mutex_unlock(&scene->lock);
    cloud_release(task.layer);
    if (scene->options.changed)
        scene->options.changed(scene->options.user);
    pthread_mutex_lock(&scene->lock);
    return true;
}

static bool scene_goes_on(void *user, double fraction) {
    (void)fraction;
    stp_scene *scene = user;
    pthread_mutex_lock(&scene->lock);
    bool going = !scene->stopping;
    pthread_mutex_unlock(&scene->lock);
    return going;
}

// Frames come before loading. A task is too long to wait for, so the system's scheduler has to interrupt it.
static void *load_in_background(void *argument) {
    stp_scene *scene = argument;
    setpriority(PRIO_PROCESS, (id_t)gettid(), LOADER_NICENESS);
    const stp_progress until_stopped = {scene_goes_on, scene};
    http_watch(&until_stopped);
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
    http_watch(NULL);
    return NULL;
}

void loader_start(stp_scene *scene) {
    int wanted = scene->context->reading_threads;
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
    for (size_t i = 0; i < scene->clouds->len; i++)
        seen += scene_cloud(scene, i)->points_seen;
    return scene->pass_points ? (double)seen / (double)scene->pass_points : 1;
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
    for (size_t i = 0; i < scene->clouds->len; i++)
        parts += scene_cloud(scene, i)->pass_parts - scene_cloud(scene, i)->parts_surveyed;
    pthread_mutex_unlock(&scene->lock);
    pool_run(scene->context->workers, MIN(parts, (size_t)scene->context->reading_threads), work_until_done,
             &job);
    return job.cancelled ? FAIL(error, STP_ERROR_CANCELLED, "cancelled") : true;
}
