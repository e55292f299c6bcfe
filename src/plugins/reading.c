#include "plugins/reading.h"

#include "base/text.h"
#include "formats/las/writer.h"
#include "jobs/run/results.h"
#include "plugins/declaration.h"

enum { PIECE_POINTS = 1 << 14, PLAIN_FORMAT = 6, COLOR_FORMAT = 7, INFRARED_FORMAT = 8 };

typedef struct {
    stp_reading shown;
    const stp_reader *reader;
    const stp_progress *progress;
    double told_fraction;
    stp_error error; // its code is STP_OK until something fails

    // From the first point on.
    bool begun;
    schema layout;
    const field *targets[STP_MOST_FIELDS], *returns[2];
    size_t field_count;
    las_template file;
    las_request request;
    las_container container;
    arena scratch;
    void **columns;
    uint8_t *records;
    size_t held;
} reading;

G_GNUC_PRINTF(2, 3) static bool fail(const stp_reading *shown, const char *format, ...) {
    reading *self = (reading *)shown;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (self->error.code == STP_OK)
        error_set(&self->error, STP_ERROR_FORMAT, "%s", text);
    return false;
}

static unsigned point_format_for(const stp_field_use *fields) {
    schema richest = {0};
    las_add_fields(&richest, INFRARED_FORMAT);
    const field *first_color = schema_find(&richest, "red"), *infrared = schema_find(&richest, "nir");
    unsigned format = PLAIN_FORMAT;
    for (; fields && fields->name; fields++) {
        const field *known = schema_find(&richest, fields->name);
        if (known && known >= first_color)
            format = MAX(format, known == infrared ? INFRARED_FORMAT : COLOR_FORMAT);
    }
    schema_free(&richest);
    return format;
}

static bool lay_out(reading *self, unsigned point_format, const double first[3]) {
    const stp_field_use *fields = self->shown.fields;
    schema *layout = &self->layout;
    las_add_fields(layout, point_format);
    for (int axis = 0; axis < 3; axis++) {
        const double step = self->shown.step[axis], round_number = 1e6 * step;
        if (!(step > 0 && isfinite(step)))
            return fail(&self->shown, "the reader's step is %g, and has to be above 0", step);
        layout->fields[axis].scale = step;
        layout->fields[axis].offset = rint(first[axis] / round_number) * round_number;
    }
    for (; fields && fields[self->field_count].name; self->field_count++) {
        const stp_field_use *use = &fields[self->field_count];
        if (schema_find(layout, use->name))
            continue;
        field *added = schema_add(layout, use->name, declared_type(use));
        text_copy(added->description, sizeof added->description, use->description ? use->description : "",
                  SIZE_MAX);
    }
    for (size_t i = 0; i < self->field_count; i++)
        if ((self->targets[i] = schema_find(layout, fields[i].name))->column < 3)
            return fail(&self->shown, "the reader has \"%s\" among its fields, which is a position",
                        fields[i].name);
    self->returns[0] = schema_find(layout, "return_number");
    self->returns[1] = schema_find(layout, "number_of_returns");
    return true;
}

static bool begin(reading *self, const double first[3]) {
    crs system = {0};
    if (!declaration_check_fields(self->reader->name, self->shown.fields, &self->error))
        return false;
    const unsigned point_format = point_format_for(self->shown.fields);
    if (!lay_out(self, point_format, first) ||
        (self->shown.crs && !crs_from_user(&system, self->shown.crs, &self->error)))
        return false;
    g_autofree char *wkt = crs_to_wkt(&system);
    crs_free(&system);
    las_template_init(&self->file, &(stp_source){0});
    las_template_set_crs(&self->file, wkt);
    las_template_set_points(&self->file, &self->layout, point_format, UINT64_MAX, true);
    self->columns = take_columns(&self->layout, NULL, PIECE_POINTS, &self->scratch);
    self->records = arena_take(&self->scratch, (size_t)PIECE_POINTS * self->layout.record_bytes);
    if (!self->columns || !self->records)
        return fail(&self->shown, "not enough memory");
    self->begun = true;
    return las_container_open(&self->container, &self->request, &self->layout, NULL, &self->error);
}

static bool write_piece(reading *self) {
    const size_t count = self->held;
    self->held = 0;
    if (count == 0)
        return true;
    las_totals_count(&self->container.totals, &self->layout, self->columns, count);
    schema_join(&self->layout, self->columns, count, self->records);
    return output_append(&self->container.output, self->records, count * self->layout.record_bytes,
                         &self->error);
}

static void store(const reading *self, const field *target, double value) {
    uint8_t *place = (uint8_t *)self->columns[target->column] + self->held * value_size(target->type),
            before = *place;
    store_as(target->type, (value - target->offset) / target->scale, place);
    if (target->bits)
        *place = (uint8_t)((before & ~(field_mask(target) << target->shift)) | MIN(*place, field_mask(target))
                                                                                   << target->shift);
}

static bool add(stp_reading *shown, double x, double y, double z, const double *values) {
    reading *self = (reading *)shown;
    const double position[3] = {x, y, z};
    if (!isfinite(x + y + z))
        return fail(shown, "a point's position is not a number");
    if (self->error.code != STP_OK || (!self->begun && !begin(self, position)))
        return false;
    for (size_t i = 0; self->held == 0 && i < self->layout.column_count; i++)
        memset(self->columns[i], 0, (size_t)PIECE_POINTS * self->layout.columns[i].size);
    for (int axis = 0; axis < 3; axis++) {
        const field *target = &self->layout.fields[axis];
        if (fabs(position[axis] - target->offset) / target->scale >= INT32_MAX)
            return fail(shown, "%s = %.15g is too far from the first point for the reader's step of %g",
                        target->name, position[axis], target->scale);
        store(self, target, position[axis]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(self->returns); i++)
        store(self, self->returns[i], 1); // LAS has no return 0
    for (size_t i = 0; i < self->field_count; i++)
        store(self, self->targets[i], values[i]);
    return ++self->held < PIECE_POINTS || write_piece(self);
}

static void tell_progress(stp_reading *shown, double fraction) {
    reading *self = (reading *)shown;
    if (fraction >= self->told_fraction + 0.005 && fraction <= 1)
        progress_report(self->progress, self->told_fraction = fraction, NULL);
}

bool reading_convert(const stp_reader *reader, const char *path, const char *output,
                     const stp_progress *progress, stp_error *error) {
    static const stp_reading_host HOST = {add, tell_progress, fail};
    reading self = {.shown = {&HOST, path, reader->fields, NULL, {0.001, 0.001, 0.001}},
                    .reader = reader,
                    .progress = progress,
                    .request = {.kind = WRITE_LAS, .path = output, .file = &self.file}};
    if (!reader->read(&self.shown))
        fail(&self.shown, "the reader %s gave up, and did not say why", reader->name);
    if (!self.begun)
        fail(&self.shown, "the reader %s found no points in it", reader->name);
    const bool done = self.error.code == STP_OK && write_piece(&self) &&
                      las_container_finish(&self.container, NULL, &self.error) &&
                      output_commit(&self.container.output, &self.error);
    if (self.begun)
        las_container_close(&self.container);
    las_template_free(&self.file);
    schema_free(&self.layout);
    arena_free(&self.scratch);
    return done || error_pass(error, &self.error);
}
