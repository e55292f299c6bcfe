#include "jobs/run/patched_source.h"

#include "base/text.h"
#include "formats/las/las.h"

enum { FULLEST_FORMAT = 10, MOST_NAME_BYTES = 32, FAR_STEPS = 1 << 27 };

typedef struct {
    stp_source base;
    workshop *shop;
    const result_layout *layout;
    const file_results *results;
    size_t *first_runs;
    bool moves;
    affine motion; // from the inner source's integers to its own
} patched_source;

typedef struct {
    const patched_source *source;
    const read_request *request;
    arena scratch;
} patching;

static bool refuse_value(const patched_source *source, const field *to, double value, stp_error *error) {
    return FAIL(error, STP_ERROR_FORMAT, "%s: its field \"%s\" cannot hold %g", source->base.name, to->name,
                value);
}

static bool patch_whole_numbers(const patched_source *source, const field *to, const row_field *from,
                                const uint8_t *rows, size_t count, uint8_t *column, stp_error *error) {
    const size_t size = value_size(to->type);
    const bool is_signed = to->type % 2;
    const double highest = to->bits ? field_mask(to) : ldexp(1, 8 * (int)size - is_signed) - 1,
                 lowest = is_signed ? -highest - 1 : 0;
    const metric_axis metric = to->column < 3
                                   ? workshop_axis(source->shop, &source->base.layout, (int)to->column)
                                   : (metric_axis){to->scale, to->offset, 0};
    for (const uint8_t *row = rows; row < rows + count * source->layout->bytes;
         row += source->layout->bytes) {
        const double value = row_value(row, from),
                     exact = isnan(value) ? to->no_data : (value - metric.offset) / metric.scale;
        uint8_t *out = column + load_u16(row) * size;
        if (isnan(value) && !to->has_no_data)
            continue;
        if (!(exact > lowest - 0.5 && exact < highest + 0.5))
            return refuse_value(source, to, value, error);
        if (size == 1 && !is_signed)
            *out = (uint8_t)((*out & ~(field_mask(to) << to->shift)) | (unsigned)(exact + 0.5) << to->shift);
        else
            store_as(to->type, exact, out);
    }
    return true;
}

static bool patch_field(const patched_source *source, const row_field *from, const uint8_t *rows,
                        size_t count, void *const *columns, stp_error *error) {
    const field *to = schema_find(&source->base.layout, from->name);
    if (source->layout->uses[from->slot].use & STP_TEMPORARY || !columns[to->column])
        return true;
    if (to->type < TYPE_F32)
        return patch_whole_numbers(source, to, from, rows, count, columns[to->column], error);
    const row_field place = {.wide = to->type == TYPE_F64};
    for (const uint8_t *row = rows; row < rows + count * source->layout->bytes;
         row += source->layout->bytes) {
        const double value = row_value(row, from);
        store_row_value(
            (uint8_t *)columns[to->column] + load_u16(row) * (place.wide ? sizeof(double) : sizeof(float)),
            &place, isnan(value) && to->has_no_data ? to->no_data : (value - to->offset) / to->scale);
    }
    return true;
}

static bool move_points(const patched_source *source, void *const *columns, size_t count, stp_error *error) {
    int32_t *const axes[3] = {columns[0], columns[1], columns[2]};
    for (size_t i = 0; i < count; i++) {
        double position[3] = {axes[0][i], axes[1][i], axes[2][i]};
        affine_apply(&source->motion, position, position);
        for (int axis = 0; axis < 3; axis++) {
            if (!(fabs(position[axis]) < INT32_MAX))
                return FAIL(error, STP_ERROR_FORMAT, "%s: once moved, its points no longer fit its steps",
                            source->base.name);
            axes[axis][i] = (int32_t)lrint(position[axis]);
        }
    }
    return true;
}

// Those of the inner source, and then the new ones, with no values yet.
static void **widen_columns(patching *job, const point_run *run) {
    const schema *layout = &job->source->base.layout;
    const size_t old = job->source->base.inner->layout.column_count;
    void **columns = arena_take(&job->scratch, layout->column_count * sizeof *columns);
    if (columns)
        memcpy(columns, run->columns, old * sizeof *columns);
    for (const field *added = layout->fields + job->source->base.inner->layout.field_count;
         columns && added < layout->fields + layout->field_count; added++) {
        const size_t size = value_size(added->type);
        if (!(columns[added->column] = arena_take(&job->scratch, (run->count + 16) * size)))
            return NULL;
        memset(columns[added->column], added->has_no_data ? 0xFF : 0, run->count * size);
    }
    return columns;
}

static bool pass_on(void *user, const point_run *original, stp_error *error) {
    patching *job = user;
    const patched_source *source = job->source;
    const result_layout *layout = source->layout;
    const spill *results = source->results->runs
                               ? &source->results->runs[source->first_runs[original->part] + original->index]
                               : &(spill){0};
    const size_t count = results->bytes / layout->bytes;
    point_run run = *original;
    arena_reset(&job->scratch);
    uint8_t *buffer = arena_take(&job->scratch, results->bytes + 1),
            *passes = arena_take(&job->scratch, run.count);
    if (!buffer || !passes || !(run.columns = widen_columns(job, original)))
        return FAIL_MEMORY(error, source->base.name);
    const uint8_t *rows = spill_read(&source->shop->spills, results, 0, results->bytes, buffer, error);
    for (size_t i = 0; rows && i < layout->field_count; i++)
        rows = patch_field(source, &layout->fields[i], rows, count, run.columns, error) ? rows : NULL;
    if (!rows || (source->moves && !move_points(source, run.columns, run.count, error)))
        return false;
    if (layout->drops) {
        memset(passes, 1, run.count);
        for (const uint8_t *row = rows; row < rows + results->bytes; row += layout->bytes)
            passes[load_u16(row)] = !row[RESULT_DROP];
        run.count = (uint32_t)schema_select(&source->base.layout, run.columns, run.count, passes);
    }
    return run.count == 0 || job->request->receive(job->request->user, &run, error);
}

static bool read_parts(stp_source *base, const size_t *parts, size_t count, const read_request *request,
                       stp_error *error) {
    patching job = {(const patched_source *)base, request, {0}};
    column_set columns = request->columns ? *request->columns : (column_set){0};
    columns.words[0] |= 7; // a motion needs all three
    const bool read = source_read(
        base->inner, parts, count,
        &(read_request){request->columns ? &columns : NULL, request->scratch, pass_on, &job}, error);
    arena_free(&job.scratch);
    return read;
}

static void free_patched(stp_source *base) {
    g_free(((patched_source *)base)->first_runs);
    g_free(base);
}

static affine from_integers(const patched_source *source, const schema *layout) {
    affine map = {0};
    for (int axis = 0; axis < 3; axis++) {
        const metric_axis metric = workshop_axis(source->shop, layout, axis);
        map.rows[axis][axis] = metric.scale;
        map.rows[axis][3] = metric.offset;
    }
    return map;
}

// The offsets follow only a motion that would take the integers far.
static void set_motion(patched_source *source, const affine *motion) {
    stp_source *base = &source->base;
    const affine to_metres = workshop_to_metres(source->shop);
    const affine from_metres = affine_invert(&to_metres), moved = affine_join(motion, &to_metres),
                 whole = affine_join(&from_metres, &moved), before = from_integers(source, &base->layout),
                 after = affine_join(motion, &before);
    const box likely = source_likely_bounds(base);
    base->claimed_bounds = affine_apply_box(&whole, &likely);
    affine_apply(&whole, base->first_point, base->first_point);
    for (int axis = 0; axis < 3; axis++) {
        field *stored = &base->layout.fields[axis];
        const double shift = base->first_point[axis] - base->inner->first_point[axis];
        stored->offset += fabs(shift / stored->scale) > FAR_STEPS ? round(shift) : 0;
    }
    const affine own = from_integers(source, &base->layout), into_own = affine_invert(&own);
    source->motion = affine_join(&into_own, &after);
    source->moves = true;
    base->has_hierarchy = false;
}

// An extra field that is spelt or stored otherwise is not an earlier run's, and is kept.
static void set_aside_namesakes(patched_source *source, const stp_field_use *use) {
    schema standard = {0};
    las_add_fields(&standard, FULLEST_FORMAT);
    const bool is_own = !(use->use & (STP_READ | STP_TEMPORARY)) && !schema_find(&standard, use->name);
    schema_free(&standard);
    schema *layout = &source->base.layout;
    for (field *old; is_own && (old = (field *)schema_find(layout, use->name));) {
        if (strcmp(old->name, use->name) == 0 && (old->type >= TYPE_F32 || declared_type(use) < TYPE_F32))
            return;
        g_autofree char *name = g_strconcat("old_", old->name, NULL),
                        *note = g_strdup_printf("%s: its own field \"%s\" is kept as \"%s\"",
                                                source->base.name, old->name, name);
        workshop_note(source->shop, note);
        text_copy(old->name, MOST_NAME_BYTES + 1, name, SIZE_MAX);
    }
}

static bool add_fields(patched_source *source) {
    schema *layout = &source->base.layout;
    for (size_t i = 0; i < source->layout->field_count; i++) {
        const stp_field_use *use = &source->layout->uses[source->layout->fields[i].slot];
        set_aside_namesakes(source, use);
        if (use->use & STP_TEMPORARY || schema_find(layout, use->name))
            continue;
        if (strlen(use->name) > MOST_NAME_BYTES ||
            layout->record_bytes + value_size(declared_type(use)) > MAX_RECORD_BYTES)
            return workshop_fail_with(
                source->shop, STP_ERROR_FORMAT,
                "%s: there is no room for the field \"%s\"; a name has at most %d bytes, and a record %d",
                source->base.name, use->name, MOST_NAME_BYTES, MAX_RECORD_BYTES);
        field *added = schema_add(layout, use->name, declared_type(use));
        text_copy(added->description, MOST_NAME_BYTES, use->description ? use->description : "", SIZE_MAX);
        added->has_no_data = added->type >= TYPE_F32;
        added->no_data = NAN;
    }
    return true;
}

stp_source *patched_source_create(stp_source *inner, workshop *shop, const result_layout *layout,
                                  const file_results *results, const affine *motion) {
    static const source_methods METHODS = {read_parts, NULL, NULL, free_patched};
    patched_source *source = g_new(patched_source, 1);
    *source = (patched_source){
        .shop = shop, .layout = layout, .results = results, .first_runs = number_runs(inner)};
    source_init_around(&source->base, &METHODS, inner);
    source->base.filtered |= layout->drops;
    if (motion)
        set_motion(source, motion);
    if (add_fields(source))
        return &source->base;
    stp_source_close(&source->base);
    return NULL;
}
