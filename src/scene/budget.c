#include "scene/budget.h"

enum { SCENE_SAMPLE_POINTS = 96 << 10, LAYER_SAMPLE_POINTS = 4096, MOST_SPARE_POINTS = 48000000 };

// The rest is for what reading and drawing need on the side.
static uint64_t block_limit(const stp_scene *scene) {
    const stp_context *context = scene->context;
    uint64_t aside = (uint64_t)(context->reading_threads + 1) * READING_THREAD_BYTES;
    uint64_t limit = context->memory_bytes - MIN(aside, context->memory_bytes / 2);
    return limit - MIN(scene->held_bytes + scene->lent_bytes, limit / 4 * 3);
}

static uint64_t held_bytes(const layer_entry *layer) {
    return (layer->solid ? surface_bytes(layer->solid) : 0) +
           (layer->voxels ? layer->voxels->grid.bytes : 0) +
           (layer->even && layer->even != layer->voxels ? layer->even->grid.bytes : 0);
}

void budget_review(stp_scene *scene) {
    uint64_t whole_bytes = 0;
    scene->total_points = scene->pass_points = scene->held_bytes = 0;
    for (size_t i = 0; i < scene->layers->len; i++)
        scene->held_bytes += held_bytes(scene_layer(scene, i));
    for (size_t i = 0; i < scene->clouds->len; i++) {
        whole_bytes += scene_cloud(scene, i)->whole_bytes;
        scene->total_points += scene_cloud(scene, i)->points;
        scene->pass_points += scene_cloud(scene, i)->pass_points;
    }
    // If not everything fits, the overview gets up to half, and the rest is for looking closely.
    scene->spare_share = 1;
    if (whole_bytes > block_limit(scene) - block_limit(scene) / 16)
        while ((double)whole_bytes * scene->spare_share > (double)block_limit(scene) / 2 ||
               (double)scene->total_points * scene->spare_share > MOST_SPARE_POINTS)
            scene->spare_share /= 2;
    scene->spare_bytes = (uint64_t)((double)whole_bytes * scene->spare_share);
}

uint32_t budget_sample_points(const stp_scene *scene, const cloud *layer, uint32_t total) {
    double share = fmax(SCENE_SAMPLE_POINTS / (double)scene->pass_points,
                        LAYER_SAMPLE_POINTS / (double)layer->pass_points);
    return level_end(total, fmax(total * share, LEAST_SAMPLE_POINTS));
}

static uint32_t spare_points(const stp_scene *scene, const cloud_slot *slot) {
    return level_end(slot->total, slot->total * scene->spare_share);
}

uint32_t budget_wished_points(const stp_scene *scene, const cloud_slot *slot) {
    return slot->wish_number == scene->wish_number ? slot->wished : 0;
}

uint32_t budget_kept_points(const stp_scene *scene, const cloud_slot *slot) {
    return MAX(budget_wished_points(scene, slot), spare_points(scene, slot));
}

uint64_t budget_for_wishes(const stp_scene *scene) {
    return block_limit(scene) - scene->spare_bytes;
}

uint64_t budget_wish_cost(const stp_scene *scene, const cloud_slot *slot, uint32_t points) {
    if (scene->spare_share == 1 || points <= spare_points(scene, slot))
        return 0;
    return block_bytes(&slot->part->file->layout, &slot->part->file->kept, points);
}

bool budget_has_room(const stp_scene *scene, size_t bytes) {
    return scene->used_bytes + bytes <= block_limit(scene);
}

static void replace_points(stp_scene *scene, cloud_slot *slot, block *points) {
    scene->used_bytes -= slot_bytes(slot);
    block_release(slot->points);
    slot->points = points;
    scene->used_bytes += slot_bytes(slot);
}

// Goes round the slots from where it last stopped, so that all get their turn.
static void evict(stp_scene *scene) {
    for (size_t layers_left = scene->clouds->len + 1; layers_left > 0; layers_left--) {
        cloud *layer = scene_cloud(scene, scene->sweep_layer % scene->clouds->len);
        for (; scene->sweep_slot < layer->slot_count; scene->sweep_slot++) {
            if (budget_has_room(scene, 0))
                return;
            cloud_slot *slot = &layer->slots[scene->sweep_slot];
            uint32_t kept = level_end(slot->total, MAX(budget_kept_points(scene, slot), LEAST_SAMPLE_POINTS));
            if (!slot->points || slot->points->count <= kept)
                continue;
            block *shorter = !slot->sample || kept > slot->sample->count
                                 ? block_prefix(slot->points, &slot->part->file->kept, kept)
                                 : NULL;
            replace_points(scene, slot, shorter || !slot->sample ? shorter : block_keep(slot->sample));
        }
        scene->sweep_layer++;
        scene->sweep_slot = 0;
    }
}

uint64_t budget_lendable(const stp_scene *scene, uint64_t lent) {
    return (block_limit(scene) + lent) / 2;
}

void budget_lend(stp_scene *scene, uint64_t *lent, uint64_t bytes) {
    scene->lent_bytes += bytes - *lent;
    *lent = bytes;
    budget_review(scene);
}

void budget_trim(stp_scene *scene) {
    if (!budget_has_room(scene, 0) && scene->clouds->len > 0)
        evict(scene);
}

static void replace_sample(stp_scene *scene, cloud_slot *slot, block *sample) {
    replace_points(scene, slot, NULL);
    scene->used_bytes -= slot_bytes(slot);
    block_release(slot->sample);
    slot->sample = sample;
    scene->used_bytes += slot_bytes(slot);
}

void budget_install(stp_scene *scene, const cloud *layer, cloud_slot *slot, block *sample, block *points) {
    if (layer->removed) { // its blocks are no longer counted
        block_release(sample);
        block_release(points);
        return;
    }
    if (sample)
        replace_sample(scene, slot, sample);
    if (points->count > slot_count_held(slot))
        replace_points(scene, slot, points);
    else
        block_release(points);
    budget_trim(scene);
}

void budget_keep_only_samples(stp_scene *scene, cloud *layer) {
    for (cloud_slot *slot = layer->slots; slot < layer->slots + layer->slot_count; slot++)
        replace_points(scene, slot, slot->sample ? block_keep(slot->sample) : NULL);
}

void budget_drop_outline(stp_scene *scene, const cloud *layer, cloud_slot *slot) {
    if (!slot->outline || layer->removed)
        return;
    replace_sample(scene, slot, NULL);
    slot->outline = slot->placed = false;
}
