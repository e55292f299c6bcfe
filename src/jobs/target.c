#include "jobs/target.h"

#include "jobs/color_depth.h"

void target_free(target *chosen) {
    for (size_t i = 0; chosen->field_places && i < chosen->input_count; i++)
        g_free(chosen->field_places[i]);
    g_free(chosen->field_places);
    g_free(chosen->widened);
    schema_free(&chosen->layout);
    crs_free(&chosen->system);
}

void target_note(target *chosen, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strlcat(chosen->note, chosen->note[0] ? "; " : "", sizeof chosen->note);
    g_strlcat(chosen->note, note, sizeof chosen->note);
}

// Generated data has the fields of format 7.
static unsigned format_of(const stp_source *source) {
    return source_as_las(source) ? source_as_las(source)->point_format : 7;
}

static laz_layout items_of(unsigned format) {
    return laz_layout_for(format, MAX_RECORD_BYTES);
}

// The smallest with the fields of all. COPC has no format with wave packets, which become extra bytes there.
static unsigned choose_format(stp_source *const *inputs, size_t count, las_kind kind) {
    bool extended = kind == WRITE_COPC, time = false, wave = false;
    unsigned color_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        laz_layout needs = items_of(format_of(inputs[i]));
        extended |= needs.compressor == LAZ_LAYERED;
        time |= needs.items[LAZ_TIME].size > 0;
        wave |= needs.items[LAZ_WAVE].size > 0 && kind != WRITE_COPC;
        color_bytes = MAX(color_bytes, needs.items[LAZ_COLOR].size);
    }
    for (unsigned format = extended ? 6 : 0;; format++) {
        laz_layout has = items_of(format);
        if ((extended || !time || has.items[LAZ_TIME].size) && (!wave || has.items[LAZ_WAVE].size) &&
            has.items[LAZ_COLOR].size >= color_bytes)
            return format;
    }
}

static bool same_field(const field *a, const field *b) {
    return a->type == b->type && a->scale == b->scale && a->offset == b->offset &&
           a->has_no_data == b->has_no_data &&
           (!a->has_no_data || a->no_data == b->no_data || (isnan(a->no_data) && isnan(b->no_data)));
}

// Extra fields share a place only if they are stored alike. `originals` has the fields that the layout's
// were made from, whose names may have had to change.
static size_t place_extra(target *out, GPtrArray *originals, size_t standard_fields, const field *extra) {
    schema *layout = &out->layout;
    for (size_t i = 0; i < originals->len; i++) {
        const field *original = originals->pdata[i];
        if (strcmp(original->name, extra->name) == 0 && same_field(original, extra))
            return standard_fields + i;
    }
    field *added = schema_add(layout, extra->name, extra->type), copy = *extra;
    memcpy(copy.name, added->name, sizeof copy.name);
    copy.column = added->column;
    *added = copy;
    if (strcmp(copy.name, extra->name) != 0)
        target_note(out, "\"%s\" is stored in different ways, so one of them becomes \"%s\"", extra->name,
                    copy.name);
    g_ptr_array_add(originals, (void *)extra);
    return layout->field_count - 1;
}

static bool choose_fields(target *out, stp_source *const *inputs, size_t count, las_kind kind,
                          stp_error *error) {
    schema *layout = &out->layout;
    out->point_format = choose_format(inputs, count, kind);
    las_add_fields(layout, out->point_format);
    const schema standard = {g_memdup2(layout->fields, layout->field_count * sizeof(field)),
                             layout->field_count, NULL, 0, layout->record_bytes};
    g_autofree field *standard_fields = standard.fields;
    g_autoptr(GPtrArray) originals = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        const schema *own = &inputs[i]->layout;
        unsigned standard_bytes = items_of(format_of(inputs[i])).items[LAZ_EXTRA].offset;
        size_t *places = out->field_places[i] = g_new(size_t, own->field_count);
        for (size_t f = 0; f < own->field_count; f++) {
            const field *found = own->columns[own->fields[f].column].offset < standard_bytes
                                     ? schema_find(&standard, own->fields[f].name)
                                     : NULL;
            places[f] = found ? (size_t)(found - standard_fields)
                              : place_extra(out, originals, standard.field_count, &own->fields[f]);
        }
        if (layout->record_bytes > MAX_RECORD_BYTES)
            return FAIL(error, STP_ERROR_FORMAT,
                        "%s: with its fields, a record would be past the limit of %d bytes", inputs[i]->name,
                        MAX_RECORD_BYTES);
    }
    const stp_source *file = source_as_las(inputs[0]) ? &source_as_las(inputs[0])->base : inputs[0];
    unsigned first_extra_bytes =
        file->layout.record_bytes - items_of(format_of(file)).items[LAZ_EXTRA].offset;
    out->same_extras = layout->record_bytes - standard.record_bytes == first_extra_bytes;
    return true;
}

// 0 for GPS week time. Otherwise one more than the millions of seconds that the times lie behind GPS time.
static unsigned time_base(const las_source *las) {
    unsigned encoding = load_u16(las->header + LAS_GLOBAL_ENCODING);
    if (las->minor_version >= 5 && encoding & LAS_ENCODING_TIME_OFFSET)
        return 1 + load_u16(las->header + LAS_TIME_OFFSET);
    return encoding & LAS_ENCODING_STANDARD_TIME ? 1001 : 0;
}

// A file has one kind of time, and week times do not say which week they are in.
static void check_times(target *out, stp_source *const *inputs, size_t count, las_kind kind) {
    const las_source *first = NULL;
    bool has_waves = false;
    for (size_t i = 0; i < count; i++) {
        const las_source *las = source_as_las(inputs[i]);
        has_waves |= schema_find(&inputs[i]->layout, "wave_position") != NULL;
        if (!las || las->base.points == 0 ||
            (las->point_format < 6 && !items_of(las->point_format).items[LAZ_TIME].size))
            continue;
        first = first ? first : las;
        if (time_base(las) != time_base(first) && !strstr(out->note, "GPS"))
            target_note(out,
                        "%.100s and %.100s count GPS time from different starts; the times are kept as they "
                        "are, and the header names the first's start",
                        first->base.name, las->base.name);
    }
    out->time_source = first;
    if (first && kind == WRITE_COPC && time_base(first) != 0 && time_base(first) != 1001)
        target_note(out,
                    "COPC is LAS 1.4, which cannot say that the times lie %u million seconds behind GPS time",
                    time_base(first) - 1);
    if (has_waves && count > 1)
        target_note(out, "wave positions still refer to each input's own waveforms");
}

// Heights above an ellipsoid can be stated only in a system on the same datum.
static void keep_ellipsoid(target *out, const crs *first) {
    crs solid = {0};
    crs_copy(&solid, &out->system);
    solid.vertical = (crs_unit){"metre", 1};
    crs_adopt_datum(&solid, first);
    if (strcmp(solid.height_datum, first->height_datum) == 0)
        crs_copy(&out->system, &solid);
    else
        target_note(out, "heights stay above %s, which the new system cannot say", first->height_datum);
    crs_free(&solid);
}

static bool choose_given_system(target *out, stp_source *const *inputs, size_t count, const crs *first,
                                const char *text, stp_error *error) {
    crs given = {0};
    if (!crs_from_user(&given, text, error))
        return false;
    bool usable =
        given.plane_wkt ||
        FAIL(error, STP_ERROR_ARGUMENT,
             "%s is a geocentric or a local system, not a map projection or longitude and latitude", text);
    for (size_t i = 0; usable && i < count; i++) {
        const crs *own = source_crs(inputs[i]);
        if (inputs[i]->points > 0 && !own->plane_wkt)
            usable =
                FAIL(error, STP_ERROR_FORMAT,
                     "%s: it names no coordinate system to change from; give it with --crs", inputs[i]->name);
        else if (inputs[i]->points > 0 && given.height_datum[0] && !own->height_datum[0])
            usable = FAIL(
                error, STP_ERROR_FORMAT,
                "%s: it does not say what its heights are measured from, so they cannot be changed to %s; "
                "give --crs with a vertical system, such as EPSG:2154+5720, or --to-crs without one",
                inputs[i]->name, given.height_datum);
    }
    // Where the new system says nothing of heights, they stay tied to what they were.
    if (given.vertical.metres > 0)
        crs_copy(&out->system, &given);
    else
        crs_join(&out->system, &given, first);
    if (usable && !out->system.height_datum[0] && first->height_datum[0])
        keep_ellipsoid(out, first);
    crs_free(&given);
    return usable;
}

static bool choose_system(target *out, stp_source *const *inputs, size_t count, const char *to_crs,
                          stp_error *error) {
    stp_source *first = inputs[0];
    for (size_t i = 1; i < count && !(first->points > 0 && source_crs(first)->definition); i++)
        if (inputs[i]->points > 0 && (source_crs(inputs[i])->definition || first->points == 0))
            first = inputs[i];
    if (to_crs)
        return choose_given_system(out, inputs, count, source_crs(first), to_crs, error);
    crs_copy(&out->system, source_crs(first));
    out->system_source = first->crs_assigned ? NULL : first;
    for (size_t i = 0; i < count && out->system.plane_wkt; i++) {
        if (inputs[i]->points > 0 && !source_crs(inputs[i])->plane_wkt) {
            target_note(out, "%.200s names no coordinate system, and is taken to be in %.100s",
                        inputs[i]->name, out->system.name);
            break;
        }
    }
    if (first->crs_assigned && !out->system.plane_wkt)
        target_note(out, "without a coordinate system, the file cannot say what unit its heights are in");
    return true;
}

// Heights from two datums must not mix just because the first input names none.
static void settle_datum(target *out, stp_source *const *inputs, size_t count) {
    const crs *named = NULL;
    for (size_t i = 0; i < count && !out->system.height_datum[0]; i++) {
        const crs *own = source_crs(inputs[i]);
        if (inputs[i]->points == 0 || !own->height_datum[0])
            continue;
        named = named ? named : own;
        if (strcmp(named->height_datum, own->height_datum) != 0) {
            crs_adopt_datum(&out->system, named);
            out->system_source = NULL;
        }
    }
}

static void note_unknown_datum(target *out, stp_source *const *inputs, size_t count) {
    const stp_source *without = NULL;
    const crs *named = NULL;
    for (size_t i = 0; i < count; i++) {
        const crs *own = source_crs(inputs[i]);
        if (inputs[i]->points > 0 && own->height_datum[0])
            named = named ? named : own;
        else if (inputs[i]->points > 0 && own->plane_wkt)
            without = without ? without : inputs[i];
    }
    if (named && without)
        target_note(
            out,
            "%.200s does not say what its heights are measured from, and they are taken to be from %.100s",
            without->name, out->system.height_datum[0] ? out->system.height_datum : named->height_datum);
}

bool target_choose(target *out, stp_source *const *inputs, size_t count, las_kind kind,
                   const stp_convert_options *options, stp_error *error) {
    *out = (target){
        .field_places = g_new0(size_t *, count), .widened = g_new0(bool, count), .input_count = count};
    check_times(out, inputs, count, kind);
    if (!choose_fields(out, inputs, count, kind, error) ||
        !choose_system(out, inputs, count, options->to_crs, error))
        return false;
    settle_datum(out, inputs, count);
    note_unknown_datum(out, inputs, count);
    if (out->system.degrees && options->scale > 1e-4)
        return FAIL(error, STP_ERROR_ARGUMENT,
                    "the output is in degrees, where a scale of %g would round positions to %.0f m",
                    options->scale, options->scale * 111e3);
    return target_choose_grid(out, inputs, count, options->scale, error) &&
           target_choose_color_depth(out, inputs, count, error);
}
