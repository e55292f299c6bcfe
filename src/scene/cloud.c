#include "scene/cloud.h"

#include "base/text.h"
#include "data/filter.h"
#include "scene/sorted_copy.h"
#include "scene/survey.h"

#include <string.h>

enum {
    OVERVIEW_POINTS = 24000000,
    FEWEST_CACHED_POINTS = 2000000, // fewer are read as fast as one can blink
    SURVEYED_HIERARCHY_POINTS = 250000,
};

void cloud_input_free(cloud_input *input) {
    stp_source_close(input->source);
    store_close(input->store);
    placement_release(input->way);
    *input = (cloud_input){0};
}

const field *color_field(const schema *layout, const char *color) {
    return schema_find(layout, strcmp(color, "height") == 0 ? "z" : color);
}

double cloud_overview_share(const cloud *points) {
    return CLAMP(OVERVIEW_POINTS / (double)points->points, 1.0 / 16, 1);
}

affine file_place(const cloud_file *file, const integer_box *bounds) {
    affine near;
    return placement_near(file->input.way, &file->layout, bounds, &near) ? near : file->to_scene;
}

static const field *keep_field(cloud_file *file, const field *found, bool wanted) {
    if (found && wanted)
        column_set_add(&file->kept, found->column);
    return wanted ? found : NULL;
}

static void choose_columns(cloud_file *file, const stp_style *only) {
    static const uint64_t NONE_HIDDEN[4] = {0};
    const schema *layout = &file->layout;
    for (size_t i = 0; i < layout->column_count; i++)
        if (i < 3 || !only || (file_is_sorted_copy(file) && i + 1 == layout->column_count))
            column_set_add(&file->kept, i);
    bool automatic = !only || strcmp(only->color, "auto") == 0;
    const field *classes = schema_find(layout, "class"),
                *named = automatic ? NULL : color_field(layout, only->color), *colors[3];
    keep_field(file, named, true);
    file->classes = keep_field(file, classes,
                               automatic || named == classes ||
                                   memcmp(only->hidden_classes, NONE_HIDDEN, sizeof NONE_HIDDEN) != 0);
    bool has_colors = find_color_fields(layout, colors) && (automatic || strcmp(only->color, "rgb") == 0);
    for (int i = 0; i < 3; i++)
        file->colors[i] = keep_field(file, colors[i], has_colors);
    filter where;
    if (only && filter_parse(&where, only->where, NULL)) {
        filter_add_columns(&where, layout, &file->kept);
        filter_free(&where);
    }
}

// A cloud too large to be stored whole is stored with every column, so that no colour reads it again.
// For the others, writing all that would cost as much as it saves.
static void review_store(const cloud *points, cloud_file *file) {
    const stp_source *source = file->input.source;
    block_store **store = &file->input.store;
    bool covers = *store && (file_is_sorted_copy(file) || (*store)->header.entry_count == file->slot_count),
         everything = cloud_overview_share(points) < 1;
    for (size_t i = 0; i < file->layout.column_count; i++) {
        bool had = *store && column_set_has(&(*store)->header.columns, i);
        covers &= had || !column_set_has(&file->kept, i);
        if (had || everything || column_set_has(&file->kept, i))
            column_set_add(&file->stored, i);
    }
    if (!covers)
        g_clear_pointer(store, store_close);
    file->wants_store = !*store && source->bytes && points->points >= FEWEST_CACHED_POINTS &&
                        !source->has_hierarchy && !file->input.unsorted && !file->input.shun_cache &&
                        (everything || source->compressed || source->bytes->remote);
}

// The first pass takes whole levels of a hierarchy until it has enough for a survey.
static int surveyed_depth(const stp_source *source, uint64_t enough) {
    uint64_t points = 0;
    for (int depth = 0; source->has_hierarchy; depth++) {
        for (size_t part = 0; part < source->part_count; part++)
            points += source->parts[part].depth == depth ? source->parts[part].count : 0;
        if (points >= MIN(enough, source->points))
            return depth;
    }
    return 0;
}

static void add_part(cloud *points, cloud_file *file, size_t index, const source_part *stored,
                     bool on_demand) {
    cloud_part *part = &file->parts[index];
    *part = (cloud_part){
        file,  index, points->slot_count, part_run_count(stored), stored->count, on_demand, false,
        false, false};
    for (uint64_t left = stored->count; left > 0;) {
        cloud_slot *slot = &points->slots[points->slot_count++];
        *slot = (cloud_slot){.part = part,
                             .total = (uint32_t)MIN(left, part_run_points(stored)),
                             .placed = on_demand,
                             .detail = {stored->detail[0], stored->detail[1]}};
        left -= slot->total;
        points->whole_bytes += block_bytes(&file->layout, &file->kept, slot->total);
        if (on_demand) {
            slot->bounds = stored_box(&file->layout, &stored->bounds);
            slot->to_scene = file_place(file, &slot->bounds);
        }
    }
    file->parts_unseen += !on_demand;
    points->pass_parts += !on_demand;
    points->pass_points += on_demand ? 0 : stored->count;
}

static void add_parts(cloud *points, cloud_file *file) {
    const stp_source *source = file->input.source;
    file->parts = points->parts + points->part_count;
    file->first_slot = points->slot_count;
    points->part_count += file->part_count;
    int depth = surveyed_depth(source, SURVEYED_HIERARCHY_POINTS / points->file_count + 1);
    for (size_t index = 0; index < file->part_count; index++) {
        if (file_is_sorted_copy(file))
            add_part(points, file, index,
                     &(source_part){.count = file->input.store->entries[index].total, .detail = {0, 1}},
                     false);
        else
            add_part(points, file, index, &source->parts[index], source->parts[index].depth > depth);
    }
    if (file->input.store) {
        file->tally = file->input.store->header.tally;
        for (size_t code = 0; code < STP_CLASS_COUNT && file->classes; code++)
            points->class_points[code] += file->tally.class_points[code];
    }
    points->wants_outline |= !file->input.store && !source->has_hierarchy && source->methods->peek;
    points->wants_sort |= file->input.unsorted;
}

static bool take_input(cloud *points, cloud_file *file, const stp_style *only_style, stp_error *error) {
    stp_source *source = file->input.source;
    if (file_is_sorted_copy(file)) {
        sorted_copy_layout(&file->layout, &source->layout);
        file->part_count = file->slot_count = file->input.store->header.entry_count;
    } else {
        schema_copy(&file->layout, &source->layout);
        file->part_count = source->part_count;
        for (size_t part = 0; part < source->part_count; part++)
            file->slot_count += part_run_count(&source->parts[part]);
    }
    choose_columns(file, only_style);
    review_store(points, file);
    stp_error damage;
    if (stp_source_damage(source, &damage))
        cloud_note_problem(points, &damage, source);
    box first = box_empty();
    box_add(&first, source->first_point);
    integer_box around = stored_box(&file->layout, &first);
    return source->points == 0 || placement_near(file->input.way, &file->layout, &around, &file->to_scene) ||
           FAIL(error, STP_ERROR_FORMAT,
                "%s: its points lie where its coordinate system cannot be changed into the first file's; is "
                "%s right?",
                source->name, source_crs(source)->name);
}

cloud *cloud_create(const char *name, cloud_input *inputs, size_t count, const stp_style *only_style,
                    stp_error *error) {
    cloud *points = g_new0(cloud, 1);
    *points = (cloud){.references = 1,
                      .visible = true,
                      .pose = affine_identity(),
                      .area_scale = 1,
                      .files = g_new0(cloud_file, count),
                      .file_count = count};
    text_copy(points->name, sizeof points->name, name, SIZE_MAX);
    for (size_t i = 0; i < count; i++) {
        points->files[i].input = inputs[i];
        points->points += inputs[i].source->points;
    }
    size_t parts = 1, slots = 1;
    bool made = true;
    for (cloud_file *file = points->files; made && file < points->files + count; file++) {
        made = take_input(points, file, only_style, error);
        parts += file->part_count;
        slots += file->slot_count;
    }
    points->parts = g_try_new0(cloud_part, parts);
    points->slots = g_try_new0(cloud_slot, slots);
    if (!made || !((points->parts && points->slots) || FAIL_MEMORY(error, name))) {
        cloud_release(points);
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        add_parts(points, &points->files[i]);
    // A store is read in a moment. A picture of its first corner would only cause that to be decoded.
    if (points->files[0].input.store && !points->wants_outline)
        points->next_survey_time = g_get_monotonic_time() + G_USEC_PER_SEC;
    return points;
}

cloud *cloud_keep(cloud *points) {
    atomic_fetch_add(&points->references, 1);
    return points;
}

void cloud_release(cloud *points) {
    if (!points || atomic_fetch_sub(&points->references, 1) != 1)
        return;
    survey_release(points->overview);
    for (size_t i = 0; i < points->slot_count; i++) {
        block_release(points->slots[i].sample);
        block_release(points->slots[i].points);
    }
    for (cloud_file *file = points->files; file < points->files + points->file_count; file++) {
        store_draft_free(file->draft);
        schema_free(&file->layout);
        cloud_input_free(&file->input);
    }
    g_free(points->slots);
    g_free(points->parts);
    g_free(points->files);
    g_free(points);
}

void store_draft_free(store_draft *draft) {
    if (!draft)
        return;
    output_close(&draft->writer.file);
    g_free(draft->entries);
    g_free(draft);
}

void cloud_note_problem(cloud *points, const stp_error *problem, const stp_source *source) {
    static const char MORE[] = " (other files have problems too; \"stippel info --stats\" lists them)";
    char *message = points->problem.message;
    if (strcmp(message, problem->message) == 0)
        return;
    bool has_more = g_str_has_suffix(message, MORE),
         same_file = source && g_str_has_prefix(message, source->name);
    if (points->problem.code == STP_OK || (same_file && !has_more))
        points->problem = *problem;
    else if (!has_more)
        g_strlcat(message, MORE, sizeof points->problem.message);
}
