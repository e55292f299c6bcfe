#include "scene/survey.h"

#include "base/select.h"

#include <string.h>

enum { OUTLINE_POINTS = 16384, RANGE_POINTS = 32768 };

// At most this share of the points, at each end of each axis, can count as strays.
// The larger share applies only to points that are very far off.
static const double STRAY_SHARE = 0.005, OUTLIER_SHARE = 0.1;

typedef struct {
    box bounds;
    uint32_t points;
} unsampled_block;

survey *survey_collect(const cloud *points) {
    static atomic_uint_fast64_t last_stamp;
    survey_sample *samples = g_try_new(survey_sample, points->slot_count + 1);
    if (!samples)
        return NULL;
    survey *overview = g_new0(survey, 1);
    *overview = (survey){.references = 1, .stamp = ++last_stamp, .samples = samples, .bounds = box_empty()};
    overview->unsampled = g_array_new(FALSE, FALSE, sizeof(unsampled_block));
    for (const cloud_slot *slot = points->slots; slot < points->slots + points->slot_count; slot++) {
        if (slot->sample)
            samples[overview->sample_count++] =
                (survey_sample){block_keep(slot->sample), slot->part->file, slot->to_scene};
        else if (slot->part->on_demand)
            g_array_append_vals(overview->unsampled,
                                &(unsampled_block){place_box(&slot->to_scene, &slot->bounds), slot->total},
                                1);
    }
    return overview;
}

static block *select_points(const block *points, const uint8_t *passes) {
    const schema *layout = points->layout;
    column_set kept = {0};
    for (size_t i = 0; i < layout->column_count; i++)
        if (points->columns[i])
            column_set_add(&kept, i);
    block *chosen = block_allocate(layout, &kept, points->count, points->total, points->first_record);
    for (size_t i = 0; chosen && i < layout->column_count; i++)
        if (points->columns[i])
            memcpy(chosen->columns[i], points->columns[i], (size_t)points->count * layout->columns[i].size);
    if (chosen)
        chosen->count = (uint32_t)schema_select(layout, chosen->columns, points->count, passes);
    return chosen;
}

survey *survey_begin_subset(const survey *whole) {
    survey *subset = g_new0(survey, 1);
    *subset = (survey){.references = 1,
                       .samples = g_new(survey_sample, whole->sample_count),
                       .unsampled = g_array_ref(whole->unsampled),
                       .bounds = box_empty()};
    return subset;
}

void survey_add_subset(survey *subset, const survey_sample *sample, const uint8_t *passes) {
    block *chosen = memchr(passes, 1, sample->points->count) ? select_points(sample->points, passes) : NULL;
    if (chosen)
        subset->samples[subset->sample_count++] = (survey_sample){chosen, sample->file, sample->to_scene};
}

survey *survey_keep(survey *overview) {
    atomic_fetch_add(&overview->references, 1);
    return overview;
}

void survey_release(survey *overview) {
    if (!overview || atomic_fetch_sub(&overview->references, 1) != 1)
        return;
    for (size_t i = 0; i < overview->sample_count; i++)
        block_release(overview->samples[i].points);
    density_free(&overview->density);
    g_array_unref(overview->unsampled);
    g_free(overview->outline);
    g_free(overview->samples);
    g_free(overview);
}

static size_t total_points(const survey *overview) {
    size_t count = 0;
    for (size_t i = 0; i < overview->sample_count; i++)
        count += overview->samples[i].points->count;
    return count;
}

// Writes a colour's values for about RANGE_POINTS of the samples' points, leaving out those that have
// none. `color` may also be an axis of the scene, given as `axis`. Free the result with g_free.
static double *gather_values(const survey *overview, const char *color, int axis, size_t *count) {
    size_t total = total_points(overview), thinning = total / RANGE_POINTS + 1;
    double *values = g_new(double, total / thinning + overview->sample_count + 1);
    const field *described = NULL;
    *count = 0;
    for (const survey_sample *sample = overview->samples; sample < overview->samples + overview->sample_count;
         sample++) {
        if (color && (sample == overview->samples || sample->file != sample[-1].file))
            described = color_field(sample->points->layout, color);
        if (color && (!described || !sample->points->columns[described->column]))
            continue;
        for (size_t i = sample->points->count / 2 % thinning; i < sample->points->count; i += thinning) {
            double position[3];
            if (color)
                field_values(described, sample->points->columns, i, 1, &position[axis]);
            else
                place_point(&sample->to_scene, sample->points, i, position);
            values[*count] = position[axis];
            *count += isfinite(position[axis]) != 0;
        }
    }
    return values;
}

static void widen_by_values(const survey *overview, const char *color, int axis, double tail,
                            double range[2]) {
    size_t count;
    g_autofree double *values = gather_values(overview, color, axis, &count);
    if (count == 0)
        return;
    double low = quantile(values, count, tail), high = quantile(values, count, 1 - tail);
    if (low == high) { // the few that differ are all there is to see
        low = quantile(values, count, 0);
        high = quantile(values, count, 1);
    }
    range[0] = fmin(range[0], low);
    range[1] = fmax(range[1], high);
}

void survey_widen_range(const survey *overview, const char *color, double tail, double range[2]) {
    widen_by_values(overview, strcmp(color, "height") == 0 ? NULL : color, 2, tail, range);
}

static bool field_varies(const survey *overview, const char *name) {
    double range[2] = {INFINITY, -INFINITY};
    survey_widen_range(overview, name, 0, range);
    return range[1] > range[0];
}

// Where all but `tail` of the points at each end of each axis lie. Returns its longest side.
static double find_bulk(const survey *overview, double tail, box *bulk) {
    double longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        double range[2] = {INFINITY, -INFINITY};
        widen_by_values(overview, NULL, axis, tail, range);
        bulk->min[axis] = range[0];
        bulk->max[axis] = range[1];
        longest = fmax(longest, range[1] - range[0]);
    }
    return longest;
}

// The bulk of the points, with a margin for the masts and outlying corners that belong to it.
static box find_main_part(const survey *overview, size_t points) {
    box part, core;
    double longest = find_bulk(overview, STRAY_SHARE, &part),
           core_side = points < 1000 ? longest : find_bulk(overview, OUTLIER_SHARE, &core);
    double margin_share = 0.15;
    if (core_side < longest / 20) { // most of the points would be a speck beside a far-off few
        part = core;
        longest = core_side;
        margin_share = 1;
    }
    for (int axis = 0; axis < 3; axis++) {
        double margin = fmin(margin_share * longest,
                             (0.15 * longest + 12 * (part.max[axis] - part.min[axis])) * margin_share);
        part.min[axis] -= margin;
        part.max[axis] += margin;
    }
    return part;
}

static void make_relative(const survey *overview, const double position[3], float out[3]) {
    for (int axis = 0; axis < 3; axis++)
        out[axis] = (float)(position[axis] - overview->origin[axis]);
}

static bool measure_density(survey *overview, density_sample *samples, size_t count) {
    g_autofree density_box *boxes = g_try_new(density_box, overview->unsampled->len + 1);
    for (size_t i = 0; boxes && i < overview->unsampled->len; i++) {
        const unsampled_block *unread = &g_array_index(overview->unsampled, unsampled_block, i);
        boxes[i].weight = (float)unread->points;
        make_relative(overview, unread->bounds.min, boxes[i].low);
        make_relative(overview, unread->bounds.max, boxes[i].high);
    }
    return boxes && density_build(&overview->density, samples, count, boxes, overview->unsampled->len);
}

bool survey_outline(survey *overview) {
    size_t total = total_points(overview), count = 0, thinning = total / OUTLINE_POINTS + 1;
    overview->outline = g_try_malloc_n(total / thinning + 1, sizeof *overview->outline);
    if (total == 0 || !overview->outline)
        return overview->outline != NULL;
    box main_part = find_main_part(overview, total);
    for (int axis = 0; axis < 3; axis++)
        overview->origin[axis] = (main_part.min[axis] + main_part.max[axis]) / 2;
    for (const survey_sample *sample = overview->samples; sample < overview->samples + overview->sample_count;
         sample++) {
        for (size_t i = 0; i < sample->points->count; i++, count++) {
            double position[3];
            place_point(&sample->to_scene, sample->points, i, position);
            if (!box_contains(&main_part, position))
                continue;
            box_add(&overview->bounds, position);
            if (overview->outline_count <= count / thinning)
                make_relative(overview, position, overview->outline[overview->outline_count++]);
        }
    }
    return true;
}

bool survey_complete(survey *overview) {
    size_t total = total_points(overview), count = 0;
    if (total == 0)
        return true;
    g_autofree density_sample *placed = g_try_new(density_sample, total);
    if (!placed || !survey_outline(overview))
        return false;
    for (const survey_sample *sample = overview->samples; sample < overview->samples + overview->sample_count;
         sample++) {
        for (size_t i = 0; i < sample->points->count; i++, count++) {
            double position[3];
            place_point(&sample->to_scene, sample->points, i, position);
            make_relative(overview, position, placed[count].position);
            placed[count].weight = (float)sample->points->total / (float)sample->points->count;
        }
    }
    overview->colors_vary =
        field_varies(overview, "red") || field_varies(overview, "green") || field_varies(overview, "blue");
    overview->intensity_varies = field_varies(overview, "intensity");
    return measure_density(overview, placed, total);
}

float survey_area(const survey *overview, const double position[3]) {
    float relative[3];
    make_relative(overview, position, relative);
    return density_area(&overview->density, relative);
}
