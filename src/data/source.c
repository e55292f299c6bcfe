#include "data/source.h"

#include "base/context.h"
#include "base/text.h"

#include <sys/stat.h>

void source_init(stp_source *source, const source_methods *methods, stp_context *context, const char *name) {
    source->methods = methods;
    source->references = 1;
    source->context = context;
    text_copy(source->name, sizeof source->name, name, SIZE_MAX);
    pthread_mutex_init(&source->lock, NULL);
}

void source_init_around(stp_source *source, const source_methods *methods, stp_source *inner) {
    const crs *system = source_crs(inner);
    *source = *inner;
    source->layout = (schema){0};
    source->reference_system = (crs){0};
    source_init(source, methods, inner->context, inner->name);
    source->inner = source_keep(inner);
    source->parts = g_memdup2(inner->parts, inner->part_count * sizeof *inner->parts);
    source->metadata = g_memdup2(inner->metadata, inner->metadata_count * sizeof *inner->metadata);
    schema_copy(&source->layout, &inner->layout);
    crs_copy(&source->reference_system, system);
}

stp_source *source_keep(stp_source *source) {
    atomic_fetch_add(&source->references, 1);
    return source;
}

void stp_source_close(stp_source *source) {
    if (!source || atomic_fetch_sub(&source->references, 1) != 1)
        return;
    schema_free(&source->layout);
    crs_free(&source->reference_system);
    g_free(source->parts);
    g_free(source->metadata);
    stp_source_close(source->inner);
    source->methods->free(source);
}

bool source_add_part(stp_source *source, uint64_t count) {
    size_t used = source->part_count;
    if ((used & (used - 1)) == 0) {
        source_part *grown = g_try_renew(source_part, source->parts, MAX(2 * used, 1));
        if (!grown)
            return false;
        source->parts = grown;
    }
    source->parts[source->part_count++] =
        (source_part){.first_record = source->points, .count = count, .detail = {0, 1}};
    source->points += count;
    return true;
}

void source_mark_damaged(stp_source *source, size_t part) {
    pthread_mutex_lock(&source->lock);
    source->parts[part].damaged = true;
    pthread_mutex_unlock(&source->lock);
}

bool source_read(stp_source *source, const size_t *parts, size_t count, const read_request *request,
                 stp_error *error) {
    arena_reset(request->scratch);
    return source->methods->read(source, parts, count, request, error);
}

void **take_columns(const schema *layout, const column_set *wanted, size_t points, arena *scratch) {
    void **columns = arena_take(scratch, layout->column_count * sizeof *columns);
    for (size_t i = 0; columns && i < layout->column_count; i++) {
        columns[i] = column_set_has(wanted, i) ? arena_take(scratch, points * layout->columns[i].size) : NULL;
        if (column_set_has(wanted, i) && !columns[i])
            return NULL;
    }
    return columns;
}

bool source_deliver(const stp_source *source, size_t part, size_t first_run, void *const *columns,
                    size_t points, const read_request *request, stp_error *error) {
    const schema *layout = &source->layout;
    void *shifted[MAX_RECORD_BYTES];
    size_t run_points = part_run_points(&source->parts[part]);
    for (size_t first = 0, index = first_run; first < points; first += run_points, index++) {
        shift_columns(layout, columns, first, shifted);
        point_run run = {part, index, source->parts[part].first_record + index * run_points,
                         (uint32_t)MIN(run_points, points - first), shifted};
        if (!request->receive(request->user, &run, error))
            return false;
    }
    return true;
}

box source_likely_bounds(const stp_source *source) {
    box bounds = source->claimed_bounds;
    bool believable = true;
    for (int axis = 0; axis < 3; axis++) {
        const field *stored = &source->layout.fields[axis];
        // Bounds are often rounded, and cannot be wider than the integers reach.
        double slack = fmax(fabs(stored->scale), 0.01), reach = fabs(stored->scale) * UINT32_MAX;
        believable &= source->first_point[axis] >= bounds.min[axis] - slack &&
                      source->first_point[axis] <= bounds.max[axis] + slack &&
                      bounds.max[axis] - bounds.min[axis] <= reach;
    }
    if (!believable)
        bounds = box_empty();
    box_add(&bounds, source->first_point);
    return bounds;
}

static void check_crs_values(stp_source *source) {
    box bounds = source_likely_bounds(source);
    if (source->points > 0)
        crs_check_values(&source->reference_system, &bounds, source->layout.fields[0].scale);
}

static bool applies(const assignment *said, bool stated, const stp_source *source) {
    return said->text &&
           (!stated || (said->overrides && g_hash_table_contains(said->overrides, source->name)));
}

static void settle_crs(stp_source *source) {
    const stp_context *context = source->context;
    crs *system = &source->reference_system;
    if (source->methods->find_crs)
        source->methods->find_crs(source, system);
    check_crs_values(source);
    source->own_crs = system->definition != NULL;
    source->own_height_unit = system->vertical.metres > 0;
    if (applies(&context->crs, source->own_crs, source)) {
        // A horizontal system says nothing against what the file states of its heights.
        crs given = {0}, own = {0};
        crs_copy(&own, system);
        source->crs_assigned = crs_from_user(&given, context->crs.text, NULL);
        crs_join(system, &given, given.vertical.name[0] ? &(crs){0} : &own);
        if (!given.vertical.name[0])
            system->vertical = own.vertical;
        crs_free(&given);
        crs_free(&own);
        check_crs_values(source);
    }
    if (applies(&context->height_unit, source->own_height_unit, source))
        source->crs_assigned |= crs_unit_from_user(&system->vertical, context->height_unit.text, NULL);
}

const crs *source_crs(stp_source *source) {
    pthread_mutex_lock(&source->lock);
    if (!source->has_crs)
        settle_crs(source);
    source->has_crs = true;
    pthread_mutex_unlock(&source->lock);
    return &source->reference_system;
}

stp_crs_info stp_source_crs(stp_source *source) {
    const crs *found = source_crs(source);
    return (stp_crs_info){found->name, found->code, found->horizontal.name, found->vertical.name,
                          found->note};
}

stp_source_info stp_source_describe(const stp_source *source) {
    stp_source_info info = {.name = source->name,
                            .format = source->format,
                            .software = source->software,
                            .points = source->points,
                            .chunks = source->part_count,
                            .field_count = source->layout.field_count,
                            .metadata_count = source->metadata_count,
                            .record_bytes = source->layout.record_bytes};
    for (int axis = 0; axis < 3; axis++) {
        info.min[axis] = source->claimed_bounds.min[axis];
        info.max[axis] = source->claimed_bounds.max[axis];
        info.scale[axis] = source->layout.fields[axis].scale;
        info.offset[axis] = source->layout.fields[axis].offset;
    }
    return info;
}

stp_field_info stp_source_field(const stp_source *source, size_t index) {
    const field *described = &source->layout.fields[index];
    return (stp_field_info){described->name, value_type_name(described->type), described->description};
}

stp_metadata_info stp_source_metadata(const stp_source *source, size_t index) {
    const metadata_record *record = &source->metadata[index];
    return (stp_metadata_info){record->owner, record->description, record->id, record->extended,
                               record->bytes};
}

// Appends "chunk 3 of 9 is corrupt" or the like, and returns how many points that is.
static uint64_t describe_damaged_parts(const stp_source *source, GString *text) {
    enum { MOST_NAMED = 5 };
    g_autoptr(GString) numbers = g_string_new(NULL);
    uint64_t points = 0;
    size_t count = 0;
    for (size_t part = 0; part < source->part_count; part++) {
        if (!source->parts[part].damaged)
            continue;
        points += source->parts[part].count;
        if (++count <= MOST_NAMED)
            g_string_append_printf(numbers, "%s%zu", count > 1 ? ", " : "", part + 1);
    }
    if (count > MOST_NAMED)
        g_string_append_printf(numbers, " and %zu more", count - MOST_NAMED);
    if (count > 0)
        g_string_append_printf(text, "%schunk%s %s of %zu %s corrupt", text->len ? "; " : "",
                               count > 1 ? "s" : "", numbers->str, source->part_count,
                               count > 1 ? "are" : "is");
    return points;
}

bool stp_source_damage(stp_source *source, stp_error *out) {
    g_autoptr(GString) cause = g_string_new(source->damage);
    pthread_mutex_lock(&source->lock);
    uint64_t corrupt = describe_damaged_parts(source, cause);
    pthread_mutex_unlock(&source->lock);
    if (cause->len == 0)
        return false;
    char kept[STP_COUNT_TEXT_SIZE], all[STP_COUNT_TEXT_SIZE], lost[STP_COUNT_TEXT_SIZE];
    stp_format_count(kept, source->points - corrupt);
    if (corrupt + source->missing_points == 0)
        error_set(out, STP_ERROR_FORMAT, "%s: %s; recovered %s points", source->name, cause->str, kept);
    else
        error_set(out, STP_ERROR_FORMAT, "%s: %s; kept %s of %s points, left out %s", source->name,
                  cause->str, kept, stp_format_count(all, source->points + source->missing_points),
                  stp_format_count(lost, corrupt + source->missing_points));
    return true;
}

const char *stp_class_name(unsigned code) {
    // 8 and 12 have these meanings in point formats 0 to 5, and are reserved in the later ones.
    static const char *const NAMES[] = {
        "Never classified",
        "Unclassified",
        "Ground",
        "Low vegetation",
        "Medium vegetation",
        "High vegetation",
        "Building",
        "Low noise",
        "Model key point",
        "Water",
        "Rail",
        "Road surface",
        "Overlap",
        "Wire guard",
        "Wire conductor",
        "Transmission tower",
        "Wire connector",
        "Bridge deck",
        "High noise",
        "Overhead structure",
        "Ignored ground",
        "Snow",
        "Temporal exclusion",
    };
    return code < G_N_ELEMENTS(NAMES) ? NAMES[code] : code < 64 ? "Reserved" : "User-defined";
}

// By identity, so that links and other spellings count.
bool check_not_a_source(stp_source *const *sources, size_t count, const char *path, stp_error *error) {
    struct stat output, input;
    for (size_t i = 0, known = stat(path, &output) == 0 ? count : 0; i < known; i++) {
        const byte_source *bytes = sources[i]->bytes;
        if (bytes && !bytes->remote && stat(bytes->path, &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            return FAIL(error, STP_ERROR_ARGUMENT, "%s: it is one of the inputs, and will not be replaced",
                        path);
    }
    return true;
}
