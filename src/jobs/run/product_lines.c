// Lines as GeoJSON, with the "crs" member that a GIS needs for anything but longitude and latitude.
#include "base/output_file.h"
#include "jobs/run/product.h"

#include <jansson.h>

enum { DIGITS = 15, BUFFER_BYTES = 1 << 18 };

char *product_line_properties(const stp_piece *piece) {
    json_t *properties = json_object();
    for (size_t i = 0; i < piece->property_count; i++)
        json_object_set_new(properties, piece->property_names[i],
                            isfinite(piece->properties[i]) ? json_real(piece->properties[i]) : json_null());
    char *dumped = json_dumps(properties, JSON_COMPACT | JSON_REAL_PRECISION(DIGITS)),
         *text = g_strdup(dumped ? dumped : "{}");
    free(dumped);
    json_decref(properties);
    return text;
}

static void put_line(GString *text, const product_piece *line) {
    g_string_append_printf(text, "{\"type\":\"Feature\",\"properties\":%s,", line->properties);
    g_string_append(text, "\"geometry\":{\"type\":\"LineString\",\"coordinates\":[");
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < line->count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            g_string_append(text, axis > 0 ? "," : i > 0 ? "],[" : "[");
            g_string_append(text, g_ascii_formatd(number, sizeof number, "%.13g", line->positions[i][axis]));
        }
    }
    g_string_append(text, "]]}}");
}

bool product_write_lines(const product *made, const char *path, stp_convert_result *result,
                         stp_error *error) {
    const crs *system = product_system(made);
    const unsigned code = crs_epsg_code(system->plane_wkt);
    g_autoptr(GString) text = g_string_new("{\"type\":\"FeatureCollection\",");
    if (code)
        g_string_append_printf(
            text, "\"crs\":{\"type\":\"name\",\"properties\":{\"name\":\"urn:ogc:def:crs:EPSG::%u\"}},",
            code);
    else if (system->plane_wkt)
        g_strlcpy(result->note, "GeoJSON cannot name a coordinate system that has no EPSG code",
                  sizeof result->note);
    g_string_append(text, "\"features\":[\n");
    output_file file;
    bool going = output_open(&file, path, error);
    for (size_t i = 0, count = made->pieces->len; going && i < count; i++) {
        put_line(text, product_piece_at(made, i));
        g_string_append(text, i + 1 < count ? ",\n" : "\n]}\n");
        if (text->len < BUFFER_BYTES && i + 1 < count)
            continue;
        going = progress_report(&made->shop->progress, (double)i / (double)count, error) &&
                output_append(&file, text->str, text->len, error);
        g_string_truncate(text, 0);
    }
    going = going && output_commit(&file, error);
    output_close(&file);
    return going;
}
