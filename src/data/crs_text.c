// Coordinate systems as users type them, and as files are given them.
#include "data/crs.h"

#include "base/text.h"

#include <string.h>

bool crs_from_user(crs *out, const char *text, stp_error *error) {
    g_autofree char *typed =
        g_file_test(text, G_FILE_TEST_IS_REGULAR) ? text_read_file(text, error) : g_strdup(text);
    if (!typed)
        return false;
    g_strstrip(typed);
    // PROJ would take any other word for part of a name, and pick some system that has it.
    bool numeric = typed[0] && !typed[strspn(typed, "0123456789+")],
         meaningful = numeric || strpbrk(typed, ":[=");
    g_autofree char *definition =
        g_strconcat(numeric ? "EPSG:" : "", typed, strstr(typed, "+proj=") ? " +type=crs" : "", NULL);
    const proj_library *proj = proj_acquire(error);
    if (!proj)
        return false;
    PJ *object = meaningful ? proj->proj_create(proj->context, definition) : NULL;
    bool known = object && proj->proj_is_crs(object) && proj->proj_get_type(object) != PJ_TYPE_VERTICAL_CRS;
    if (known)
        crs_describe(out, proj, object);
    proj->proj_destroy(object);
    proj_release();
    return known || FAIL(error, STP_ERROR_ARGUMENT,
                         "\"%.200s\" is no coordinate system; give a code such as EPSG:2154 or "
                         "EPSG:28992+5709, WKT, or a .prj file",
                         text);
}

bool crs_unit_from_user(crs_unit *out, const char *text, stp_error *error) {
    static const struct {
        const char *spellings;
        crs_unit unit;
    } UNITS[] = {
        {" m metre metres meter meters ", {"metre", 1}},
        {" ft foot feet ", {"foot", 0.3048}},
        {" usft ftus usfoot usfeet ussurveyfoot ussurveyfeet ", {"US survey foot", 1200.0 / 3937}},
        {" cm ", {"centimetre", 0.01}},
        {" mm ", {"millimetre", 0.001}},
    };
    g_autoptr(GString) word = g_string_new(" ");
    for (const char *at = text; *at; at++)
        if (!strchr(" -_", *at))
            g_string_append_c(word, g_ascii_tolower(*at));
    g_string_append_c(word, ' ');
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++) {
        if (strstr(UNITS[i].spellings, word->str)) {
            *out = UNITS[i].unit;
            return true;
        }
    }
    return FAIL(error, STP_ERROR_ARGUMENT, "\"%s\" is no unit of height; give m, ft, us-ft, cm or mm", text);
}

// NULL if the system has nothing to say of heights that its horizontal unit does not.
static PJ *height_system(const proj_library *proj, const crs *system) {
    if (system->height_wkt && fabs(crs_height_metres(system) / system->defined_height_metres - 1) < 1e-12)
        return proj->proj_create(proj->context, system->height_wkt);
    if (!(system->vertical.metres > 0) ||
        (!system->height_wkt && system->vertical.metres == system->horizontal.metres))
        return NULL;
    const char *datum = system->height_wkt && system->height_datum[0] ? system->height_datum : "unknown";
    g_autofree char *name = g_strdup_printf("height in %s", system->vertical.name);
    return proj->proj_create_vertical_crs(proj->context, name, datum, system->vertical.name,
                                          system->vertical.metres);
}

static PJ *joined_system(const proj_library *proj, const char *plane_wkt, const crs *heights) {
    PJ *plane = proj->proj_create(proj->context, plane_wkt),
       *height = plane ? height_system(proj, heights) : NULL;
    if (!height)
        return plane;
    g_autofree char *name = g_strconcat(proj->proj_get_name(plane), " + ", proj->proj_get_name(height), NULL);
    PJ *both = proj->proj_create_compound_crs(proj->context, name, plane, height);
    proj->proj_destroy(height);
    proj->proj_destroy(both ? plane : NULL);
    return both ? both : plane;
}

void crs_join(crs *out, const crs *plane, const crs *heights) {
    crs_copy(out, plane);
    const proj_library *proj = plane->plane_wkt && heights->height_wkt ? proj_acquire(NULL) : NULL;
    if (!proj)
        return;
    PJ *both = joined_system(proj, plane->plane_wkt, heights);
    if (both)
        crs_describe(out, proj, both);
    proj->proj_destroy(both);
    proj_release();
}

void crs_adopt_datum(crs *system, const crs *other) {
    crs joined = {0};
    crs_join(&joined, system, other);
    // Heights above an ellipsoid have no system of their own to join.
    const proj_library *proj = system->plane_wkt && !other->height_wkt ? proj_acquire(NULL) : NULL;
    if (proj) {
        PJ *plane = proj->proj_create(proj->context, system->plane_wkt),
           *solid = plane ? proj->proj_crs_promote_to_3D(proj->context, NULL, plane) : NULL;
        if (solid)
            crs_describe(&joined, proj, solid);
        proj->proj_destroy(solid);
        proj->proj_destroy(plane);
        proj_release();
    }
    joined.vertical = system->vertical.metres > 0 ? system->vertical
                      : system->degrees           ? (crs_unit){"metre", 1}
                                                  : system->horizontal;
    crs_copy(system, &joined);
    crs_free(&joined);
}

char *crs_to_wkt(const crs *system) {
    static const char *const ONE_LINE[] = {"MULTILINE=NO", NULL};
    const proj_library *proj = system->definition ? proj_acquire(NULL) : NULL;
    if (!proj)
        return NULL;
    bool as_defined = !system->plane_wkt || system->vertical.metres == system->defined_height_metres;
    PJ *object = as_defined ? proj->proj_create(proj->context, system->definition)
                            : joined_system(proj, system->plane_wkt, system);
    // The older form is what most programs read, but cannot hold every system.
    const char *old_form = object ? proj->proj_as_wkt(proj->context, object, PJ_WKT1_GDAL, ONE_LINE) : NULL;
    char *wkt = g_strdup(old_form ? old_form
                         : object ? proj->proj_as_wkt(proj->context, object, PJ_WKT2_2019, ONE_LINE)
                                  : system->definition);
    proj->proj_destroy(object);
    proj_release();
    return wkt;
}
