#include "cli/info.h"

#include "cli/terminal.h"

#include <math.h>

// JSON has no NAN and no infinity.
static json_t *number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_triple(const double values[3]) {
    return json_pack("[ooo]", number(values[0]), number(values[1]), number(values[2]));
}

static const char *or_null(const char *text) {
    return text[0] ? text : NULL;
}

static json_t *fields(const file_report *report) {
    json_t *list = json_array();
    for (size_t i = 0; i < report->info.field_count; i++) {
        stp_field_info field = stp_source_field(report->source, i);
        json_t *entry = json_pack("{ss ss ss*}", "name", field.name, "type", field.type, "description",
                                  or_null(field.description));
        if (report->statistics) {
            json_object_set_new(entry, "min", number(report->statistics->ranges[i][0]));
            json_object_set_new(entry, "max", number(report->statistics->ranges[i][1]));
        }
        json_array_append_new(list, entry);
    }
    return list;
}

static json_t *metadata(const file_report *report) {
    json_t *list = json_array();
    for (size_t i = 0; i < report->info.metadata_count; i++) {
        stp_metadata_info record = stp_source_metadata(report->source, i);
        json_array_append_new(list, json_pack("{ss si ss sI sb}", "owner", record.owner, "id", (int)record.id,
                                              "description", record.description, "bytes",
                                              (json_int_t)record.bytes, "extended", record.extended));
    }
    return list;
}

static json_t *counts(const uint64_t *points, unsigned size) {
    json_t *by_value = json_object();
    for (unsigned value = 0; value < size; value++) {
        char key[12];
        g_snprintf(key, sizeof key, "%u", value);
        if (points[value] > 0)
            json_object_set_new(by_value, key, json_integer((json_int_t)points[value]));
    }
    return by_value;
}

void print_report_json(const file_report *report) {
    static const double NOWHERE[3] = {0};
    const stp_source_info *info = &report->info;
    const stp_crs_info *crs = &report->crs;
    json_t *object =
        json_pack("{ss ss sI so so ss ss sI so so}", "file", info->name, "kind", "points", "points",
                  (json_int_t)info->points, "min", json_triple(info->points ? info->min : NOWHERE), "max",
                  json_triple(info->points ? info->max : NOWHERE), "format", info->format, "software",
                  info->software, "chunks", (json_int_t)info->chunks, "scale", json_triple(info->scale),
                  "offset", json_triple(info->offset));
    json_object_set_new(object, "crs",
                        json_pack("{ss? ss? ss? ss? ss*}", "name", or_null(crs->name), "code",
                                  or_null(crs->code), "horizontal_unit", or_null(crs->horizontal_unit),
                                  "vertical_unit", or_null(crs->vertical_unit), "note", or_null(crs->note)));
    json_object_set_new(object, "fields", fields(report));
    json_object_set_new(object, "metadata", metadata(report));
    if (report->statistics) {
        json_object_set_new(object, "classes", counts(report->statistics->class_points, STP_CLASS_COUNT));
        json_object_set_new(object, "returns", counts(report->statistics->return_points, STP_RETURN_COUNT));
    }
    if (report->damage)
        json_object_set_new(object, "damage", json_string(report->damage));
    print_json_line(object, 15);
}
