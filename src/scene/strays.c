// Which layers belong in one picture. A model in local coordinates beside a scan in a map's does not.
#include "scene/scene.h"

#include <string.h>

// With a gap of this many times their size, two layers would both be specks.
static const double WIDEST_GAP = 100;

static double gap_between(const box *a, const box *b, int axes) {
    double gaps[3] = {0};
    for (int axis = 0; axis < axes; axis++)
        gaps[axis] = fmax(fmax(a->min[axis] - b->max[axis], b->min[axis] - a->max[axis]), 0);
    return vector_length(gaps);
}

// An overlay may have no heights yet.
static double gap_to(const layer_entry *layer, const box *other) {
    box bounds = layer_bounds(layer);
    return gap_between(&bounds, other, layer_is_overlay(layer) ? 2 : 3);
}

static bool shows(const layer_entry *layer) {
    box bounds = layer_bounds(layer);
    return layer->visible && !box_is_empty(&bounds);
}

static bool is_within_reach(const layer_entry *layer, const box *group) {
    box bounds = layer_bounds(layer);
    return gap_to(layer, group) <= WIDEST_GAP * fmax(box_longest_side(&bounds), box_longest_side(group));
}

// The first cloud, or else the first mesh or volume. Shapes, overlays and single points set no scale.
static const layer_entry *main_layer(const stp_scene *scene) {
    const layer_entry *found = NULL;
    for (size_t i = 0; i < scene->layers->len; i++) {
        const layer_entry *layer = scene_layer(scene, i);
        if (!layer->visible || layer->shape || layer->lines || (found && !layer->points))
            continue;
        box bounds = layer_bounds(layer);
        found = box_longest_side(&bounds) > 0 ? layer : found;
        if (found && found->points)
            break;
    }
    return found;
}

// Each layer that joins widens the reach, so a long row of tiles is one group.
static box group_around(const stp_scene *scene, const layer_entry *first) {
    box group = layer_bounds(first), before;
    do {
        before = group;
        for (size_t i = 0; i < scene->layers->len; i++) {
            const layer_entry *layer = scene_layer(scene, i);
            box bounds = layer_bounds(layer);
            if (shows(layer) && !layer_is_overlay(layer) && is_within_reach(layer, &group))
                box_join(&group, &bounds);
        }
    } while (box_longest_side(&group) > box_longest_side(&before));
    return group;
}

box scene_core_bounds(const stp_scene *scene) {
    const layer_entry *first = main_layer(scene);
    box core = first ? group_around(scene, first) : scene_bounds(scene, false);
    return box_is_empty(&core) ? scene_bounds(scene, true) : core;
}

box scene_bounds_around(const stp_scene *scene, const double position[3]) {
    if (!main_layer(scene))
        return scene_bounds(scene, true);
    box place = box_empty(), around = box_empty();
    box_add(&place, position);
    const box core = scene_core_bounds(scene);
    const layer_entry *nearest = NULL;
    for (size_t i = 0; i < scene->layers->len; i++) {
        const layer_entry *layer = scene_layer(scene, i);
        if (layer_strays(layer, &core) &&
            gap_to(layer, &place) < (nearest ? gap_to(nearest, &place) : gap_between(&core, &place, 3)))
            nearest = layer;
    }
    const box group = nearest ? group_around(scene, nearest) : core;
    for (size_t i = 0; i < scene->layers->len; i++) {
        const layer_entry *layer = scene_layer(scene, i);
        box bounds = layer_bounds(layer);
        if (shows(layer) && is_within_reach(layer, &group))
            box_join(&around, &bounds);
    }
    return around;
}

bool layer_strays(const layer_entry *layer, const box *core) {
    return shows(layer) && gap_to(layer, core) > (layer_is_overlay(layer) ? overlay_reach(core) : 0);
}

// In two digits, such as "6,300 km".
static char *describe_distance(const scene_frame *frame, double distance) {
    const char *unit = frame_length_unit(frame);
    double metres = distance * (frame->system.degrees ? 1 : frame->system.horizontal.metres);
    if (metres >= 1000) {
        distance = metres / 1000;
        unit = "km";
    }
    double step = pow(10, floor(log10(distance)) - 1);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    GString *text =
        g_string_new(g_ascii_formatd(digits, sizeof digits, "%.15g", round(distance / step) * step));
    for (gssize at = (gssize)strspn(text->str, "0123456789") - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    g_string_append_printf(text, " %s", unit);
    return g_string_free(text, FALSE);
}

void layer_note_straying(const stp_scene *scene, const layer_entry *layer, char note[512]) {
    const layer_entry *first = main_layer(scene);
    if (!first)
        return;
    // Most layers lie by the main one, and finding the core takes a look at them all.
    const box bounds = layer_bounds(first);
    if (!layer_is_overlay(layer) && is_within_reach(layer, &bounds))
        return;
    const box core = scene_core_bounds(scene);
    if (!layer_strays(layer, &core))
        return;
    g_autofree char *distance = describe_distance(&scene->frame, gap_to(layer, &bounds));
    g_autofree char *more =
        g_strdup_printf("it lies %s from %s, so the view is not fitted to it; %s", distance, first->name,
                        layer->shape ? "give it a \"position\" in the scene's coordinates"
                        : layer->points || layer->lines
                            ? "check that both cover the same place and name the right coordinate system"
                            : "move it there in the window, or with a \"transform\" in a scene file");
    note_append(note, more);
}
