#include "jobs/merged_source.h"

#include "data/filter.h"
#include "data/tally.h"
#include "jobs/region.h"
#include "jobs/remap.h"

// What the inputs in one coordinate system share.
typedef struct {
    const crs *system;
    region crop;
    bool changes; // it is not the target's
    GSList *idle; // of transform, which each serve one thread at a time
} shared_system;

typedef struct {
    stp_source *source;
    const size_t *field_places;
    shared_system *shared;
    bool widened;  // its colours, from 8 bits to 16
    bool as_it_is; // its records are the target's
} merged_input;

typedef struct {
    merged_input *input;
    size_t index;
} part_origin;

typedef struct {
    stp_source base;
    const target *chosen;
    merged_input *inputs;
    GArray *origins;    // of part_origin, for each part
    GPtrArray *systems; // of shared_system
    filter where;
    bool crops;
} merged_source;

typedef struct {
    merged_source *merged;
    const merged_input *input;
    const read_request *request;
    const size_t *own_parts, *input_parts;
    transform *change;
    arena scratch;
} merged_read;

static double *take_positions(merged_read *job, const point_run *run) {
    double *positions = arena_take(&job->scratch, (size_t)3 * run->count * sizeof *positions);
    for (size_t axis = 0; positions && axis < 3; axis++)
        field_values(&job->input->source->layout.fields[axis], run->columns, 0, run->count,
                     positions + axis * run->count);
    return positions;
}

static bool select_points(merged_read *job, point_run *run) {
    const schema *layout = &job->input->source->layout;
    uint8_t *passes = arena_take(&job->scratch, run->count);
    double *positions = job->merged->crops ? take_positions(job, run) : NULL;
    if (!passes || (job->merged->crops && !positions))
        return false;
    filter_apply(&job->merged->where, layout, run->columns, run->count, passes);
    if (positions)
        region_apply(&job->input->shared->crop, positions, positions + run->count,
                     positions + (size_t)2 * run->count, run->count, passes);
    run->count = (uint32_t)schema_select(layout, run->columns, run->count, passes);
    return true;
}

static bool remap_points(merged_read *job, point_run *run, stp_error *error) {
    const stp_source *source = job->input->source;
    const schema *layout = &job->merged->base.layout;
    size_t count = run->count;
    void **columns = take_columns(layout, NULL, count, &job->scratch);
    double *positions = take_positions(job, run);
    if (!columns || !positions)
        return FAIL_MEMORY(error, source->name);
    if (job->change &&
        !transform_points(job->change, positions, positions + count, positions + 2 * count, count))
        return FAIL(error, STP_ERROR_FORMAT,
                    "%s: some of its points lie where they cannot be changed into %s", source->name,
                    job->merged->chosen->system.name);
    for (size_t axis = 0; axis < 3; axis++)
        if (!remap_coordinates(&layout->fields[axis], positions + axis * count, count, columns[axis]))
            return FAIL(error, STP_ERROR_FORMAT,
                        "%s: points lie so far outside the bounds in its header that the output's %c cannot "
                        "hold them; a coarser --scale would",
                        source->name, "XYZ"[axis]);
    remap_fields(&source->layout, run->columns, job->input->field_places, layout, columns, count);
    const field *colors[3];
    for (int channel = 0; job->input->widened && channel < 3 && find_color_fields(layout, colors); channel++)
        for (size_t i = 0; i < count; i++)
            ((uint16_t *)columns[colors[channel]->column])[i] <<= 8;
    run->columns = columns;
    return true;
}

static bool pass_on(void *user, const point_run *original, stp_error *error) {
    merged_read *job = user;
    size_t which = 0;
    while (job->input_parts[which] != original->part)
        which++;
    point_run run = *original;
    run.part = job->own_parts[which];
    run.first_record += job->merged->base.parts[run.part].first_record -
                        job->input->source->parts[original->part].first_record;
    arena_reset(&job->scratch);
    if (job->merged->base.filtered && !select_points(job, &run))
        return FAIL_MEMORY(error, job->input->source->name);
    return run.count == 0 || ((job->input->as_it_is || remap_points(job, &run, error)) &&
                              job->request->receive(job->request->user, &run, error));
}

static bool read_input(merged_read *job, size_t count, stp_error *error) {
    merged_source *merged = job->merged;
    shared_system *shared = job->input->shared;
    pthread_mutex_lock(&merged->base.lock);
    job->change = shared->idle ? shared->idle->data : NULL;
    shared->idle = g_slist_remove(shared->idle, job->change);
    pthread_mutex_unlock(&merged->base.lock);
    if (shared->changes && !job->change &&
        !(job->change =
              transform_create(shared->system, &merged->chosen->system, job->input->source->name, error)))
        return false;
    bool read = source_read(job->input->source, job->input_parts, count,
                            &(read_request){NULL, job->request->scratch, pass_on, job}, error);
    pthread_mutex_lock(&merged->base.lock);
    if (job->change)
        shared->idle = g_slist_prepend(shared->idle, job->change);
    pthread_mutex_unlock(&merged->base.lock);
    return read;
}

static bool read_parts(stp_source *source, const size_t *parts, size_t count, const read_request *request,
                       stp_error *error) {
    merged_source *merged = (merged_source *)source;
    const part_origin *origins = (const part_origin *)(void *)merged->origins->data;
    size_t input_parts[PARTS_AT_A_TIME];
    merged_read job = {.merged = merged, .request = request, .input_parts = input_parts};
    bool read = true;
    for (size_t taken; read && count > 0; parts += taken, count -= taken) {
        job.input = origins[parts[0]].input;
        job.own_parts = parts;
        for (taken = 0; taken < count && origins[parts[taken]].input == job.input; taken++)
            input_parts[taken] = origins[parts[taken]].index;
        read = read_input(&job, taken, error);
    }
    arena_free(&job.scratch);
    return read;
}

static void free_system(void *system) {
    shared_system *shared = system;
    g_slist_free_full(shared->idle, (GDestroyNotify)transform_destroy);
    region_free(&shared->crop);
    g_free(shared);
}

static void free_merged(stp_source *source) {
    merged_source *merged = (merged_source *)source;
    filter_free(&merged->where);
    g_ptr_array_unref(merged->systems);
    g_array_unref(merged->origins);
    g_free(merged->inputs);
    g_free(merged);
}

static shared_system *find_system(merged_source *merged, stp_source *input, const region *crop,
                                  stp_error *error) {
    const crs *system = source_crs(input), *chosen = &merged->chosen->system;
    for (size_t i = 0; i < merged->systems->len; i++)
        if (crs_same(((shared_system *)merged->systems->pdata[i])->system, system))
            return merged->systems->pdata[i];
    shared_system *shared = g_new0(shared_system, 1);
    g_ptr_array_add(merged->systems, shared);
    shared->system = system;
    shared->changes = transform_is_needed(system, chosen) || crs_unit_ratio(system, chosen, 0) != 1 ||
                      crs_unit_ratio(system, chosen, 2) != 1;
    return !crop || region_in_system(&shared->crop, crop, system, input->name, error) ? shared : NULL;
}

// The boxes of a hierarchy are certain, unlike the bounds in a header.
static bool may_hold_cropped_points(const source_part *part, const region *crop) {
    for (int axis = 0; axis < 3; axis++) {
        double slack = (part->bounds.max[axis] - part->bounds.min[axis]) / 100;
        if (part->bounds.min[axis] - slack > crop->bounds.max[axis] ||
            part->bounds.max[axis] + slack < crop->bounds.min[axis])
            return false;
    }
    return true;
}

static bool add_input(merged_source *merged, merged_input *input, const region *crop, stp_error *error) {
    const stp_source *source = input->source;
    if (source->points == 0)
        return true;
    input->shared = find_system(merged, input->source, crop, error);
    if (!input->shared)
        return false;
    input->as_it_is = !input->shared->changes && !input->widened &&
                      remap_changes_nothing(&source->layout, input->field_places, &merged->base.layout);
    for (size_t part = 0; part < source->part_count; part++) {
        if (crop && source->has_hierarchy &&
            !may_hold_cropped_points(&source->parts[part], &input->shared->crop))
            continue;
        if (!source_add_part(&merged->base, source->parts[part].count))
            return FAIL_MEMORY(error, source->name);
        g_array_append_vals(merged->origins, &(part_origin){input, part}, 1);
    }
    return true;
}

static bool add_inputs(merged_source *merged, stp_source *const *inputs, size_t count,
                       const stp_convert_options *options, stp_error *error) {
    g_autofree const schema **layouts = g_new(const schema *, count);
    stp_source *first = inputs[0];
    for (size_t i = 0; i < count; i++) {
        layouts[i] = &inputs[i]->layout;
        first = first->points == 0 ? inputs[i] : first;
    }
    region crop = {0};
    box first_bounds = source_likely_bounds(first);
    bool added =
        filter_parse(&merged->where, options->where ? options->where : "", error) &&
        filter_check(&merged->where, layouts, count, error) &&
        (!options->crop || region_parse(&crop, options->crop, source_crs(first), &first_bounds, error));
    merged->crops = options->crop != NULL;
    merged->base.filtered = merged->crops || merged->where.count > 0;
    for (size_t i = 0; added && i < count; i++) {
        merged->inputs[i] = (merged_input){.source = inputs[i],
                                           .field_places = merged->chosen->field_places[i],
                                           .widened = merged->chosen->widened[i]};
        added = add_input(merged, &merged->inputs[i], options->crop ? &crop : NULL, error);
    }
    region_free(&crop);
    return added;
}

stp_source *merged_source_create(stp_source *const *inputs, size_t count, const target *chosen,
                                 const stp_convert_options *options, stp_error *error) {
    static const source_methods METHODS = {read_parts, NULL, NULL, free_merged};
    merged_source *merged = g_new0(merged_source, 1);
    source_init(&merged->base, &METHODS, inputs[0]->context, inputs[0]->name);
    schema_copy(&merged->base.layout, &chosen->layout);
    merged->base.claimed_bounds = chosen->bounds;
    memcpy(merged->base.first_point, chosen->bounds.min, sizeof merged->base.first_point);
    merged->chosen = chosen;
    merged->inputs = g_new0(merged_input, count);
    merged->origins = g_array_new(FALSE, FALSE, sizeof(part_origin));
    merged->systems = g_ptr_array_new_with_free_func(free_system);
    if (add_inputs(merged, inputs, count, options, error))
        return &merged->base;
    stp_source_close(&merged->base);
    return NULL;
}
