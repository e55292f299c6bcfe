#include "data/crs.h"

#include "base/text.h"

#include <string.h>

void crs_free(crs *system) {
    g_free(system->definition);
    g_free(system->plane_wkt);
    g_free(system->height_wkt);
    *system = (crs){0};
}

void crs_copy(crs *to, const crs *from) {
    crs_free(to);
    *to = *from;
    to->definition = g_strdup(from->definition);
    to->plane_wkt = g_strdup(from->plane_wkt);
    to->height_wkt = g_strdup(from->height_wkt);
}

bool crs_same(const crs *a, const crs *b) {
    return g_strcmp0(a->definition, b->definition) == 0 && a->degrees == b->degrees &&
           a->horizontal.metres == b->horizontal.metres && a->vertical.metres == b->vertical.metres;
}

double crs_height_metres(const crs *system) {
    return system->vertical.metres > 0 ? system->vertical.metres
           : system->degrees           ? 1
                                       : system->horizontal.metres;
}

static char *wkt_of(const proj_library *proj, const PJ *object) {
    static const char *const ONE_LINE[] = {"MULTILINE=NO", NULL};
    return object ? g_strdup(proj->proj_as_wkt(proj->context, object, PJ_WKT2_2019, ONE_LINE)) : NULL;
}

// A file may spell a datum in its own way, so the registry's name is preferred.
static void describe_height_datum(crs *out, const proj_library *proj, const PJ *object, bool ellipsoidal) {
    const char *authority = proj->proj_get_id_auth_name(object, 0), *code = proj->proj_get_id_code(object, 0);
    g_autofree char *registered_name = authority && code ? g_strconcat(authority, ":", code, NULL) : NULL;
    PJ *registered = registered_name ? proj->proj_create(proj->context, registered_name) : NULL;
    PJ *datum = proj->proj_crs_get_datum_forced(proj->context, registered ? registered : object);
    g_autofree char *name =
        g_strconcat(ellipsoidal ? "the ellipsoid of " : "", datum ? proj->proj_get_name(datum) : "", NULL);
    g_autofree char *lower = g_ascii_strdown(name, -1);
    if (datum && !strstr(lower, "unknown") && !strstr(lower, "unnamed"))
        text_copy(out->height_datum, sizeof out->height_datum, g_strdelimit(name, "_", ' '), SIZE_MAX);
    out->defined_height_metres = out->vertical.metres > 0 ? out->vertical.metres : 1;
    proj->proj_destroy(datum);
    proj->proj_destroy(registered);
}

// Returns the number of axes.
static int describe_axis(crs_unit *unit, const proj_library *proj, const PJ *object, int axis) {
    PJ *axes = proj->proj_crs_get_coordinate_system(proj->context, object);
    int count = axes ? proj->proj_cs_get_axis_count(proj->context, axes) : 0;
    const char *name = NULL;
    if (axis < count && proj->proj_cs_get_axis_info(proj->context, axes, axis, NULL, NULL, NULL,
                                                    &unit->metres, &name, NULL, NULL))
        text_copy(unit->name, sizeof unit->name, name, SIZE_MAX);
    if (!(unit->metres > 0 && unit->metres < 1e6) || g_ascii_strcasecmp(unit->name, "unknown") == 0)
        *unit = (crs_unit){0};
    proj->proj_destroy(axes);
    return count;
}

// Takes the object, and gives the system itself where it came wrapped with a datum shift.
static PJ *unwrap(const proj_library *proj, PJ *object) {
    if (!object || proj->proj_get_type(object) != PJ_TYPE_BOUND_CRS)
        return object;
    PJ *inner = proj->proj_get_source_crs(proj->context, object);
    proj->proj_destroy(object);
    return inner;
}

// The object is horizontal, vertical or three-dimensional.
static void describe_component(crs *out, const proj_library *proj, const PJ *wrapped) {
    PJ *object = unwrap(proj, wrapped ? proj->proj_clone(proj->context, wrapped) : NULL);
    if (!object)
        return;
    PJ_TYPE type = proj->proj_get_type(object);
    if (type == PJ_TYPE_VERTICAL_CRS) {
        describe_axis(&out->vertical, proj, object, 0);
        describe_height_datum(out, proj, object, false);
        g_free(out->height_wkt);
        out->height_wkt = wkt_of(proj, object);
    } else {
        bool solid = describe_axis(&out->horizontal, proj, object, 0) == 3;
        bool placed = type != PJ_TYPE_ENGINEERING_CRS && type != PJ_TYPE_GEOCENTRIC_CRS;
        if (solid)
            describe_axis(&out->vertical, proj, object, 2);
        if (solid && placed)
            describe_height_datum(out, proj, object, true);
        PJ *flat = solid && placed ? proj->proj_crs_demote_to_2D(proj->context, NULL, wrapped) : NULL;
        g_free(out->plane_wkt);
        out->plane_wkt = placed ? wkt_of(proj, flat ? flat : wrapped) : NULL;
        proj->proj_destroy(flat);
        out->degrees = type == PJ_TYPE_GEOGRAPHIC_2D_CRS || type == PJ_TYPE_GEOGRAPHIC_3D_CRS;
        if (out->degrees)
            out->horizontal = (crs_unit){"degree", 0};
    }
    const char *authority = proj->proj_get_id_auth_name(object, 0), *code = proj->proj_get_id_code(object, 0);
    if (authority && code && (out->code[0] || type != PJ_TYPE_VERTICAL_CRS)) {
        g_autofree char *joined =
            out->code[0] ? g_strconcat(out->code, "+", code, NULL) : g_strconcat(authority, ":", code, NULL);
        text_copy(out->code, sizeof out->code, joined, SIZE_MAX);
    }
    proj->proj_destroy(object);
}

void crs_describe(crs *out, const proj_library *proj, const PJ *object) {
    crs_free(out);
    out->definition = wkt_of(proj, object);
    const char *name = proj->proj_get_name(object);
    text_copy(out->name, sizeof out->name, name && name[0] ? name : "unnamed", SIZE_MAX);
    PJ *whole = unwrap(proj, proj->proj_clone(proj->context, object));
    bool compound = whole && proj->proj_get_type(whole) == PJ_TYPE_COMPOUND_CRS;
    for (int i = 0; i < (compound ? 2 : 1); i++) {
        PJ *part = compound ? proj->proj_crs_get_sub_crs(proj->context, whole, i) : NULL;
        describe_component(out, proj, compound ? part : object);
        proj->proj_destroy(part);
    }
    proj->proj_destroy(whole);
}

void crs_from_wkt(crs *out, const char *wkt) {
    static const char *const LENIENT[] = {"STRICT=NO", NULL};
    // The tiles of a survey all carry the same text, and PROJ takes milliseconds over it.
    static char *last_wkt;
    static crs last;
    stp_error error;
    const proj_library *proj = proj_acquire(&error);
    if (!proj) {
        text_copy(out->note, sizeof out->note, error.message, SIZE_MAX);
        return;
    }
    if (g_strcmp0(wkt, last_wkt) != 0) {
        g_free(last_wkt);
        last_wkt = g_strdup(wkt);
        crs_free(&last);
        PJ *object = proj->proj_create_from_wkt(proj->context, wkt, LENIENT, NULL, NULL);
        if (object && proj->proj_is_crs(object))
            crs_describe(&last, proj, object);
        else
            g_strlcpy(last.note, "its coordinate system is not valid WKT, and is ignored", sizeof last.note);
        proj->proj_destroy(object);
    }
    crs_copy(out, &last);
    proj_release();
}

void crs_check_values(crs *system, const box *values, double step) {
    const box bounds = *values;
    bool could_be_degrees =
        bounds.min[0] >= -180 && bounds.max[0] <= 360 && bounds.min[1] >= -90 && bounds.max[1] <= 90;
    double across = fmax(bounds.max[0] - bounds.min[0], bounds.max[1] - bounds.min[1]);
    bool is_a_needle =
        across > 0 && across < 2 && bounds.max[2] - bounds.min[2] > 50 * across && fabs(step) < 2e-6;

    if (system->degrees && !could_be_degrees) {
        crs claimed = *system;
        *system = (crs){.vertical = claimed.vertical};
        g_snprintf(system->note, sizeof system->note,
                   "it claims degrees (%.100s), but X and Y cannot be; that system is ignored", claimed.name);
        crs_free(&claimed);
    } else if (!system->degrees && !system->horizontal.name[0] && could_be_degrees && is_a_needle) {
        system->degrees = true;
        system->horizontal = (crs_unit){"degree", 0};
        g_strlcpy(system->note, "it names no coordinate system; X and Y look like degrees",
                  sizeof system->note);
    }
}

const char *crs_unit_symbol(const crs_unit *unit) {
    if (unit->metres == 1)
        return "m";
    if (fabs(unit->metres - 0.3048) < 1e-9)
        return "ft";
    return fabs(unit->metres - 1200.0 / 3937) < 1e-7 ? "US ft" : "units";
}

unsigned crs_epsg_code(const char *wkt) {
    const proj_library *proj = wkt ? proj_acquire(NULL) : NULL;
    if (!proj)
        return 0;
    PJ *object = proj->proj_create(proj->context, wkt);
    const bool coded = object && g_strcmp0(proj->proj_get_id_auth_name(object, 0), "EPSG") == 0;
    const unsigned code = coded ? (unsigned)g_ascii_strtoull(proj->proj_get_id_code(object, 0), NULL, 10) : 0;
    proj->proj_destroy(object);
    proj_release();
    return code;
}
