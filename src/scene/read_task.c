#include "scene/read_task.h"

#include "data/column_kernels.h"
#include "scene/budget.h"

void read_scratch_free(read_scratch *scratch) {
    arena_free(&scratch->reading);
    arena_free(&scratch->building);
}

typedef struct {
    const read_task *task;
    read_scratch *scratch;
    size_t runs_read[PARTS_AT_A_TIME];
} reading;

// What is counted over all points, once.
typedef struct {
    uint64_t class_points[STP_CLASS_COUNT];
    double colors[2];
} tally;

static void count_run(const cloud_file *file, const point_run *run, tally *out) {
    if (file->classes)
        count_values(file->classes, run->columns[file->classes->column], run->count, out->class_points);
    for (int i = 0; i < 3 && file->colors[i]; i++)
        SIMD_CHOOSE(column_kernel_table)
            ->widen_range(file->colors[i], run->columns[file->colors[i]->column], run->count, out->colors);
}

static void add_tally(cloud *layer, cloud_file *file, const tally *counted, uint32_t points) {
    layer->points_read += points;
    for (size_t code = 0; code < STP_CLASS_COUNT; code++)
        layer->class_points[code] += counted->class_points[code];
    file->brightest = MAX(file->brightest, (unsigned)counted->colors[1]);
}

static bool store_run(void *user, const point_run *run, stp_error *error) {
    reading *state = user;
    stp_scene *scene = state->task->scene;
    cloud *layer = state->task->layer;
    size_t which = 0;
    while (state->task->parts[which]->index != run->part)
        which++;
    cloud_file *file = state->task->parts[which]->file;
    cloud_slot *slot = &layer->slots[state->task->parts[which]->first_slot + run->index];

    pthread_mutex_lock(&scene->lock);
    bool first_time = !slot->sample, abandoned = scene->stopping || layer->removed;
    uint32_t kept = abandoned ? 0 : budget_kept_points(scene, slot);
    uint32_t sampled = first_time && !abandoned ? budget_sample_points(scene, layer, run->count) : 0;
    // Whoever needs more of a block is likely to come closer still.
    if (!first_time &&
        budget_has_room(scene, 4 * block_bytes(&file->source->layout, &file->kept, run->count)))
        kept = run->count;
    pthread_mutex_unlock(&scene->lock);
    if (abandoned)
        return FAIL(error, STP_ERROR_CANCELLED, "cancelled");

    block *whole =
        block_build(&file->source->layout, run, &file->kept, MAX(kept, sampled), &state->scratch->building);
    block *sample = whole && first_time ? block_prefix(whole, sampled) : NULL;
    if (!whole || (first_time && !sample)) {
        block_release(whole);
        return FAIL_MEMORY(error, file->source->name);
    }
    tally counted = {0};
    integer_box bounds = {0};
    if (first_time) {
        count_run(file, run, &counted);
        for (int axis = 0; axis < 3; axis++)
            SIMD_CHOOSE(column_kernel_table)
                ->integer_bounds(run->columns[axis], run->count, &bounds.min[axis], &bounds.max[axis]);
    }

    pthread_mutex_lock(&scene->lock);
    if (layer->removed) {
        block_release(sample);
        block_release(whole);
    } else {
        if (first_time) {
            slot->bounds = bounds;
            add_tally(layer, file, &counted, run->count);
        }
        budget_install(scene, slot, sample, whole);
    }
    pthread_mutex_unlock(&scene->lock);
    state->runs_read[which]++;
    return true;
}

void read_task_run(const read_task *task, read_scratch *scratch) {
    cloud_file *file = task->parts[0]->file;
    size_t indices[PARTS_AT_A_TIME];
    for (size_t i = 0; i < task->count; i++)
        indices[i] = task->parts[i]->index;
    pthread_mutex_unlock(&task->scene->lock);

    reading state = {.task = task, .scratch = scratch};
    stp_error problem = {0};
    bool succeeded =
        source_read(file->source, indices, task->count,
                    &(read_request){&file->kept, &scratch->reading, store_run, &state}, &problem);

    pthread_mutex_lock(&task->scene->lock);
    for (size_t i = 0; i < task->count; i++) {
        cloud_part *part = task->parts[i];
        const source_part *stored = &file->source->parts[part->index];
        part->lost = state.runs_read[i] < part_run_count(stored);
        if (part->lost && (!succeeded || stp_source_damage(file->source, &problem)))
            cloud_note_problem(task->layer, &problem, file->source);
        task->layer->parts_seen += !part->seen;
        task->layer->points_seen += part->seen ? 0 : stored->count;
        part->seen = true;
        part->busy = false;
    }
}
