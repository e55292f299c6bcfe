#include "scene/read_task.h"

#include "scene/budget.h"
#include "scene/cache.h"

void read_scratch_free(read_scratch *scratch) {
    arena_free(&scratch->reading);
    arena_free(&scratch->building);
}

typedef struct {
    const read_task *task;
    cloud_file *file;
    read_scratch *scratch;
    size_t slots_filled[STORED_PARTS_AT_A_TIME];
} reading;

// How many of a block's points are wanted, and what for.
typedef struct {
    bool first_time;
    uint32_t sampled, kept, stored;
} demand;

static size_t entry_of(const cloud *layer, const cloud_slot *slot) {
    return (size_t)(slot - layer->slots) - slot->part->file->first_slot;
}

bool store_suffices(const stp_scene *scene, const cloud *layer, const cloud_part *part) {
    const block_store *store = part->file->input.store;
    if (!store || part->file->store_failed)
        return false;
    for (const cloud_slot *slot = layer->slots + part->first_slot;
         slot < layer->slots + part->first_slot + part->slot_count; slot++) {
        uint32_t wanted =
            part->seen ? budget_wished_points(scene, slot) : budget_sample_points(scene, layer, slot->total);
        if (wanted > store->entries[entry_of(layer, slot)].stored)
            return false;
    }
    return true;
}

static bool find_demand(const reading *state, const cloud_slot *slot, bool from_store, demand *out,
                        stp_error *error) {
    stp_scene *scene = state->task->scene;
    const cloud *layer = state->task->layer;
    pthread_mutex_lock(&scene->lock);
    bool abandoned = scene->stopping || layer->removed;
    *out = (demand){.first_time = !slot->part->seen && (!slot->sample || slot->outline)};
    if (!abandoned) {
        out->sampled =
            out->first_time && !slot->part->on_demand ? budget_sample_points(scene, layer, slot->total) : 0;
        out->kept = from_store ? budget_wished_points(scene, slot) : budget_kept_points(scene, slot);
        // Decoding is the cost, and whoever needs more of a block is likely to come closer still.
        if (!from_store && (slot->part->seen || slot->part->on_demand) &&
            budget_has_room(scene, 4 * block_bytes(&state->file->layout, &state->file->kept, slot->total)))
            out->kept = slot->total;
        out->kept = MAX(MAX(out->kept, out->sampled), LEAST_SAMPLE_POINTS);
        if (out->first_time && state->file->draft)
            out->stored = level_end(slot->total, fmax(slot->total * cloud_overview_share(layer),
                                                      MAX(out->sampled, LEAST_SAMPLE_POINTS)));
    }
    pthread_mutex_unlock(&scene->lock);
    return !abandoned || FAIL(error, STP_ERROR_CANCELLED, "cancelled");
}

// Takes over `built`, which may have more points and columns than are kept. `counted` may be NULL.
static bool install(const reading *state, cloud_slot *slot, block *built, const demand *wanted,
                    const integer_box *bounds, const point_tally *counted, stp_error *error) {
    stp_scene *scene = state->task->scene;
    cloud *layer = state->task->layer;
    cloud_file *file = state->file;
    block *points = block_prefix(built, &file->kept, level_end(built->total, wanted->kept));
    block *sample = points && wanted->sampled > 0 ? block_prefix(points, &file->kept, wanted->sampled) : NULL;
    block_release(built);
    if (!points || (wanted->sampled > 0 && !sample)) {
        block_release(points);
        return FAIL_MEMORY(error, file->input.source->name);
    }
    affine to_scene = sample ? file_place(file, bounds) : file->to_scene;
    pthread_mutex_lock(&scene->lock);
    if (sample) {
        slot->bounds = *bounds;
        slot->to_scene = to_scene;
        slot->placed = true;
        slot->outline = false;
        slot->area_stamp = 0;
    }
    layer->points_read += wanted->first_time ? slot->total : 0;
    if (counted) {
        tally_add(&file->tally, counted);
        for (size_t code = 0; code < STP_CLASS_COUNT && file->classes; code++)
            layer->class_points[code] += counted->class_points[code];
    }
    budget_install(scene, layer, slot, sample, points);
    pthread_mutex_unlock(&scene->lock);
    return true;
}

static bool take_run(void *user, const point_run *run, stp_error *error) {
    reading *state = user;
    cloud_file *file = state->file;
    size_t which = 0;
    while (state->task->parts[which]->index != run->part)
        which++;
    cloud_slot *slot = &state->task->layer->slots[state->task->parts[which]->first_slot + run->index];
    demand wanted;
    if (!find_demand(state, slot, false, &wanted, error))
        return false;
    block *built = block_build(&file->layout, run, wanted.stored ? &file->stored : &file->kept,
                               MAX(wanted.kept, wanted.stored), &state->scratch->building);
    if (!built)
        return FAIL_MEMORY(error, file->input.source->name);
    point_tally counted = {0};
    integer_box bounds = wanted.first_time ? run_bounds(run) : (integer_box){0};
    bool counts = wanted.first_time && !file->input.store;
    if (counts)
        tally_run(&counted, &file->layout, run);
    if (wanted.stored && !file->draft->failed &&
        !store_add(&file->draft->writer, built, wanted.stored, &bounds, &state->scratch->building,
                   &file->draft->entries[entry_of(state->task->layer, slot)], NULL))
        file->draft->failed = true;
    if (!install(state, slot, built, &wanted, &bounds, counts ? &counted : NULL, error))
        return false;
    state->slots_filled[which]++;
    return true;
}

static bool read_from_source(reading *state, const column_set *columns, stp_error *error) {
    const read_task *task = state->task;
    for (size_t next = 0; next < task->count;) {
        size_t indices[PARTS_AT_A_TIME], count = 0;
        for (; count < PARTS_AT_A_TIME && next < task->count; next++) {
            state->slots_filled[next] = 0;
            indices[count++] = task->parts[next]->index;
        }
        if (!source_read(state->file->input.source, indices, count,
                         &(read_request){columns, &state->scratch->reading, take_run, state}, error))
            return false;
    }
    return true;
}

static bool read_from_store(reading *state, stp_error *error) {
    cloud *layer = state->task->layer;
    const block_store *store = state->file->input.store;
    for (size_t i = 0; i < state->task->count; i++) {
        const cloud_part *part = state->task->parts[i];
        for (cloud_slot *slot = layer->slots + part->first_slot;
             slot < layer->slots + part->first_slot + part->slot_count; slot++) {
            size_t entry = entry_of(layer, slot);
            demand wanted;
            block *read = find_demand(state, slot, true, &wanted, error)
                              ? store_read(store, entry, &state->file->layout, &state->file->kept,
                                           wanted.kept, &state->scratch->building, error)
                              : NULL;
            if (!read || !install(state, slot, read, &wanted, &store->entries[entry].bounds, NULL, error))
                return false;
            state->slots_filled[i]++;
        }
    }
    return true;
}

// The lock is held, so that no part is read before the draft is there.
static void begin_draft(stp_scene *scene, const cloud *layer, cloud_file *file) {
    file->wants_store = false;
    store_draft *draft = g_new0(store_draft, 1);
    double points = (double)file->input.source->points * cloud_overview_share(layer);
    uint64_t bytes = (uint64_t)(points / MAX_RUN_POINTS *
                                (double)block_bytes(&file->layout, &file->stored, MAX_RUN_POINTS));
    if (!cache_begin(&draft->writer.file, file->input.source, bytes) ||
        !(draft->entries = g_try_new0(store_entry, file->slot_count))) {
        store_draft_free(draft);
        return;
    }
    cache_describe_source(file->input.source, &draft->writer.header);
    draft->writer.header.columns = file->stored;
    store_begin(&draft->writer);
    file->draft = draft;
    scene->open_drafts++;
}

// The new store serves this scene too, for what memory has no room for.
static void finish_draft(stp_scene *scene, const cloud *layer, cloud_file *file) {
    store_draft *draft = g_steal_pointer(&file->draft);
    scene->open_drafts -= !layer->removed;
    draft->writer.header.tally = file->tally;
    pthread_mutex_unlock(&scene->lock);
    block_store *store = NULL;
    if (!draft->failed && store_finish(&draft->writer, draft->entries, file->slot_count, NULL)) {
        cache_commit(&draft->writer.file);
        store = cache_find(file->input.source);
    }
    // Another process may have put its own in place meanwhile.
    if (store &&
        (store->header.sorted || memcmp(&store->header.columns, &file->stored, sizeof file->stored) != 0))
        g_clear_pointer(&store, store_close);
    store_draft_free(draft);
    pthread_mutex_lock(&scene->lock);
    file->input.store = store;
}

static void settle_parts(const reading *state, bool succeeded, stp_error *problem) {
    cloud *layer = state->task->layer;
    cloud_file *file = state->file;
    for (size_t i = 0; i < state->task->count; i++) {
        cloud_part *part = state->task->parts[i];
        part->lost = state->slots_filled[i] < part->slot_count;
        if (part->lost && !file->copy_failed &&
            (!succeeded || stp_source_damage(file->input.source, problem)))
            cloud_note_problem(layer, problem, file->input.source);
        if (part->lost && file->draft)
            file->draft->failed = true;
        for (size_t slot = part->first_slot; part->lost && slot < part->first_slot + part->slot_count; slot++)
            budget_drop_outline(state->task->scene, layer, &layer->slots[slot]);
        if (!part->seen && !part->on_demand) {
            file->parts_unseen--;
            layer->parts_seen++;
            layer->points_seen += part->points;
        }
        part->seen = true;
        part->busy = false;
        layer->parts_busy--;
    }
}

void read_task_run(const read_task *task, read_scratch *scratch) {
    stp_scene *scene = task->scene;
    cloud_file *file = task->parts[0]->file;
    if (file->wants_store)
        begin_draft(scene, task->layer, file);
    const column_set *columns = file->draft ? &file->stored : &file->kept;
    bool sorted = file_is_sorted_copy(file);
    pthread_mutex_unlock(&scene->lock);

    reading state = {.task = task, .file = file, .scratch = scratch};
    stp_error problem = {0};
    bool succeeded = task->from_store && read_from_store(&state, &problem);
    bool store_failed = task->from_store && problem.code == STP_ERROR_IO;
    if (store_failed)
        cache_forget(file->input.source);
    if (!task->from_store || (store_failed && !sorted))
        succeeded = read_from_source(&state, columns, &problem);

    pthread_mutex_lock(&scene->lock);
    file->store_failed |= store_failed && !sorted;
    if (store_failed && sorted && !task->layer->sorted_again)
        file->copy_failed = file->input.unsorted = task->layer->wants_sort = true;
    settle_parts(&state, succeeded, &problem);
    if (file->draft && file->parts_unseen == 0)
        finish_draft(scene, task->layer, file);
}
