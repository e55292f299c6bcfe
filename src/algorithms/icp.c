// Tukey's weights start wide and narrow round by round. Were they set by the residuals at once, well-fitting
// ground would make outliers of the few walls that show a sideways shift.
#include "algorithms/icp.h"

#include "algorithms/eigen.h"
#include "algorithms/plane.h"
#include "algorithms/rigid.h"

#include <stdlib.h>
#include <string.h>

enum { PATCH_POINTS = 16, TASK_POINTS = 512, FREEDOMS = 6 };
static const double HARMLESS_M = 0.01;
static const double NARROWING = 0.7, TUKEY_WIDTH_IN_MEDIANS = 4.685 * 1.4826;
// A residual beyond this share of the width pulls no harder, or a changed rim would tilt the whole its way.
static const double FULL_PULL = 0.03;
static const double LEAST_WIDTH = 1e-6;    // as a share of the points' radius
static const double TOLERATED_TILT = 1e-3; // the variance of a normal at which its weight is halved
static const double LEAST_FIRMNESS = 1e-5; // the mean square of what a unit of motion does to the residuals
static const double FIRMNESS_IN_TILTS = 3; // noise in the normals makes even a plane seem that firm, nearly

// The reference around a point. It is kept while the point stays near, which saves most queries.
typedef struct {
    double asked_at[3], holds_for;
    float neighbors[PATCH_POINTS][3]; // from the middle
    size_t count;
    double middle[3], normal[3], radius;
    double tilt;     // the variance of the normal
    double residual; // NAN where the point has no match
} match;

typedef struct {
    const double (*points)[3];
    size_t count;
    double reach;
    affine motion, back;
    match *matches;
    double *sizes; // of the residuals
} fitting;

typedef struct {
    size_t count;
    double rms, median, largest;
    double middle[3], radius; // of the matched points
} residuals;

// Where the input has points much nearer to a patch than this one, this one lies beyond the reference.
static bool has_nearer_partner(stp_tile *tile, const fitting *fit, stp_neighbor nearest, double radius) {
    const double much_nearer = (nearest.distance - radius) / 2;
    double place[3];
    affine_apply(&fit->back, (double[3]){nearest.x, nearest.y, nearest.z}, place);
    return much_nearer > 0 &&
           stp_find(tile, (stp_query){STP_INPUT, 1, much_nearer, false}, place[0], place[1], place[2]).count >
               0;
}

static void find_patch(stp_tile *tile, const fitting *fit, const double at[3], match *out) {
    const double reach = fit->reach;
    const stp_neighbors near =
        stp_find(tile, (stp_query){STP_REFERENCE, PATCH_POINTS, 3 * reach, false}, at[0], at[1], at[2]);
    const fitted_plane plane = fit_plane(near);
    *out = (match){
        {at[0], at[1], at[2]}, reach / 4, .count = isnan(plane.normal[2]) || near.count < 5 ? 0 : near.count};
    if (out->count == 0)
        return;
    memcpy(out->middle, plane.middle, sizeof out->middle);
    memcpy(out->normal, plane.normal, sizeof out->normal);
    out->radius = sqrt(plane.spreads[0] + plane.spreads[1]);
    out->holds_for = out->radius / 4;
    out->tilt = plane.spreads[2] / plane.spreads[1] / (double)(near.count - 3);
    for (size_t i = 0; i < near.count; i++)
        for (int axis = 0; axis < 3; axis++)
            out->neighbors[i][axis] =
                (float)((double[3]){near.at[i].x, near.at[i].y, near.at[i].z}[axis] - plane.middle[axis]);
    if (has_nearer_partner(tile, fit, near.at[0], out->radius))
        out->count = 0;
}

static double square_across(const double offset[3], const double normal[3]) {
    const double along = vector_dot(offset, normal);
    return vector_dot(offset, offset) - along * along;
}

// The plane goes through the nearest point, since the middle of a curved patch lies off the surface. A point
// beside its patch is beyond the reference's edge.
static double residual_to_cloud(stp_tile *tile, const fitting *fit, const double at[3], match *own) {
    double offset[3], least = fit->reach * fit->reach, residual = NAN;
    vector_subtract(offset, at, own->asked_at);
    if (!(vector_length(offset) < own->holds_for))
        find_patch(tile, fit, at, own);
    vector_subtract(offset, at, own->middle);
    if (square_across(offset, own->normal) > own->radius * own->radius)
        return NAN;
    for (size_t i = 0; i < own->count; i++) {
        const float *neighbor = own->neighbors[i];
        const double apart[3] = {offset[0] - neighbor[0], offset[1] - neighbor[1], offset[2] - neighbor[2]};
        if (vector_dot(apart, apart) < least) {
            least = vector_dot(apart, apart);
            residual = vector_dot(apart, own->normal);
        }
    }
    return residual;
}

static double residual_to_mesh(const stp_run *run, const double at[3], double reach, match *own) {
    const stp_mesh_place found = stp_nearest_on_mesh(run, at, reach);
    double offset[3];
    vector_subtract(offset, at, found.place);
    memcpy(own->normal, found.normal, sizeof own->normal);
    return square_across(offset, found.normal) <= found.distance * found.distance / 2
               ? vector_dot(offset, found.normal)
               : NAN;
}

static bool match_some(stp_tile *tile, size_t task, void *user) {
    const fitting *fit = user;
    for (size_t i = task * TASK_POINTS; i < (task + 1) * TASK_POINTS && i < fit->count; i++) {
        double at[3];
        affine_apply(&fit->motion, fit->points[i], at);
        fit->matches[i].residual = tile->run->reference_is_mesh
                                       ? residual_to_mesh(tile->run, at, fit->reach, &fit->matches[i])
                                       : residual_to_cloud(tile, fit, at, &fit->matches[i]);
    }
    return true;
}

static int smallest_first(const void *first, const void *second) {
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static bool match_all(const stp_run *run, fitting *fit, residuals *out) {
    fit->back = affine_invert(&fit->motion);
    if (!stp_spread(run, (fit->count + TASK_POINTS - 1) / TASK_POINTS, match_some, fit))
        return false;
    double squares = 0, spread = 0, mean[3] = {0}, offset[3];
    size_t count = 0;
    for (size_t i = 0; i < fit->count; i++) {
        const double residual = fit->matches[i].residual;
        if (isnan(residual))
            continue;
        fit->sizes[count++] = fabs(residual);
        squares += residual * residual;
        vector_subtract(offset, fit->points[i], fit->points[0]);
        vector_add_scaled(mean, mean, offset, 1);
        spread += vector_dot(offset, offset);
    }
    *out = (residuals){.count = count};
    if (count < FREEDOMS)
        return true;
    qsort(fit->sizes, count, sizeof *fit->sizes, smallest_first);
    const double share = 1 / (double)count;
    *out = (residuals){count, sqrt(squares * share), fit->sizes[count / 2], fit->sizes[count - 1],
                       .radius = sqrt(fmax((spread - vector_dot(mean, mean) * share) * share, 1e-12))};
    vector_add_scaled(out->middle, fit->points[0], mean, share);
    affine_apply(&fit->motion, out->middle, out->middle);
    return true;
}

// Least squares for a turn, as the motion that it gives at the radius, and a shift. Returns how many of those
// six freedoms the geometry leaves open; there is no motion along them.
static int solve(const fitting *fit, const residuals *now, double width, double change[FREEDOMS]) {
    small_matrix firmness = {0};
    double pull[FREEDOMS] = {0}, weights = 0, tilts = 0;
    for (size_t i = 0; i < fit->count; i++) {
        const match *own = &fit->matches[i];
        if (!(fabs(own->residual) < width))
            continue;
        const double inside = 1 - own->residual * own->residual / (width * width),
                     weight = inside * inside / (1 + own->tilt / TOLERATED_TILT) /
                              (1 + fabs(own->residual) / (FULL_PULL * width));
        double lever[3], slopes[FREEDOMS];
        affine_apply(&fit->motion, fit->points[i], lever);
        for (int axis = 0; axis < 3; axis++)
            lever[axis] = (lever[axis] - now->middle[axis]) / now->radius;
        vector_cross(slopes, lever, own->normal);
        memcpy(slopes + 3, own->normal, sizeof own->normal);
        for (int row = 0; row < FREEDOMS; row++) {
            pull[row] -= weight * slopes[row] * own->residual;
            for (int column = 0; column < FREEDOMS; column++)
                firmness.at[row][column] += weight * (slopes[row] * slopes[column]);
        }
        weights += weight;
        tilts += weight * own->tilt;
    }
    eigenpair ways[FREEDOMS];
    find_eigenpairs(firmness, FREEDOMS, ways);
    int firm = 0;
    for (; firm < FREEDOMS && ways[firm].value > LEAST_FIRMNESS * weights + FIRMNESS_IN_TILTS * tilts;
         firm++) {
        const double *way = ways[firm].vector,
                     amount = (vector_dot(way, pull) + vector_dot(way + 3, pull + 3)) / ways[firm].value;
        for (int i = 0; i < FREEDOMS; i++)
            change[i] += amount * way[i];
    }
    return FREEDOMS - firm;
}

// Returns about how far the points go.
static double move(fitting *fit, const residuals *now, const double change[FREEDOMS]) {
    double to[3];
    vector_add_scaled(to, now->middle, change + 3, 1);
    const affine step =
        rigid_motion((double[4]){2 * now->radius, change[0], change[1], change[2]}, now->middle, to);
    fit->motion = affine_join(&step, &fit->motion);
    return vector_length(change) + vector_length(change + 3);
}

static bool iterate(const stp_run *run, fitting *fit, int most_rounds) {
    residuals before, now;
    if (!match_all(run, fit, &before))
        return false;
    now = before;
    double width = 2 * now.largest;
    int rounds = 0, open = 0;
    bool settled = most_rounds == 0;
    for (; now.count >= FREEDOMS && !settled && rounds < most_rounds; rounds++) {
        const double narrowest = fmax(TUKEY_WIDTH_IN_MEDIANS * now.median, LEAST_WIDTH * now.radius);
        double change[FREEDOMS] = {0};
        open = solve(fit, &now, width = fmax(width, narrowest), change);
        const double moved = move(fit, &now, change);
        settled = width <= narrowest * 1.01 && moved < width / 200;
        // While the points are on their way, those that lead them must keep their weight.
        width *= moved < width / 20 ? NARROWING : 1;
        if (!match_all(run, fit, &now))
            return false;
    }
    if (now.count < FREEDOMS)
        return most_rounds == 0 ||
               stp_fail(run,
                        "the input and the reference do not overlap within %g m; give --pairs to bring them "
                        "together, or a larger --max-distance",
                        fit->reach);
    if (now.median > 2 * before.median + HARMLESS_M)
        return stp_fail(run,
                        "the fit moves the points away from the reference, from %.2g m to %.2g m; pick areas "
                        "that both cover and that are unchanged with --crop or --where",
                        before.median, now.median);
    stp_report(run, "sampled", (double)fit->count);
    stp_report(run, "matched", (double)now.count);
    stp_report(run, "iterations", rounds);
    stp_report(run, "rms_before_m", before.rms);
    stp_report(run, "rms_after_m", now.rms);
    stp_report(run, "median_before_m", before.median);
    stp_report(run, "median_after_m", now.median);
    stp_report(run, "unconstrained", open);
    if (open > 0)
        stp_note(run,
                 "the shape does not fix %d of the 6 ways to shift and turn, as on flat ground; the points "
                 "were not moved in those",
                 open);
    if (!settled)
        stp_note(run, "the fit had not settled after %d iterations; check it, or start from --pairs", rounds);
    return true;
}

bool fit_closest_points(const stp_run *run, const double (*points)[3], size_t count, double reach, int rounds,
                        affine *motion) {
    fitting fit = {points,
                   count,
                   reach,
                   *motion,
                   .matches = calloc(count + 1, sizeof *fit.matches),
                   calloc(count + 1, sizeof *fit.sizes)};
    const bool done =
        fit.matches && fit.sizes ? iterate(run, &fit, rounds) : stp_fail(run, "not enough memory");
    *motion = fit.motion;
    free(fit.matches);
    free(fit.sizes);
    return done;
}
