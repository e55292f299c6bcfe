#include "formats/geotiff_keys.h"

#include "base/text.h"

#include <geo_normalize.h>
#include <geo_simpletags.h>
#include <geo_tiffp.h>
#include <geovalues.h>
#include <string.h>

enum { ENTRY = 4, MOST_KEYS = 64 };

static size_t key_count(const geotiff_keys *keys) {
    return keys->directory_count < ENTRY ? 0 : MIN(keys->directory[3], keys->directory_count / ENTRY - 1);
}

// An entry is the key's number, the tag that holds its value (0: the entry itself), a count, and the value
// or where it starts.
static bool entry_is_sound(const geotiff_keys *keys, const uint16_t *entry) {
    size_t end = (size_t)entry[2] + entry[3];
    if (entry[0] < GTModelTypeGeoKey || entry[2] == 0)
        return false;
    if (entry[1] == TEXT_TAG)
        return end <= strlen(keys->text);
    return entry[1] == DOUBLES_TAG ? end <= keys->double_count : entry[1] == 0 && entry[2] == 1;
}

static const uint16_t *find_entry(const geotiff_keys *keys, unsigned key, unsigned tag) {
    for (size_t i = 1; i <= key_count(keys); i++) {
        const uint16_t *entry = keys->directory + i * ENTRY;
        if (entry[0] == key && entry[1] == tag && entry_is_sound(keys, entry))
            return entry;
    }
    return NULL;
}

// An EPSG code, or 0 where the key is missing or says "user-defined".
static unsigned key_code(const geotiff_keys *keys, unsigned key) {
    const uint16_t *entry = find_entry(keys, key, 0);
    return entry && entry[3] < KvUserDefined ? entry[3] : 0;
}

static crs_unit unit_of_key(const proj_library *proj, const geotiff_keys *keys, unsigned key) {
    crs_unit unit = {0};
    char code[8];
    g_snprintf(code, sizeof code, "%u", key_code(keys, key));
    const char *name = NULL, *category = NULL;
    if (!key_code(keys, key) ||
        !proj->proj_uom_get_info_from_database(proj->context, "EPSG", code, &name, &unit.metres, &category) ||
        strcmp(category, "linear") != 0)
        return (crs_unit){0};
    g_strlcpy(unit.name, name, sizeof unit.name);
    return unit;
}

static PJ *system_of_key(const proj_library *proj, const geotiff_keys *keys, unsigned key) {
    char name[16];
    g_snprintf(name, sizeof name, "EPSG:%u", key_code(keys, key));
    PJ *object = key_code(keys, key) ? proj->proj_create(proj->context, name) : NULL;
    if (object && (proj->proj_get_type(object) == PJ_TYPE_VERTICAL_CRS) != (key == VerticalCSTypeGeoKey))
        return proj->proj_destroy(object);
    return object;
}

// From its own code, or else from that of its datum.
static PJ *geographic_system(const proj_library *proj, const geotiff_keys *keys) {
    PJ *object = system_of_key(proj, keys, GeographicTypeGeoKey);
    if (object || !key_code(keys, GeogGeodeticDatumGeoKey))
        return object;
    char name[48];
    g_snprintf(name, sizeof name, "urn:ogc:def:datum:EPSG::%u", key_code(keys, GeogGeodeticDatumGeoKey));
    PJ *datum = proj->proj_create(proj->context, name),
       *axes = proj->proj_create_ellipsoidal_2D_cs(proj->context, PJ_ELLPS2D_LATITUDE_LONGITUDE, NULL, 0);
    if (datum && axes)
        object = proj->proj_create_geographic_crs_from_datum(proj->context, proj->proj_get_name(datum), datum,
                                                             axes);
    proj->proj_destroy(axes);
    proj->proj_destroy(datum);
    return object;
}

#define GEOTIFF_FUNCTIONS(X)                                                                                 \
    X(ST_Create)                                                                                             \
    X(ST_SetKey)                                                                                             \
    X(ST_Destroy)                                                                                            \
    X(GTIFSetSimpleTagsMethods)                                                                              \
    X(GTIFNewWithMethodsEx)                                                                                  \
    X(GTIFAttachPROJContext) X(GTIFGetDefn) X(GTIFGetProj4Defn) X(GTIFFreeMemory) X(GTIFFree)

static void ignore_message(GTIF *reader, int level, const char *message, ...) {
    (void)reader, (void)level, (void)message;
}

// A projection spelt out parameter by parameter is libgeotiff's work. It gets only the sound keys.
static char *spelt_out_projection(const proj_library *proj, const geotiff_keys *keys) {
    static const char *const NAMES[] = {GEOTIFF_FUNCTIONS(SHARED_FUNCTION_NAME) NULL};
    struct {
        GEOTIFF_FUNCTIONS(SHARED_FUNCTION_MEMBER)
    } geotiff;
    if (!shared_library_load(GEOTIFF_SONAME, NAMES, &geotiff, NULL))
        return NULL;
    uint16_t directory[ENTRY * (MOST_KEYS + 1)] = {1, 1, 0, 0};
    for (size_t i = 1; i <= key_count(keys) && directory[3] < MOST_KEYS; i++) {
        const uint16_t *entry = keys->directory + i * ENTRY;
        if (entry[1] != TEXT_TAG && entry_is_sound(keys, entry))
            memcpy(directory + (size_t)++directory[3] * ENTRY, entry, ENTRY * sizeof *entry);
    }
    ST_TIFF *tags = geotiff.ST_Create();
    geotiff.ST_SetKey(tags, DIRECTORY_TAG, ENTRY * (directory[3] + 1), STT_SHORT, directory);
    if (keys->double_count > 0)
        geotiff.ST_SetKey(tags, DOUBLES_TAG, (int)keys->double_count, STT_DOUBLE, (void *)keys->doubles);
    TIFFMethod methods;
    geotiff.GTIFSetSimpleTagsMethods(&methods);
    GTIF *reader = geotiff.GTIFNewWithMethodsEx(tags, &methods, ignore_message, NULL);
    char *definition = NULL;
    if (reader) {
        geotiff.GTIFAttachPROJContext(reader, proj->context);
        GTIFDefn parameters;
        char *text = geotiff.GTIFGetDefn(reader, &parameters) ? geotiff.GTIFGetProj4Defn(&parameters) : NULL;
        if (text && strstr(text, "+proj="))
            definition = g_strconcat(text, " +type=crs", NULL);
        geotiff.GTIFFreeMemory(text);
        geotiff.GTIFFree(reader);
    }
    geotiff.ST_Destroy(tags);
    return definition;
}

static PJ *replace(const proj_library *proj, PJ *old, PJ *better) {
    proj->proj_destroy(better ? old : NULL);
    return better ? better : old;
}

static PJ *projected_system(const proj_library *proj, const geotiff_keys *keys, const crs_unit *unit) {
    PJ *object = system_of_key(proj, keys, ProjectedCSTypeGeoKey);
    if (object) {
        // A code in metres with a unit key that says feet is common, and the unit key is right.
        crs coded = {0};
        crs_describe(&coded, proj, object);
        if (unit->metres > 0 && !coded.degrees && fabs(coded.horizontal.metres / unit->metres - 1) > 1e-9)
            object = replace(proj, object,
                             proj->proj_crs_alter_cs_linear_unit(proj->context, object, unit->name,
                                                                 unit->metres, NULL, NULL));
        crs_free(&coded);
        return object;
    }
    if (!key_code(keys, ProjCoordTransGeoKey) && !key_code(keys, ProjectionGeoKey))
        return NULL;
    g_autofree char *definition = spelt_out_projection(proj, keys);
    object = definition ? proj->proj_create(proj->context, definition) : NULL;
    // libgeotiff's text has the ellipsoid but not the datum. A shift that the keys spell out stays.
    PJ *base =
        object && proj->proj_get_type(object) == PJ_TYPE_PROJECTED_CRS ? geographic_system(proj, keys) : NULL;
    if (base)
        object = replace(proj, object, proj->proj_crs_alter_geodetic_crs(proj->context, object, base));
    proj->proj_destroy(base);
    const uint16_t *citation = find_entry(keys, PCSCitationGeoKey, TEXT_TAG);
    citation = citation ? citation : find_entry(keys, GTCitationGeoKey, TEXT_TAG);
    char name[128] = "user-defined projection";
    if (citation)
        text_copy(name, sizeof name, keys->text + citation[3],
                  MIN(citation[2], strcspn(keys->text + citation[3], "|")));
    return object ? replace(proj, object, proj->proj_alter_name(proj->context, object, name)) : NULL;
}

static PJ *with_heights(const proj_library *proj, PJ *horizontal, const geotiff_keys *keys) {
    PJ *vertical = system_of_key(proj, keys, VerticalCSTypeGeoKey);
    if (!vertical)
        return horizontal;
    g_autofree char *name =
        g_strconcat(proj->proj_get_name(horizontal), " + ", proj->proj_get_name(vertical), NULL);
    PJ *both = proj->proj_create_compound_crs(proj->context, name, horizontal, vertical);
    proj->proj_destroy(vertical);
    return replace(proj, horizontal, both);
}

void crs_from_geotiff(crs *out, const geotiff_keys *keys) {
    if (key_count(keys) == 0)
        return;
    stp_error error;
    const proj_library *proj = proj_acquire(&error);
    if (!proj) {
        text_copy(out->note, sizeof out->note, error.message, SIZE_MAX);
        return;
    }
    crs_unit across = unit_of_key(proj, keys, ProjLinearUnitsGeoKey),
             up = unit_of_key(proj, keys, VerticalUnitsGeoKey);
    unsigned model = key_code(keys, GTModelTypeGeoKey);
    PJ *object = model == ModelTypeGeographic ? NULL : projected_system(proj, keys, &across);
    if (!object && model != ModelTypeProjected)
        object = geographic_system(proj, keys);
    if (!object && model == ModelTypeGeographic)
        object = system_of_key(proj, keys, ProjectedCSTypeGeoKey);
    if (object) {
        object = with_heights(proj, object, keys);
        crs_describe(out, proj, object);
        proj->proj_destroy(object);
    } else {
        out->degrees = model == ModelTypeGeographic;
        out->horizontal = out->degrees ? (crs_unit){"degree", 0} : across;
    }
    if (up.metres > 0)
        out->vertical = up;
    proj_release();
}

// Keys must come in rising order. One whose value is 0 is left out.
static void put_key(uint16_t *directory, uint16_t key, unsigned value) {
    if (value > 0 && value <= KvUserDefined)
        memcpy(directory + (size_t)++directory[3] * ENTRY, (uint16_t[ENTRY]){key, 0, 1, (uint16_t)value},
               sizeof(uint16_t[ENTRY]));
}

static unsigned unit_code(double metres) {
    return metres == 1                           ? Linear_Meter
           : fabs(metres - 0.3048) < 1e-9        ? Linear_Foot
           : fabs(metres - 1200.0 / 3937) < 1e-9 ? Linear_Foot_US_Survey
                                                 : 0;
}

size_t crs_to_geotiff(const crs *system, uint16_t directory[MOST_WRITTEN_KEY_VALUES], char **text) {
    *text = NULL;
    if (!system->plane_wkt)
        return 0;
    const unsigned code = crs_epsg_code(system->plane_wkt);
    const bool coded = code > 0 && code < KvUserDefined;
    const double height_metres = crs_height_metres(system);
    memcpy(directory, (uint16_t[ENTRY]){1, 1, 1, 0}, sizeof(uint16_t[ENTRY]));
    put_key(directory, GTModelTypeGeoKey,
            !coded            ? KvUserDefined
            : system->degrees ? ModelTypeGeographic
                              : ModelTypeProjected);
    put_key(directory, GTRasterTypeGeoKey, RasterPixelIsArea);
    if (coded) {
        put_key(directory, system->degrees ? GeographicTypeGeoKey : ProjectedCSTypeGeoKey, code);
    } else {
        g_autofree char *wkt = crs_to_wkt(system);
        *text = g_strconcat("ESRI PE String = ", wkt ? wkt : system->plane_wkt, "|", NULL);
        memcpy(directory + (size_t)++directory[3] * ENTRY,
               (uint16_t[ENTRY]){PCSCitationGeoKey, TEXT_TAG, (uint16_t)strlen(*text), 0},
               sizeof(uint16_t[ENTRY]));
    }
    if (coded && system->height_wkt && height_metres == system->defined_height_metres)
        put_key(directory, VerticalCSTypeGeoKey, crs_epsg_code(system->height_wkt));
    if (coded && system->vertical.metres > 0)
        put_key(directory, VerticalUnitsGeoKey, unit_code(height_metres));
    return (size_t)(directory[3] + 1) * ENTRY;
}
