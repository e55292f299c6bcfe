// Generated data as a source, with the fields of LAS point format 7. Each plot of the town is a part.
#include "formats/demo/town.h"
#include "formats/las/las.h"

#include <string.h>

enum { PLOT_POINTS = 2 * MAX_RUN_POINTS, POINT_FORMAT = 7 };
static const double STEP = 0.001;

static void *column_named(const stp_source *source, void *const *columns, const char *name) {
    return columns[schema_find(&source->layout, name)->column];
}

static void fill_columns(const stp_source *source, size_t part, const town_point *points,
                         void *const *columns) {
    for (size_t i = 0; i < source->layout.column_count; i++)
        memset(columns[i], 0, (size_t)PLOT_POINTS * source->layout.columns[i].size);
    uint16_t *intensity = column_named(source, columns, "intensity"),
             *line = column_named(source, columns, "point_source_id");
    uint16_t *colors[3] = {column_named(source, columns, "red"), column_named(source, columns, "green"),
                           column_named(source, columns, "blue")};
    uint8_t *returns = column_named(source, columns, "return_number"),
            *classes = column_named(source, columns, "class");
    double *time = column_named(source, columns, "gps_time"), now = 300000 + 2 * (double)part;
    for (size_t i = 0; i < PLOT_POINTS; i++) {
        const town_point *point = &points[i];
        for (int axis = 0; axis < 3; axis++) {
            ((int32_t *)columns[axis])[i] = (int32_t)lround(point->position[axis] / STEP);
            colors[axis][i] = (uint16_t)(257 * (point->color >> (16 - 8 * axis) & 255));
        }
        intensity[i] = (uint16_t)(4000 * point->reflectance);
        returns[i] = (uint8_t)(point->return_count << 4 | point->return_number);
        classes[i] = point->class_code;
        line[i] = (uint16_t)(1 + part / TOWN_COLUMNS);
        time[i] = now += point->return_number == 1 ? 1e-5 : 0;
    }
}

static bool read_plots(stp_source *source, const size_t *parts, size_t count, const read_request *request,
                       stp_error *error) {
    town_point *points = arena_take(request->scratch, PLOT_POINTS * sizeof *points);
    void **columns = take_columns(&source->layout, NULL, PLOT_POINTS, request->scratch);
    if (!points || !columns)
        return FAIL_MEMORY(error, source->name);
    for (size_t i = 0; i < count; i++) {
        plot place;
        town_lay_out(&place, (int)parts[i] % TOWN_COLUMNS, (int)parts[i] / TOWN_COLUMNS);
        town_scan(&place, points, PLOT_POINTS);
        fill_columns(source, parts[i], points, columns);
        if (!source_deliver(source, parts[i], 0, columns, PLOT_POINTS, request, error))
            return false;
    }
    return true;
}

static void find_units(stp_source *source, crs *out) {
    (void)source;
    out->horizontal = out->vertical = (crs_unit){"metre", 1};
}

static void free_demo(stp_source *source) {
    g_free(source);
}

stp_source *stp_source_open_demo(stp_context *context, const char *name, stp_error *error) {
    static const source_methods METHODS = {read_plots, NULL, find_units, free_demo};
    if (strcmp(name, "town") != 0) {
        error_set(error, STP_ERROR_ARGUMENT, "there are no generated points called \"%s\"; there is: town",
                  name);
        return NULL;
    }
    stp_source *source = g_new0(stp_source, 1);
    source_init(source, &METHODS, context, "demo town");
    g_strlcpy(source->format, "generated", sizeof source->format);
    las_add_fields(&source->layout, POINT_FORMAT);
    for (int axis = 0; axis < 3; axis++)
        source->layout.fields[axis].scale = STEP;
    source->claimed_bounds = (box){{0, 0, 0}, {TOWN_COLUMNS * PLOT_SIZE, TOWN_ROWS * PLOT_SIZE, 100}};
    for (int part = 0; part < TOWN_COLUMNS * TOWN_ROWS; part++) {
        if (!source_add_part(source, PLOT_POINTS)) {
            error_set(error, STP_ERROR_MEMORY, "%s: not enough memory", source->name);
            stp_source_close(source);
            return NULL;
        }
    }
    return source;
}
