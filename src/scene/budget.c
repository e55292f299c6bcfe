#include "scene/budget.h"

enum { SCENE_SAMPLE_POINTS = 96 << 10, LAYER_SAMPLE_POINTS = 4096 };

// The rest is for what reading and drawing need on the side.
static uint64_t block_limit(const stp_scene *scene) {
    uint64_t all = scene->context->memory_bytes,
             aside = (uint64_t)(24 + 16 * pool_size(scene->context->workers)) << 20;
    return all - MIN(aside, all / 2);
}

void budget_review(stp_scene *scene) {
    uint64_t whole_bytes = 0;
    scene->total_points = 0;
    for (size_t i = 0; i < scene->layers->len; i++) {
        whole_bytes += scene_layer(scene, i)->whole_bytes;
        scene->total_points += scene_layer(scene, i)->points;
    }
    // If not everything fits, the overview gets up to half, and the other half is for looking closely.
    scene->spare_share = 1;
    if (whole_bytes > block_limit(scene) - block_limit(scene) / 16)
        while ((double)whole_bytes * scene->spare_share > (double)block_limit(scene) / 2)
            scene->spare_share /= 2;
    scene->spare_bytes = (uint64_t)((double)whole_bytes * scene->spare_share);
}

uint32_t budget_sample_points(const stp_scene *scene, const cloud *layer, uint32_t total) {
    double share =
        fmax(SCENE_SAMPLE_POINTS / (double)scene->total_points, LAYER_SAMPLE_POINTS / (double)layer->points);
    return level_end(total, fmax(total * share, LEAST_SAMPLE_POINTS));
}

static uint32_t spare_points(const stp_scene *scene, const cloud_slot *slot) {
    return level_end(slot->total, slot->total * scene->spare_share);
}

uint32_t budget_kept_points(const stp_scene *scene, const cloud_slot *slot) {
    uint32_t spare = spare_points(scene, slot);
    return slot->wish_number == scene->wish_number ? MAX(slot->wished, spare) : spare;
}

uint64_t budget_for_wishes(const stp_scene *scene) {
    return block_limit(scene) - scene->spare_bytes;
}

uint64_t budget_wish_cost(const stp_scene *scene, const cloud_slot *slot, uint32_t points) {
    if (scene->spare_share == 1 || points <= spare_points(scene, slot))
        return 0;
    return block_bytes(&slot->part->file->source->layout, &slot->part->file->kept, points);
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
    for (size_t layers_left = scene->layers->len + 1; layers_left > 0; layers_left--) {
        cloud *layer = scene_layer(scene, scene->sweep_layer % scene->layers->len);
        for (; scene->sweep_slot < layer->slot_count; scene->sweep_slot++) {
            if (budget_has_room(scene, 0))
                return;
            cloud_slot *slot = &layer->slots[scene->sweep_slot];
            uint32_t kept = budget_kept_points(scene, slot);
            if (!slot->points || slot->points->count <= kept)
                continue;
            block *shorter = kept > slot->sample->count ? block_prefix(slot->points, kept) : NULL;
            replace_points(scene, slot, shorter ? shorter : block_keep(slot->sample));
        }
        scene->sweep_layer++;
        scene->sweep_slot = 0;
    }
}

void budget_install(stp_scene *scene, cloud_slot *slot, block *sample, block *points) {
    if (sample) {
        slot->sample = sample;
        slot->points = block_keep(sample);
        scene->used_bytes += slot_bytes(slot);
    }
    if (points->count > slot->points->count)
        replace_points(scene, slot, points);
    else
        block_release(points);
    if (!budget_has_room(scene, 0))
        evict(scene);
}
