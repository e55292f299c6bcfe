// New points as a source with the input's steps and coordinate system, which is then converted.
#include "formats/las/las.h"
#include "jobs/run/product.h"

enum { POINT_FORMAT = 6, ONLY_RETURN = 0x11 };
static const double USUAL_STEP = 0.001;

typedef struct {
    stp_source base;
    const product *made;
    uint64_t *ends; // the number of points up to each piece's end
} made_source;

static bool fill_part(const made_source *source, const source_part *part, void *const *columns,
                      stp_error *error) {
    const schema *layout = &source->base.layout;
    for (size_t i = 0; i < layout->column_count; i++)
        memset(columns[i], i == schema_find(layout, "return_number")->column ? ONLY_RETURN : 0,
               part->count * layout->columns[i].size);
    size_t index = 0;
    for (size_t i = 0; i < part->count; i++) {
        while (source->ends[index] <= part->first_record + i)
            index++;
        const product_piece *piece = product_piece_at(source->made, index);
        const double *position =
            piece->positions[part->first_record + i + piece->count - source->ends[index]];
        for (int axis = 0; axis < 3; axis++) {
            const double steps = (position[axis] - layout->fields[axis].offset) / layout->fields[axis].scale;
            if (!(fabs(steps) < INT32_MAX))
                return FAIL(error, STP_ERROR_FORMAT, "%s: its points lie too far apart for the input's steps",
                            source->base.name);
            ((int32_t *)columns[axis])[i] = (int32_t)lrint(steps);
        }
    }
    return true;
}

static bool read_parts(stp_source *base, const size_t *parts, size_t count, const read_request *request,
                       stp_error *error) {
    void **columns = take_columns(&base->layout, NULL, MAX_RUN_POINTS + 16, request->scratch);
    if (!columns)
        return FAIL_MEMORY(error, base->name);
    for (const size_t *part = parts; part < parts + count; part++)
        if (!fill_part((const made_source *)base, &base->parts[*part], columns, error) ||
            !source_deliver(base, *part, 0, columns, base->parts[*part].count, request, error))
            return false;
    return true;
}

static void find_crs(stp_source *base, crs *out) {
    crs_copy(out, product_system(((const made_source *)base)->made));
}

static void free_made(stp_source *base) {
    g_free(((made_source *)base)->ends);
    g_free(base);
}

bool product_write_cloud(const product *made, const char *path, stp_convert_result *result,
                         stp_error *error) {
    static const source_methods METHODS = {read_parts, NULL, find_crs, free_made};
    made_source *source = g_new(made_source, 1);
    *source = (made_source){.made = made, .ends = g_new(uint64_t, made->pieces->len)};
    stp_source *base = &source->base;
    source_init(base, &METHODS, made->shop->context, made->algorithm->name);
    las_add_fields(&base->layout, POINT_FORMAT);
    base->claimed_bounds = box_empty();
    uint64_t count = 0;
    for (size_t i = 0; i < made->pieces->len; i++) {
        const product_piece *piece = product_piece_at(made, i);
        source->ends[i] = count += piece->count;
        for (size_t point = 0; point < piece->count; point++)
            box_add(&base->claimed_bounds, piece->positions[point]);
    }
    memcpy(base->first_point, product_piece_at(made, 0)->positions, sizeof base->first_point);
    for (int axis = 0; axis < 3; axis++) {
        const field *input = made->shop->first ? &made->shop->first->layout.fields[axis] : NULL;
        base->layout.fields[axis].scale = input ? input->scale : USUAL_STEP;
        base->layout.fields[axis].offset = input ? input->offset : 0;
    }
    bool going = true;
    while (going && base->points < count)
        going = source_add_part(base, MIN(count - base->points, MAX_RUN_POINTS)) || FAIL_MEMORY(error, path);
    going = going && stp_convert(&base, 1, path, &(stp_convert_options){.progress = &made->shop->progress},
                                 result, error);
    stp_source_close(base);
    return going;
}
