#include "render/drape.h"

#include "render/height_probe.h"
#include "render/selection.h"
#include "scene/loader.h"

enum { MOST_POINTS = 24000000, MOST_VERTICES = 300000, STEPS_ACROSS_MESHES = 600 };

typedef struct {
    uint64_t source; // the drawing's identity
    uint64_t ground; // stands for all else that the heights came from
    drawing *lines;
    bool used;
} drape_entry;

// What there is to drape on.
typedef struct {
    uint64_t stamp;
    bool loading;
    box bounds;
    uint64_t points, sample_points;
    double area;    // that a point stands for, in the sparsest cloud
    GArray *meshes; // of size_t, places in the plan's surfaces
} ground;

static uint64_t mix(uint64_t stamp, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        stamp = (stamp ^ ((const uint8_t *)bytes)[i]) * 0x100000001B3;
    return stamp;
}

static void survey_ground(ground *out, const stp_scene *scene, const plan *drawn) {
    out->bounds = box_empty();
    out->stamp = mix(scene_surveys_stamp(scene), &drawn->shown.stamp, sizeof drawn->shown.stamp);
    for (size_t i = 0; i < scene->clouds->len; i++) {
        const cloud *layer = scene_cloud(scene, i);
        out->loading |= cloud_is_loading(layer);
        if (!layer_shows(layer))
            continue;
        box bounds = affine_apply_box(&layer->pose, &layer->overview->bounds);
        box_join(&out->bounds, &bounds);
        out->stamp = mix(out->stamp, &layer->pose, sizeof layer->pose);
        out->points += layer->points;
        out->area = fmax(out->area, layer->overview->density.typical_area * layer->area_scale);
        for (size_t sample = 0; sample < layer->overview->sample_count; sample++)
            out->sample_points += layer->overview->samples[sample].points->count;
    }
    for (size_t i = 0; i < drawn->surfaces->len; i++) {
        const planned_surface *planned = plan_surface(drawn, i);
        const layer_entry *layer = scene_find_layer(scene, planned->layer);
        if (!layer || layer->shape)
            continue;
        box bounds = layer_bounds(layer);
        box_join(&out->bounds, &bounds);
        out->stamp = mix(out->stamp + planned->shape->identity, &planned->to_scene, sizeof planned->to_scene);
        g_array_append_val(out->meshes, i);
    }
}

// With the lock held: the blocks under the lines, with that share of their points. Returns all their points.
static uint64_t find_blocks(GArray *blocks, const stp_scene *scene, const height_probe *probe, double share) {
    uint64_t points = 0;
    selection_clear(blocks);
    for (size_t i = 0; i < scene->clouds->len; i++) {
        cloud *layer = scene_cloud(scene, i);
        for (cloud_slot *slot = layer->slots; layer_shows(layer) && slot < layer->slots + layer->slot_count;
             slot++) {
            affine to_scene = affine_join(&layer->pose, &slot->to_scene);
            box bounds = place_box(&to_scene, &slot->bounds);
            if (!slot->placed || !probe_reaches(probe, &bounds))
                continue;
            points += slot->total;
            double own_share = (share - slot->detail[0]) / (slot->detail[1] - slot->detail[0]);
            if (own_share > 0)
                g_array_append_vals(
                    blocks,
                    &(visible_block){
                        .layer = cloud_keep(layer),
                        .slot = slot,
                        .pose = layer->pose,
                        .urgency = 1,
                        .needed = level_end(slot->total, fmax(slot->total * own_share, LEAST_SAMPLE_POINTS))},
                    1);
        }
    }
    return points;
}

static void probe_block(height_probe *probe, stp_scene *scene, point_filter *shown,
                        const visible_block *seen) {
    pthread_mutex_lock(&scene->lock);
    block *points = seen->slot->points ? block_keep(seen->slot->points) : NULL;
    affine to_scene = affine_join(&seen->pose, &seen->slot->to_scene);
    pthread_mutex_unlock(&scene->lock);
    if (!points)
        return;
    bool filtered = point_filter_applies(shown, seen->slot->part->file);
    if (filtered)
        point_filter_mark(shown, seen->slot->part->file, points);
    probe_points(probe, &to_scene, points, MIN(seen->needed, points->count), filtered ? points->shown : NULL);
    block_release(points);
}

typedef struct {
    stp_scene *scene;
    plan *drawn;
    const ground *below;
    const stp_progress *progress;
    bool exact; // points are loaded for it, so that it depends on nothing but the files
} draping;

static bool probe_clouds(const draping *job, height_probe *probe, double share, stp_error *error) {
    stp_scene *scene = job->scene;
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(visible_block));
    pthread_mutex_lock(&scene->lock);
    find_blocks(blocks, scene, probe, share);
    pthread_mutex_unlock(&scene->lock);
    bool going = true;
    for (size_t first = 0, end = blocks->len; going && first < blocks->len; first = end) {
        if (job->exact) {
            pthread_mutex_lock(&scene->lock);
            end = wish_for_pass(scene, blocks, first);
            pthread_mutex_unlock(&scene->lock);
            going = loader_finish(scene, job->progress, error);
        }
        for (size_t i = first; going && i < end; i++)
            probe_block(probe, scene, &job->drawn->shown, &g_array_index(blocks, visible_block, i));
    }
    selection_clear(blocks);
    return going;
}

static double flat_length(const drawing *lines) {
    double length = 0;
    for (size_t i = 0; i < lines->vertices->len; i++) {
        const drawing_vertex *to = drawing_at(lines, i);
        if (to->flat && !to->starts)
            length += hypot(to->position[0] - to[-1].position[0], to->position[1] - to[-1].position[1]);
    }
    return length;
}

static void move_drawing(drawing *lines, const affine *map) {
    for (size_t i = 0; i < lines->vertices->len; i++)
        affine_apply(map, drawing_at(lines, i)->position, drawing_at(lines, i)->position);
    drawing_measure(lines);
}

// The stroke's lines in the scene, with vertices so far apart that each has a few of that share of the
// points.
static drawing *begin_probe(height_probe *probe, const draping *job, const stroked_drawing *stroke,
                            double share) {
    const ground *below = job->below;
    double spacing = below->points > 0 ? sqrt(below->area / (share * job->drawn->shown.share))
                                       : box_longest_side(&below->bounds) / STEPS_ACROSS_MESHES / 2;
    g_autoptr(drawing) moved = drawing_divide(stroke->lines, 0, true);
    move_drawing(moved, &stroke->to_scene);
    double step = fmax(fmax(2 * spacing, flat_length(moved) / MOST_VERTICES), 1e-9);
    drawing *lines = drawing_divide(moved, step, true);
    probe_begin(probe, lines, &below->bounds, fmin(0.7 * step, (stroke->on_ground ? 4 : 2) * spacing + 1e-9),
                stroke->on_ground);
    return lines;
}

// As much of the points under the lines as is quick to read.
static double affordable_share(const draping *job, const stroked_drawing *stroke) {
    const ground *below = job->below;
    if (!job->exact || below->points <= MOST_POINTS)
        return job->exact || below->points == 0 ? 1 : (double)below->sample_points / (double)below->points;
    height_probe probe;
    g_autoptr(drawing) lines = begin_probe(&probe, job, stroke, 1);
    pthread_mutex_lock(&job->scene->lock);
    g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(visible_block));
    uint64_t points = find_blocks(none, job->scene, &probe, 0);
    pthread_mutex_unlock(&job->scene->lock);
    probe_free(&probe);
    return fmin(exp2(floor(log2(MOST_POINTS / fmax((double)points, 1)))), 1);
}

static drawing *drape(const draping *job, const stroked_drawing *stroke, stp_error *error) {
    double share = affordable_share(job, stroke);
    height_probe probe;
    g_autoptr(drawing) lines = begin_probe(&probe, job, stroke, share);
    bool probed = probe_clouds(job, &probe, share, error);
    for (size_t i = 0; i < job->below->meshes->len; i++) {
        const planned_surface *planned =
            plan_surface(job->drawn, g_array_index(job->below->meshes, size_t, i));
        probe_surface(&probe, &planned->to_scene, planned->shape);
    }
    probe_apply(&probe, job->below->bounds.min[2]);
    probe_free(&probe);
    // Back in the layer's own space, it follows the layer until it is draped again.
    affine back = affine_invert(&stroke->to_scene);
    move_drawing(lines, &back);
    return probed ? g_steal_pointer(&lines) : NULL;
}

static drape_entry *find_entry(drape_cache *cache, uint64_t source) {
    for (size_t i = 0; i < cache->entries->len; i++)
        if (g_array_index(cache->entries, drape_entry, i).source == source)
            return &g_array_index(cache->entries, drape_entry, i);
    g_array_append_vals(cache->entries, &(drape_entry){.source = source}, 1);
    return &g_array_index(cache->entries, drape_entry, cache->entries->len - 1);
}

static bool drape_stroke(drape_cache *cache, const draping *job, stroked_drawing *stroke, bool preview,
                         stp_error *error) {
    drape_entry *entry = find_entry(cache, stroke->lines->identity);
    uint64_t stamp = mix(job->below->stamp * 4 + 2 * (uint64_t)job->exact + stroke->on_ground,
                         &stroke->to_scene, sizeof stroke->to_scene);
    entry->used = true;
    if (!entry->lines || (entry->ground != stamp && !preview)) {
        drawing *lines = drape(job, stroke, error);
        if (!lines)
            return false;
        drawing_release(entry->lines);
        entry->lines = lines;
        entry->ground = stamp;
    }
    drawing_release(stroke->lines);
    stroke->lines = drawing_keep(entry->lines);
    return true;
}

static void clear_entry(void *entry) {
    drawing_release(((drape_entry *)entry)->lines);
}

bool drape_strokes(drape_cache *cache, GArray *strokes, stp_scene *scene, plan *drawn, const stp_frame *frame,
                   stp_error *error) {
    if (!cache->entries) {
        cache->entries = g_array_new(FALSE, FALSE, sizeof(drape_entry));
        g_array_set_clear_func(cache->entries, clear_entry);
    }
    g_autoptr(GArray) meshes = g_array_new(FALSE, FALSE, sizeof(size_t));
    ground below = {.meshes = meshes};
    pthread_mutex_lock(&scene->lock);
    if (strokes->len > 0)
        survey_ground(&below, scene, drawn);
    pthread_mutex_unlock(&scene->lock);
    bool preview = frame->detail == STP_DETAIL_PREVIEW;
    draping job = {scene, drawn, &below, frame->progress, !preview && !below.loading};
    for (size_t i = 0; i < strokes->len; i++) {
        stroked_drawing *stroke = &g_array_index(strokes, stroked_drawing, i);
        stroke->lift = stroke->is_overlay ? 2 * closing_width((float)below.area) : 0;
        if (stroke->lines->flat_count > 0 && !box_is_empty(&below.bounds) &&
            !drape_stroke(cache, &job, stroke, preview, error))
            return false;
    }
    for (size_t i = cache->entries->len; i-- > 0;) {
        drape_entry *entry = &g_array_index(cache->entries, drape_entry, i);
        if (entry->used)
            entry->used = false;
        else
            g_array_remove_index_fast(cache->entries, i);
    }
    return true;
}

void drape_cache_free(drape_cache *cache) {
    g_clear_pointer(&cache->entries, g_array_unref);
}
