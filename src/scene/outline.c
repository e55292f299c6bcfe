#include "scene/outline.h"

#include "scene/budget.h"

enum { AT_A_TIME = 32, MOST_PARTS = 16384, LONGEST_US = 350000 };

static block *single_point(const cloud_file *file, const cloud_slot *slot, const uint8_t *record) {
    block *point = block_allocate(&file->layout, &file->kept, 1, slot->total,
                                  file->input.source->parts[slot->part->index].first_record);
    if (!point)
        return NULL;
    point->order[0] = 0;
    schema_split(&file->layout, record, 1, point->columns);
    block_measure(point);
    return point;
}

// The parts belong to one file.
static void peek_parts(stp_scene *scene, cloud *layer, cloud_part *const *parts, size_t count) {
    cloud_file *file = parts[0]->file;
    stp_source *source = file->input.source;
    size_t indices[AT_A_TIME];
    for (size_t i = 0; i < count; i++)
        indices[i] = parts[i]->index;
    g_autofree uint8_t *records = g_malloc_n(count, file->layout.record_bytes);
    if (!source->methods->peek(source, indices, count, records, NULL))
        return;
    for (size_t i = 0; i < count; i++) {
        cloud_slot *slot = &layer->slots[parts[i]->first_slot];
        block *point = single_point(file, slot, records + i * file->layout.record_bytes);
        if (!point)
            return;
        affine to_scene = file_place(file, point->batches);
        pthread_mutex_lock(&scene->lock);
        if (slot->placed || parts[i]->seen) {
            block_release(point);
        } else {
            slot->placed = slot->outline = true;
            slot->bounds = point->batches[0];
            slot->to_scene = to_scene;
            tally_colors(&file->tally, &file->layout, &(point_run){.count = 1, .columns = point->columns});
            budget_install(scene, layer, slot, point, block_keep(point));
        }
        pthread_mutex_unlock(&scene->lock);
    }
}

// A chunk runs from its own first point to about the next one's, and as far again to the sides.
static void guess_bounds(cloud *layer) {
    for (cloud_slot *slot = layer->slots; slot < layer->slots + layer->slot_count; slot++) {
        const cloud_slot *next = slot + 1;
        while (slot->outline && next < layer->slots + layer->slot_count && !next->sample)
            next++;
        if (!slot->outline || next == layer->slots + layer->slot_count ||
            next->part->file != slot->part->file)
            continue;
        integer_box_join(&slot->bounds, next->sample->batches);
        int64_t reach = MAX((int64_t)slot->bounds.max[0] - slot->bounds.min[0],
                            (int64_t)slot->bounds.max[1] - slot->bounds.min[1]) /
                        2;
        for (int axis = 0; axis < 2; axis++) {
            slot->bounds.min[axis] = (int32_t)MAX(slot->bounds.min[axis] - reach, INT32_MIN);
            slot->bounds.max[axis] = (int32_t)MIN(slot->bounds.max[axis] + reach, INT32_MAX);
        }
    }
}

// Ever finer steps through the parts, so that stopping at any time leaves an even outline.
static void peek_evenly(stp_scene *scene, cloud *layer, const bool *peekable) {
    gint64 deadline = g_get_monotonic_time() + LONGEST_US;
    size_t widest = 1;
    while (widest * AT_A_TIME < layer->part_count)
        widest *= 2;
    for (size_t step = widest; step > 0 && layer->part_count / step <= MOST_PARTS; step /= 2) {
        cloud_part *parts[AT_A_TIME];
        size_t count = 0;
        for (size_t index = step == widest ? 0 : step; index < layer->part_count;
             index += step == widest ? step : 2 * step) {
            cloud_part *part = &layer->parts[index];
            if (count == AT_A_TIME || (count > 0 && part->file != parts[0]->file)) {
                peek_parts(scene, layer, parts, count);
                count = 0;
                if (g_get_monotonic_time() > deadline)
                    return;
            }
            if (peekable[part->file - layer->files])
                parts[count++] = part;
        }
        if (count > 0)
            peek_parts(scene, layer, parts, count);
    }
}

void outline_layer(stp_scene *scene, cloud *layer) {
    g_autofree bool *peekable = g_new(bool, layer->file_count);
    for (size_t i = 0; i < layer->file_count; i++) {
        const cloud_input *input = &layer->files[i].input;
        peekable[i] = !input->store && !input->source->has_hierarchy && input->source->methods->peek;
    }
    pthread_mutex_unlock(&scene->lock);
    peek_evenly(scene, layer, peekable);
    pthread_mutex_lock(&scene->lock);
    guess_bounds(layer);
}
