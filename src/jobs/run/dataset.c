#include "jobs/run/dataset.h"

#include "jobs/merged_source.h"
#include "jobs/run/indexing.h"

// What rounding in a header may leave outside its bounds, in metres.
static const double HEADER_SLACK = 0.05;

// The first file of the workshop chooses the system, and only the other is read.
static bool bring_into_system(workshop *shop, indexed_file *file, stp_source *source) {
    const crs *own = source_crs(source), *wanted = source_crs(shop->first);
    if (source->points == 0 || (!transform_is_needed(own, wanted) && crs_unit_ratio(own, wanted, 0) == 1 &&
                                crs_unit_ratio(own, wanted, 2) == 1)) {
        file->source = source_keep(source);
        return true;
    }
    stp_error error;
    const stp_convert_options plain = {0};
    file->moved = g_new(target, 2);
    if (!target_choose(file->moved, (stp_source *[]){shop->first, source}, 2, WRITE_LAZ, &plain, &error))
        return workshop_fail(shop, &error);
    target *second = &file->moved[1];
    *second = file->moved[0];
    second->field_places++;
    second->widened++;
    return (file->source = merged_source_create(&source, 1, second, &plain, &error)) ||
           workshop_fail(shop, &error);
}

static bool add_field(dataset *data, const stp_field_use *use, size_t slot) {
    row_field added = {use->name, slot, (unsigned)data->row_bytes, false};
    for (size_t i = 0; i < data->file_count; i++) {
        const stp_source *source = data->files[i].source;
        const field *found = schema_find(&source->layout, use->name);
        if (!found && !(use->use & (STP_OPTIONAL | STP_WRITE)) && source->points > 0) {
            g_autofree char *names = schema_field_names(&source->layout);
            return workshop_fail_with(data->shop, STP_ERROR_ARGUMENT, "%s: it has no field \"%s\"; it has %s",
                                      source->name, use->name, names);
        }
        added.wide |= found && (found->scale != 1 || found->offset != 0 ||
                                (value_size(found->type) > 2 && found->type != TYPE_F32));
    }
    data->fields[data->field_count++] = added;
    data->row_bytes += added.wide ? sizeof(double) : sizeof(float);
    return true;
}

static bool check_filter(dataset *data, const char *text) {
    g_autofree const schema **layouts = g_new(const schema *, data->file_count);
    for (size_t i = 0; i < data->file_count; i++)
        layouts[i] = &data->files[i].source->layout;
    stp_error error;
    return (filter_parse(&data->where, text ? text : "", &error) &&
            filter_check(&data->where, layouts, data->file_count, &error)) ||
           workshop_fail(data->shop, &error);
}

// A file that is changed by an earlier step keeps its place on the map, but may get other heights.
static box claimed_bounds(const dataset *data, const indexed_file *file) {
    if (file->source->points == 0)
        return box_empty();
    const box likely = source_likely_bounds(file->source), metres = workshop_box(data->shop, &likely);
    box bounds = box_grown(&metres, data->shop->options.tile_by_tile && data->file_count > 1 ? HEADER_SLACK
                                                                                             : INFINITY);
    bounds.min[2] = -INFINITY;
    bounds.max[2] = INFINITY;
    return bounds;
}

bool dataset_init(dataset *data, workshop *shop, const dataset_request *request) {
    *data = (dataset){shop,
                      ++shop->made.last_owner,
                      g_new0(indexed_file, request->count),
                      request->count,
                      box_empty(),
                      .crop = request->crop,
                      .row_bytes = ROW_FIELDS,
                      .prepare = request->prepare,
                      .user = request->user};
    uint64_t first_id = 0;
    for (size_t i = 0; i < request->count; first_id += request->sources[i++]->points) {
        indexed_file *file = &data->files[i];
        pthread_mutex_init(&file->lock, NULL);
        if (!bring_into_system(shop, file, request->sources[i]))
            return false;
        file->first_id = first_id;
        file->bounds = claimed_bounds(data, file);
        box_join(&data->bounds, &file->bounds);
    }
    for (const stp_field_use *use = request->fields; use && use->name; use++)
        if ((request->is_reference
                 ? use->use & STP_OF_REFERENCE
                 : use->use & STP_READ && !(use->use & (STP_OF_REFERENCE | STP_TEMPORARY))) &&
            !add_field(data, use, (size_t)(use - request->fields)))
            return false;
    return check_filter(data, request->where);
}

void dataset_forget(dataset *data, size_t index) {
    indexed_file *file = &data->files[index];
    for (size_t i = 0; i < file->run_count; i++)
        spill_free(&data->shop->spills, &file->runs[i].rows);
    for (size_t i = 0; file->cells && i < file_cell_count(file); i++)
        g_array_unref(file->cells[i].pieces);
    g_clear_pointer(&file->first_runs, g_free);
    g_clear_pointer(&file->runs, g_free);
    g_clear_pointer(&file->cells, g_free);
    space_cuts_free(&file->space);
    file->run_count = 0;
    file->ready = false;
}

void dataset_free(dataset *data) {
    for (size_t i = 0; i < data->file_count; i++) {
        dataset_forget(data, i);
        stp_source_close(data->files[i].source);
        if (data->files[i].moved)
            target_free(data->files[i].moved);
        g_free(data->files[i].moved);
    }
    filter_free(&data->where);
    g_free(data->files);
}

static bool check_bounds(const dataset *data, const indexed_file *file) {
    for (size_t i = 0; i < file_cell_count(file); i++) {
        const box *bounds = &file->cells[i].bounds;
        if (file->cells[i].count > 0 &&
            !(box_contains(&file->bounds, bounds->min) && box_contains(&file->bounds, bounds->max)))
            return workshop_fail_with(data->shop, STP_ERROR_FORMAT,
                                      "%s: it has points outside the bounds in its header, which its "
                                      "neighbours rely on; \"stippel convert\" writes the right ones",
                                      file->source->name);
    }
    return true;
}

bool dataset_need(dataset *data, size_t index) {
    indexed_file *file = &data->files[index];
    if (file->ready)
        return true;
    pthread_mutex_lock(&file->lock);
    if (!file->ready && !data->shop->failed)
        file->ready = (!data->prepare || data->prepare(data->user, index)) && index_file(data, file) &&
                      check_bounds(data, file);
    pthread_mutex_unlock(&file->lock);
    return file->ready;
}

bool dataset_need_around(dataset *data, const box *bounds) {
    for (size_t i = 0; i < data->file_count; i++)
        if (boxes_meet(&data->files[i].bounds, bounds) && !dataset_need(data, i))
            return false;
    return true;
}

size_t *number_runs(const stp_source *source) {
    size_t *firsts = g_new0(size_t, source->part_count + 1);
    for (size_t part = 0; part < source->part_count; part++)
        firsts[part + 1] = firsts[part] + part_run_count(&source->parts[part]);
    return firsts;
}
