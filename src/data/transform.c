#include "data/transform.h"

#include <string.h>

struct transform {
    proj_library proj; // with a context of its own, so that threads need not take turns
    PJ *operation;     // NULL where only units change
    double across;     // the factor for X and Y without an operation
    double up_before, up_after;
    bool moves_heights, rough;
};

double crs_unit_ratio(const crs *from, const crs *to, int axis) {
    double old = axis < 2 ? from->horizontal.metres : crs_height_metres(from),
           new = axis < 2 ? to->horizontal.metres : crs_height_metres(to);
    return old > 0 && new > 0 ? old / new : 1;
}

static bool datums_differ(const crs *from, const crs *to) {
    return from->height_datum[0] && to->height_datum[0] && strcmp(from->height_datum, to->height_datum) != 0;
}

static bool planes_differ(const crs *from, const crs *to) {
    if (!from->plane_wkt || !to->plane_wkt || strcmp(from->plane_wkt, to->plane_wkt) == 0)
        return false;
    size_t code_length = strcspn(from->code, "+");
    if (code_length > 0 && code_length == strcspn(to->code, "+") &&
        strncmp(from->code, to->code, code_length) == 0 && crs_unit_ratio(from, to, 0) == 1)
        return false;
    const proj_library *proj = proj_acquire(NULL);
    PJ *a = proj->proj_create(proj->context, from->plane_wkt),
       *b = proj->proj_create(proj->context, to->plane_wkt);
    bool same = a && b &&
                proj->proj_is_equivalent_to_with_ctx(proj->context, a, b,
                                                     PJ_COMP_EQUIVALENT_EXCEPT_AXIS_ORDER_GEOGCRS);
    proj->proj_destroy(a);
    proj->proj_destroy(b);
    proj_release();
    return !same;
}

bool transform_is_needed(const crs *from, const crs *to) {
    return planes_differ(from, to) || (from->definition && to->definition && datums_differ(from, to));
}

// The first grid that the best way between the systems lacks, or "". With a `place`, it is the best way
// there, and counts only if it is good to under a metre.
static void find_missing_grid(const proj_library *proj, const PJ *from, const PJ *to, const double *place,
                              char *out, size_t size) {
    PJ_OPERATION_FACTORY_CONTEXT *factory = proj->proj_create_operation_factory_context(proj->context, NULL);
    proj->proj_operation_factory_context_set_grid_availability_use(proj->context, factory,
                                                                   PROJ_GRID_AVAILABILITY_IGNORED);
    proj->proj_operation_factory_context_set_spatial_criterion(proj->context, factory,
                                                               PROJ_SPATIAL_CRITERION_PARTIAL_INTERSECTION);
    PJ_OBJ_LIST *ways = proj->proj_create_operations(proj->context, from, to, factory);
    int index = !ways || proj->proj_list_get_count(ways) == 0 ? -1
                : place ? proj->proj_get_suggested_operation(proj->context, ways, PJ_FWD,
                                                             (PJ_COORD){{place[0], place[1], 0, HUGE_VAL}})
                        : 0;
    PJ *best = index >= 0 ? proj->proj_list_get(proj->context, ways, index) : NULL;
    bool counts = best && (!place || fabs(proj->proj_coordoperation_get_accuracy(proj->context, best)) < 1);
    out[0] = '\0';
    for (int i = 0;
         counts && !out[0] && i < proj->proj_coordoperation_get_grid_used_count(proj->context, best); i++) {
        const char *name = NULL;
        int available = 0;
        if (proj->proj_coordoperation_get_grid_used(proj->context, best, i, &name, NULL, NULL, NULL, NULL,
                                                    NULL, &available) &&
            !available)
            g_strlcpy(out, name, size);
    }
    proj->proj_destroy(best);
    proj->proj_list_destroy(ways);
    proj->proj_operation_factory_context_destroy(factory);
}

// With just one way known, PROJ offers it whether or not its grid is there.
static bool is_usable(const proj_library *proj, const PJ *operation) {
    return operation && (proj->proj_get_type(operation) == PJ_TYPE_UNKNOWN ||
                         proj->proj_coordoperation_is_instantiable(proj->context, operation));
}

static bool find_operation(transform *change, const crs *from, const crs *to, const char *name,
                           stp_error *error) {
    // Left to itself, PROJ would pass heights through unchanged where it has no grid.
    static const char *const EXACT_ONLY[] = {"ALLOW_BALLPARK=NO", NULL};
    const proj_library *proj = &change->proj;
    PJ *source = proj->proj_create(proj->context, change->moves_heights ? from->definition : from->plane_wkt);
    PJ *target = proj->proj_create(proj->context, change->moves_heights ? to->definition : to->plane_wkt);
    PJ *found = source && target
                    ? proj->proj_create_crs_to_crs_from_pj(proj->context, source, target, NULL, EXACT_ONLY)
                    : NULL;
    change->rough = source && target && !change->moves_heights && !is_usable(proj, found);
    if (change->rough) {
        proj->proj_destroy(found);
        found = proj->proj_create_crs_to_crs_from_pj(proj->context, source, target, NULL, NULL);
    }
    change->operation =
        is_usable(proj, found) ? proj->proj_normalize_for_visualization(proj->context, found) : NULL;
    char grid[128] = "";
    if (!change->operation && source && target)
        find_missing_grid(proj, source, target, NULL, grid, sizeof grid);
    proj->proj_destroy(found);
    proj->proj_destroy(source);
    proj->proj_destroy(target);
    if (change->operation)
        return true;
    if (!change->moves_heights)
        return FAIL(error, STP_ERROR_FORMAT, "%s: no way is known from %s to %s", name, from->name, to->name);
    if (!grid[0])
        return FAIL(error, STP_ERROR_FORMAT, "%s: no geoid grid is known that changes heights from %s to %s",
                    name, from->height_datum, to->height_datum);
    return FAIL(error, STP_ERROR_IO,
                "%s: changing heights from %s to %s needs the grid %s, which is not installed; PROJ's "
                "`projsync --file %s` fetches it",
                name, from->height_datum, to->height_datum, grid, grid);
}

transform *transform_create(const crs *from, const crs *to, const char *name, stp_error *error) {
    transform *change = g_new0(transform, 1);
    change->across = crs_unit_ratio(from, to, 0);
    change->up_before = crs_unit_ratio(from, to, 2);
    change->up_after = 1;
    if (!transform_is_needed(from, to))
        return change;
    change->moves_heights = datums_differ(from, to);
    if (change->moves_heights) {
        change->up_before = crs_height_metres(from) / from->defined_height_metres;
        change->up_after = to->defined_height_metres / crs_height_metres(to);
    }
    change->proj = *proj_acquire(NULL); // it is loaded, or the systems would be unknown
    proj_release();
    change->proj.context = change->proj.proj_context_create();
    change->proj.proj_log_level(change->proj.context, PJ_LOG_NONE);
    if (find_operation(change, from, to, name, error))
        return change;
    transform_destroy(change);
    return NULL;
}

void transform_destroy(transform *change) {
    if (change && change->proj.context) {
        change->proj.proj_destroy(change->operation);
        change->proj.proj_context_destroy(change->proj.context);
    }
    g_free(change);
}

// With east before north, as positions have it.
static PJ *create_plane(const proj_library *proj, const crs *system) {
    PJ *defined = proj->proj_create(proj->context, system->plane_wkt),
       *ordered = defined ? proj->proj_normalize_for_visualization(proj->context, defined) : NULL;
    proj->proj_destroy(defined);
    return ordered;
}

char *transform_caveat(const transform *change, const crs *from, const crs *to, const double place[3]) {
    if (!change || !change->operation || !planes_differ(from, to))
        return NULL;
    if (change->rough)
        return g_strdup("no shift between the datums is known, so positions may be off by 100 m or more");
    PJ *source = create_plane(&change->proj, from), *target = create_plane(&change->proj, to);
    char grid[128] = "";
    if (source && target)
        find_missing_grid(&change->proj, source, target, place, grid, sizeof grid);
    change->proj.proj_destroy(source);
    change->proj.proj_destroy(target);
    return grid[0] ? g_strdup_printf("the grid %s is not installed, so positions may be off by some metres; "
                                     "PROJ's `projsync --file %s` fetches it",
                                     grid, grid)
                   : NULL;
}

bool transform_points(transform *change, double *x, double *y, double *z, size_t count) {
    for (size_t i = 0; i < count; i++)
        z[i] *= change->up_before;
    if (change->operation)
        change->proj.proj_trans_generic(change->operation, PJ_FWD, x, sizeof *x, count, y, sizeof *y, count,
                                        change->moves_heights ? z : NULL, sizeof *z,
                                        change->moves_heights ? count : 0, NULL, 0, 0);
    double across = change->operation ? 1 : change->across;
    bool defined = true;
    for (size_t i = 0; i < count; i++) {
        x[i] *= across;
        y[i] *= across;
        z[i] *= change->up_after;
        defined &= isfinite(x[i] + y[i] + z[i]) != 0;
    }
    return defined;
}
