#include "scene/cloud.h"

#include "base/text.h"
#include "scene/survey.h"

#include <string.h>

const field *color_field(const schema *layout, const char *color) {
    return schema_find(layout, strcmp(color, "height") == 0 ? "z" : color);
}

static const field *keep_field(cloud_file *file, const field *found, bool wanted) {
    if (found && wanted)
        column_set_add(&file->kept, found->column);
    return wanted ? found : NULL;
}

static void choose_columns(cloud_file *file, const stp_style *only) {
    static const char *const CHANNELS[] = {"red", "green", "blue"};
    static const uint64_t NONE_HIDDEN[4] = {0};
    const schema *layout = &file->source->layout;
    for (size_t i = 0; i < (only ? 3 : layout->column_count); i++)
        column_set_add(&file->kept, i);
    bool automatic = !only || strcmp(only->color, "auto") == 0;
    const field *classes = schema_find(layout, "class"),
                *named = automatic ? NULL : color_field(layout, only->color);
    keep_field(file, named, true);
    file->classes = keep_field(file, classes,
                               automatic || named == classes ||
                                   memcmp(only->hidden_classes, NONE_HIDDEN, sizeof NONE_HIDDEN) != 0);
    bool has_colors = automatic || strcmp(only->color, "rgb") == 0;
    for (int i = 0; i < 3; i++) {
        const field *channel = schema_find(layout, CHANNELS[i]);
        has_colors &= channel && channel->type == TYPE_U16;
    }
    for (int i = 0; i < 3; i++)
        file->colors[i] = keep_field(file, schema_find(layout, CHANNELS[i]), has_colors);
}

static bool make_slots(cloud *points) {
    points->parts = g_try_new0(cloud_part, points->part_count + 1);
    points->slots = g_try_new0(cloud_slot, points->slot_count + 1);
    if (!points->parts || !points->slots)
        return false;
    cloud_part *part = points->parts;
    cloud_slot *slot = points->slots;
    for (cloud_file *file = points->files; file < points->files + points->file_count; file++) {
        for (size_t index = 0; index < file->source->part_count; index++, part++) {
            const source_part *stored = &file->source->parts[index];
            *part = (cloud_part){.file = file, .index = index, .first_slot = (size_t)(slot - points->slots)};
            for (uint64_t left = stored->count; left > 0; left -= slot++->total) {
                *slot = (cloud_slot){.part = part, .total = (uint32_t)MIN(left, part_run_points(stored))};
                points->whole_bytes += block_bytes(&file->source->layout, &file->kept, slot->total);
            }
        }
    }
    return true;
}

cloud *cloud_create(const char *name, stp_source **sources, size_t count, const stp_style *only_style,
                    stp_error *error) {
    cloud *points = g_new0(cloud, 1);
    points->references = 1;
    points->visible = true;
    g_autofree char *short_name = g_path_get_basename(name);
    text_copy(points->name, sizeof points->name, short_name, SIZE_MAX);
    points->files = g_new0(cloud_file, count);
    points->file_count = count;
    for (size_t i = 0; i < count; i++) {
        stp_source *source = points->files[i].source = sources[i];
        choose_columns(&points->files[i], only_style);
        points->points += source->points;
        points->part_count += source->part_count;
        for (size_t part = 0; part < source->part_count; part++)
            points->slot_count += part_run_count(&source->parts[part]);
        stp_error damage;
        if (stp_source_damage(source, &damage))
            cloud_note_problem(points, &damage, source);
    }
    if (make_slots(points))
        return points;
    error_set(error, STP_ERROR_MEMORY, "%s: not enough memory", name);
    cloud_release(points);
    return NULL;
}

cloud *cloud_keep(cloud *points) {
    atomic_fetch_add(&points->references, 1);
    return points;
}

void cloud_release(cloud *points) {
    if (!points || atomic_fetch_sub(&points->references, 1) != 1)
        return;
    survey_release(points->overview);
    for (size_t i = 0; points->slots && i < points->slot_count; i++) {
        block_release(points->slots[i].sample);
        block_release(points->slots[i].points);
    }
    for (size_t i = 0; i < points->file_count; i++)
        stp_source_close(points->files[i].source);
    g_free(points->slots);
    g_free(points->parts);
    g_free(points->files);
    g_free(points);
}

void cloud_note_problem(cloud *points, const stp_error *problem, const stp_source *source) {
    static const char MORE[] = " (other files have problems too; \"stippel info --stats\" lists them)";
    char *message = points->problem.message;
    bool has_more = g_str_has_suffix(message, MORE);
    if (points->problem.code == STP_OK || (source && !has_more && g_str_has_prefix(message, source->name)))
        points->problem = *problem;
    else if (!has_more)
        g_strlcat(message, MORE, sizeof points->problem.message);
}
