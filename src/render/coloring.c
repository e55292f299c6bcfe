#include "render/coloring.h"

#include "base/text.h"

#include <string.h>

static bool has_color(const cloud_file *file, const char *name) {
    if (strcmp(name, "rgb") == 0)
        return file->colors[0] != NULL;
    const field *found = color_field(&file->layout, name);
    return found && column_set_has(&file->kept, found->column);
}

// Replaces the name by the field's own, whichever way it was spelt. One that is no field's may be a colour's,
// and then sets `plain`.
static bool check_name(const stp_scene *scene, char name[STP_NAME_SIZE], uint32_t *plain, stp_error *error) {
    for (size_t i = 0; i < scene->clouds->len; i++) {
        const cloud *layer = scene_cloud(scene, i);
        for (size_t f = 0; f < layer->file_count; f++) {
            const cloud_file *file = &layer->files[f];
            if (!has_color(file, name))
                continue;
            const field *found = color_field(&file->layout, name);
            if (found && strcmp(name, "rgb") != 0)
                g_strlcpy(name, strcmp(found->name, "z") == 0 ? "height" : found->name, STP_NAME_SIZE);
            return true;
        }
    }
    if (text_parse_color(name, plain) || scene->clouds->len == 0)
        return true;
    const cloud_file *first = scene_cloud(scene, 0)->files;
    g_autofree char *names = schema_field_names(&first->layout);
    return FAIL(error, STP_ERROR_ARGUMENT, "%s: there is no \"%s\" to colour by; it has height, %s",
                first->input.source->name, name, names);
}

bool stp_scene_check_style(stp_scene *scene, const stp_style *style, stp_error *error) {
    char name[STP_NAME_SIZE];
    filter where;
    if (!filter_parse(&where, style->where, error))
        return false;
    pthread_mutex_lock(&scene->lock);
    scene_resolve_color(scene, style, name);
    bool known = check_name(scene, name, &(uint32_t){0}, error) && point_filter_check(&where, scene, error);
    pthread_mutex_unlock(&scene->lock);
    filter_free(&where);
    return known;
}

static void find_range(color_scheme *scheme, const stp_scene *scene, const point_filter *shown) {
    bool is_height = strcmp(scheme->name, "height") == 0;
    // Glints off glass and metal make intensity's tail the longest.
    double tail = strcmp(scheme->name, "intensity") == 0 ? 0.02 : 0.005, *range = scheme->range;
    range[0] = INFINITY;
    range[1] = -INFINITY;
    g_autoptr(GPtrArray) surveys = shown->passing ? g_ptr_array_ref(shown->passing) : scene_surveys(scene);
    for (size_t i = 0; i < surveys->len; i++)
        survey_widen_range(surveys->pdata[i], scheme->name, tail, range);
    for (int end = 0; end < 2; end++)
        range[end] = !isfinite(range[end]) ? 0 : is_height ? range[end] / scene->frame.factor[2] : range[end];
    if (range[0] == range[1]) {
        range[0] -= 1;
        range[1] += 1;
    }
}

static void fill_table(color_scheme *scheme) {
    for (unsigned code = 0; scheme->kind == COLOR_CLASS && code < PALETTE_SIZE; code++)
        scheme->table[code] = stp_class_color(code);
    if (scheme->kind == COLOR_MAP && !palette_make(scheme->map, scheme->table))
        palette_make(strcmp(scheme->name, "height") == 0      ? "altitude"
                     : strcmp(scheme->name, "intensity") == 0 ? "gray"
                                                              : "viridis",
                     scheme->table);
}

static bool holds_whole_numbers(const stp_scene *scene, const char *name) {
    const field *found =
        scene->clouds->len > 0 ? color_field(&scene_cloud(scene, 0)->files->layout, name) : NULL;
    return found && found->type != TYPE_F32 && found->type != TYPE_F64 && found->scale == 1 &&
           strcmp(name, "height") != 0;
}

bool color_scheme_update(color_scheme *scheme, const stp_scene *scene, const stp_style *style,
                         const point_filter *shown, stp_error *error) {
    char name[STP_NAME_SIZE];
    scene_resolve_color(scene, style, name);
    uint32_t plain = 0;
    if (!check_name(scene, name, &plain, error))
        return false;
    // A file's depth of colour shows only as its points are read.
    uint64_t surveys = scene_surveys_stamp(scene);
    for (size_t i = 0; i < scene->clouds->len && strcmp(name, "rgb") == 0; i++)
        for (size_t file = 0; file < scene_cloud(scene, i)->file_count; file++)
            surveys = surveys * 31 + tally_color_bits(&scene_cloud(scene, i)->files[file].tally);
    bool automatic = isnan(style->range[0]) || isnan(style->range[1]) || style->range[0] == style->range[1];
    if (automatic && shown->passing && strcmp(name, "rgb") != 0 && strcmp(name, "class") != 0)
        surveys = surveys * 31 + shown->stamp;
    if (strcmp(name, scheme->name) == 0 && strcmp(style->colormap, scheme->map) == 0 &&
        surveys == scheme->surveys &&
        (automatic ? scheme->automatic_range
                   : style->range[0] == scheme->range[0] && style->range[1] == scheme->range[1]))
        return true;

    *scheme = (color_scheme){.kind = plain                        ? COLOR_PLAIN
                                     : strcmp(name, "rgb") == 0   ? COLOR_RGB
                                     : strcmp(name, "class") == 0 ? COLOR_CLASS
                                                                  : COLOR_MAP,
                             .range = {style->range[0], style->range[1]},
                             .automatic_range = automatic,
                             .whole_numbers = holds_whole_numbers(scene, name),
                             .surveys = surveys,
                             .table = {plain},
                             .stamp = scheme->stamp + 1};
    g_strlcpy(scheme->name, name, sizeof scheme->name);
    g_strlcpy(scheme->map, style->colormap, sizeof scheme->map);
    if (scheme->kind == COLOR_MAP && automatic)
        find_range(scheme, scene, shown);
    fill_table(scheme);
    return true;
}

painter painter_for(const color_scheme *scheme, const stp_scene *scene, const cloud_slot *slot) {
    const cloud_file *file = slot->part->file;
    if (scheme->kind == COLOR_PLAIN)
        return (painter){.method = PAINT_PLAIN, .table = scheme->table};
    if (!has_color(file, scheme->name) || (scheme->kind == COLOR_RGB && tally_color_bits(&file->tally) == 0))
        return (painter){.method = PAINT_PLAIN, .table = &NO_VALUE_COLOR};
    if (scheme->kind == COLOR_RGB)
        return (painter){
            .method = PAINT_RGB,
            .columns = {file->colors[0]->column, file->colors[1]->column, file->colors[2]->column},
            .value_bytes = sizeof(uint16_t),
            .shift = tally_color_bits(&file->tally) - 8};
    const field *shown = color_field(&file->layout, scheme->name);
    double scale = shown->scale, offset = shown->offset,
           steps = PALETTE_SIZE / (scheme->range[1] - scheme->range[0]);
    if (strcmp(scheme->name, "height") == 0) { // as the first layer has them
        const double *row = slot->to_scene.rows[2];
        scale = row[2] / scene->frame.factor[2];
        offset =
            (row[0] * slot->bounds.min[0] + row[1] * slot->bounds.min[1] + row[3]) / scene->frame.factor[2];
    }
    return (painter){.method = scheme->kind == COLOR_CLASS ? PAINT_CLASS : (int)shown->type,
                     .columns = {shown->column},
                     .value_bytes = value_size(shown->type),
                     .shift = shown->shift,
                     .mask = field_mask(shown),
                     .factor = scale * steps,
                     .offset = (offset - scheme->range[0]) * steps,
                     .no_data = shown->has_no_data ? shown->no_data : NAN,
                     .table = scheme->table};
}
