// The records that give a file's coordinate system.
#include "formats/las/las.h"

#include "base/endian.h"
#include "formats/geotiff_keys.h"

static const char PROJECTION_OWNER[] = "LASF_Projection";

static void *read_record(const las_source *las, const char *owner, unsigned id, size_t *bytes) {
    const metadata_record *record = las_find_record(las, owner, id);
    void *payload = record ? las_read_payload(las, record, NULL) : NULL;
    *bytes = payload ? record->bytes : 0;
    return payload;
}

static void read_wkt(const las_source *las, crs *out) {
    size_t bytes;
    g_autofree char *wkt = read_record(las, PROJECTION_OWNER, WKT_RECORD, &bytes);
    if (!wkt) // libLAS kept WKT under its own name before the standard had a place for it
        wkt = read_record(las, "liblas", WKT_RECORD, &bytes);
    if (wkt && strchr(wkt, '['))
        crs_from_wkt(out, g_strstrip(wkt));
}

static void read_keys(const las_source *las, crs *out) {
    size_t directory_bytes, double_bytes, text_bytes;
    g_autofree uint16_t *directory = read_record(las, PROJECTION_OWNER, GEOTIFF_RECORD, &directory_bytes);
    g_autofree double *doubles = read_record(las, PROJECTION_OWNER, GEOTIFF_RECORD + 1, &double_bytes);
    g_autofree char *text = read_record(las, PROJECTION_OWNER, GEOTIFF_RECORD + 2, &text_bytes);
    // LAS ends each string with a NUL where GeoTIFF has a bar.
    for (size_t i = 0; i < text_bytes; i++)
        text[i] = text[i] ? text[i] : '|';
    crs_from_geotiff(
        out, &(geotiff_keys){directory, directory_bytes / 2, doubles, double_bytes / 8, text ? text : ""});
}

void las_find_crs(stp_source *source, crs *out) {
    const las_source *las = (const las_source *)source;
    // A bit in the header says which of the two counts. Writers forget it, so the other one is a fallback.
    bool wkt_first = load_u16(las->header + LAS_GLOBAL_ENCODING) & LAS_ENCODING_WKT || las->point_format >= 6;
    (wkt_first ? read_wkt : read_keys)(las, out);
    if (out->definition && (out->vertical.name[0] || !wkt_first))
        return;
    crs other = {0};
    (wkt_first ? read_keys : read_wkt)(las, &other);
    if (!out->definition && (other.definition || other.horizontal.name[0] || !out->note[0]) &&
        (other.definition || !out->horizontal.name[0])) {
        crs replaced = *out;
        *out = other;
        other = replaced;
    }
    if (!out->vertical.name[0])
        out->vertical = other.vertical;
    crs_free(&other);
}
