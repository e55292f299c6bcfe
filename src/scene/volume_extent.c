// Which part of a volume shows, if any.
#include "scene/volume_look.h"

enum { LATTICE = 48, FEWEST_OUTLINE_POINTS = 100 };

typedef struct {
    const layer_entry *layer;
    stp_volume_look look;
    box bounds;
} search;

static bool clips(const stp_layer_style *style, const double position[3]) {
    return vector_dot(style->clip_plane, position) > style->clip_plane[3];
}

// Empty if the box leaves nothing.
static box clipped_bounds(const layer_entry *layer) {
    const double *clip = layer->style.clip_box;
    box bounds = volume_bounds(layer->voxels, 0.5);
    for (int axis = 0; !isnan(clip[0]) && axis < 3; axis++) {
        bounds.min[axis] = fmax(bounds.min[axis], fmin(clip[axis], clip[axis + 3]));
        bounds.max[axis] = fmin(bounds.max[axis], fmax(clip[axis], clip[axis + 3]));
        if (bounds.min[axis] >= bounds.max[axis])
            return box_empty();
    }
    return bounds;
}

// A little off the middle, so that no place lies just between two voxels.
static void lattice_place(const box *bounds, const double cell[3], double out[3]) {
    for (int axis = 0; axis < 3; axis++)
        out[axis] =
            bounds->min[axis] + (bounds->max[axis] - bounds->min[axis]) * (cell[axis] + 0.4871) / LATTICE;
}

// The first cell of a row, from one end, that shows. False if none does.
static bool find_shown(const search *job, int direction, double cell[3]) {
    const stp_layer_style *style = &job->layer->style;
    for (int i = 0; i < LATTICE; i++) {
        double position[3], values[3] = {-INFINITY, -INFINITY, -INFINITY};
        int voxel[3];
        cell[0] = direction > 0 ? i : LATTICE - 1 - i;
        lattice_place(&job->bounds, cell, position);
        if (!clips(style, position) &&
            volume_value_at(job->layer->voxels, (int)style->time, position, voxel, values) &&
            look_shows(&job->look, fmax(fmax(values[0], values[1]), values[2])))
            return true;
    }
    return false;
}

// On a lattice in the world, so that the order in which a file has its voxels makes no difference.
GArray *volume_outline(const stp_scene *scene, const layer_entry *layer) {
    GArray *outline = g_array_new(FALSE, FALSE, 3 * sizeof(double));
    search job = {layer, .bounds = clipped_bounds(layer)};
    volume_look(scene, layer, &job.look);
    double position[3];
    for (int row = 0; !box_is_empty(&job.bounds) && row < LATTICE * LATTICE; row++) {
        double cell[3] = {0, row % LATTICE, floor((double)row / LATTICE)};
        for (int direction = 1; direction >= -1 && find_shown(&job, direction, cell); direction -= 2) {
            for (int corner = 0; corner < 4; corner++) {
                lattice_place(&job.bounds,
                              (double[3]){cell[0] - 0.5 * direction, cell[1] + (corner & 1) - 0.5,
                                          cell[2] + (corner >> 1) - 0.5},
                              position);
                g_array_append_vals(outline, position, 1);
            }
        }
    }
    for (int corner = 0, corners = outline->len < FEWEST_OUTLINE_POINTS ? 8 : 0; corner < corners; corner++) {
        volume_corner(layer->voxels, corner, position);
        g_array_append_vals(outline, position, 1);
    }
    return outline;
}

static bool any_value_shows(const stp_volume_look *look, double lowest, double highest) {
    bool any = look_shows(look, lowest) || look_shows(look, highest) || look->mode == STP_VOLUME_MIP;
    for (size_t i = 0; !look->labels && look->mode != STP_VOLUME_SURFACE && i < look->opacity.count; i++)
        any |= look->opacity.points[i].opacity > 0 && look->opacity.points[i].value >= lowest &&
               look->opacity.points[i].value <= highest;
    return any;
}

char *volume_why_unseen(const stp_scene *scene, const layer_entry *layer) {
    const stp_volume *volume = layer->voxels;
    stp_volume_look look;
    volume_look(scene, layer, &look);
    const box left = clipped_bounds(layer), all = volume_bounds(volume, 0);
    const double highest = volume->frame_highest[volume_frame(volume, layer->style.time)];
    bool clipped = true;
    for (int corner = 0; !box_is_empty(&left) && corner < 8; corner++)
        clipped &= clips(&layer->style, (double[3]){(corner & 1 ? left.max : left.min)[0],
                                                    (corner & 2 ? left.max : left.min)[1],
                                                    (corner & 4 ? left.max : left.min)[2]});
    if (isnan(highest))
        return g_strdup("none of its values is a number");
    if (look.mode == STP_VOLUME_SLICES)
        return NULL;
    if (clipped)
        return g_strdup_printf(
            "all of it is clipped away; X is from %.6g to %.6g, Y from %.6g to %.6g and Z from %.6g to %.6g",
            all.min[0], all.max[0], all.min[1], all.max[1], all.min[2], all.max[2]);
    if (any_value_shows(&look, volume->value_min, highest))
        return NULL;
    return volume->value_min == highest
               ? g_strdup_printf("nothing shows, since all its values are %.6g", highest)
               : g_strdup_printf("nothing shows with this %s; its values are from %.6g to %.6g",
                                 look.mode == STP_VOLUME_SURFACE ? "threshold" : "opacity curve",
                                 volume->value_min, highest);
}
