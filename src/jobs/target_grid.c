// Choosing scale and offset so that every input's coordinates fit 32 bits, exactly where that is possible.
#include "jobs/target.h"

enum { FINEST_DIVISION = 1000, SAMPLES_PER_SIDE = 5 };

// Some of the 32 bits stay free, since bounds are only likely.
static const double USABLE_STEPS = 0.98 * INT32_MAX, DEGREE_METRES = 111320;

// Adds an input's likely bounds in the output's system, and says which axes do not keep their values.
static bool add_bounds(target *out, stp_source *input, transform *change, bool moved[3], stp_error *error) {
    enum { COUNT = 2 * SAMPLES_PER_SIDE * SAMPLES_PER_SIDE };
    box bounds = source_likely_bounds(input);
    double before[3][COUNT], after[3][COUNT];
    for (int i = 0; i < COUNT; i++) {
        const double shares[3] = {i % SAMPLES_PER_SIDE / (SAMPLES_PER_SIDE - 1.0),
                                  i / SAMPLES_PER_SIDE % SAMPLES_PER_SIDE / (SAMPLES_PER_SIDE - 1.0),
                                  i >= COUNT / 2};
        for (int axis = 0; axis < 3; axis++)
            after[axis][i] = before[axis][i] =
                bounds.min[axis] + shares[axis] * (bounds.max[axis] - bounds.min[axis]);
    }
    transform_points(change, after[0], after[1], after[2], COUNT);
    bool any = false;
    for (int i = 0; i < COUNT; i++) {
        if (!isfinite(after[0][i] + after[1][i] + after[2][i]))
            continue;
        any = true;
        box_add(&out->bounds, (double[3]){after[0][i], after[1][i], after[2][i]});
        for (int axis = 0; axis < 3; axis++)
            moved[axis] |= after[axis][i] != before[axis][i];
    }
    return any || FAIL(error, STP_ERROR_FORMAT, "%s: its points lie where %s cannot be changed into %s",
                       input->name, source_crs(input)->name, out->system.name);
}

static bool find_bounds(target *out, stp_source *const *inputs, size_t count, bool moved[3],
                        stp_error *error) {
    out->bounds = box_empty();
    transform *change = NULL;
    const crs *served = NULL;
    bool found = true;
    for (size_t i = 0; found && i < count; i++) {
        if (inputs[i]->points == 0)
            continue;
        if (!served || !crs_same(served, source_crs(inputs[i]))) {
            transform_destroy(change);
            served = source_crs(inputs[i]);
            change = transform_create(served, &out->system, inputs[i]->name, error);
            g_autofree char *caveat = transform_caveat(change, served, &out->system, inputs[i]->first_point);
            if (caveat)
                target_note(out, "%.100s: %s", inputs[i]->name, caveat);
        }
        found = change && add_bounds(out, inputs[i], change, moved, error);
    }
    transform_destroy(change);
    if (box_is_empty(&out->bounds))
        out->bounds = (box){0};
    return found;
}

static bool is_whole(double number) {
    return fabs(number - rint(number)) < 1e-4;
}

static bool holds_exactly(stp_source *const *inputs, size_t count, int axis, double scale, double offset) {
    for (size_t i = 0; i < count; i++) {
        const field *own = &inputs[i]->layout.fields[axis];
        // An error in the ratio of the scales grows with the stored integers.
        double ratio = own->scale / scale;
        if (inputs[i]->points > 0 &&
            (fabs(ratio - rint(ratio)) > 1e-13 * fabs(ratio) || !is_whole((own->offset - offset) / scale)))
            return false;
    }
    return true;
}

// Moves the offset by whole steps if that is needed to hold the bounds. False if nothing would.
static bool fit_offset(const box *bounds, int axis, double scale, double *offset) {
    double middle = (bounds->min[axis] + bounds->max[axis]) / 2,
           half = (bounds->max[axis] - bounds->min[axis]) / 2;
    if (fabs(middle - *offset) + half > USABLE_STEPS * scale) {
        double round_steps = pow(10, floor(log10(fmax(USABLE_STEPS - half / scale, 1))));
        *offset += rint((middle - *offset) / (scale * round_steps)) * round_steps * scale;
    }
    return half <= USABLE_STEPS * scale;
}

// "0.001 / 10" is not the double that "0.0001" is, and other programs would print the difference.
static double tidy(double scale) {
    double steps = rint(1 / scale);
    return fabs(steps * scale - 1) < 1e-14 ? 1 / steps : scale;
}

static bool choose_common_grid(target *out, stp_source *const *inputs, size_t count, const field *first,
                               int axis, double finest) {
    field *chosen = &out->layout.fields[axis];
    double nearest_scale = 0, nearest_offset = 0;
    for (int division = 1; division <= FINEST_DIVISION; division++) {
        chosen->scale = division == 1 ? finest : tidy(finest / division);
        chosen->offset = first->offset;
        if (!fit_offset(&out->bounds, axis, chosen->scale, &chosen->offset))
            break;
        if (holds_exactly(inputs, count, axis, chosen->scale, chosen->offset))
            return true;
        if (division == 10 || division == 100 || division == 1000) {
            nearest_scale = chosen->scale;
            nearest_offset = chosen->offset;
        }
    }
    chosen->scale = nearest_scale;
    chosen->offset = nearest_offset;
    if (nearest_scale > 0)
        target_note(out, "the inputs share no grid in %c, which is rounded to steps of %g", "XYZ"[axis],
                    nearest_scale);
    return nearest_scale > 0;
}

static double step_metres(const crs *system, int axis, double step) {
    double unit = axis == 2         ? crs_height_metres(system)
                  : system->degrees ? DEGREE_METRES
                                    : system->horizontal.metres;
    return fabs(step) * (unit > 0 ? unit : 1);
}

// A power of ten, no coarser than the inputs, and no coarser than a millimetre where that fits.
static bool choose_new_grid(target *out, stp_source *const *inputs, size_t count, int axis) {
    double finest = INFINITY;
    for (size_t i = 0; i < count; i++)
        if (inputs[i]->points > 0)
            finest =
                fmin(finest, step_metres(source_crs(inputs[i]), axis, inputs[i]->layout.fields[axis].scale));
    field *chosen = &out->layout.fields[axis];
    const double wishes[] = {fmin(finest, 0.001), finest, fmax(finest, 0.0001)};
    for (size_t i = 0; i < G_N_ELEMENTS(wishes); i++) {
        chosen->scale = tidy(pow(10, floor(log10(wishes[i] / step_metres(&out->system, axis, 1)) + 1e-3)));
        chosen->offset = 0;
        if (fit_offset(&out->bounds, axis, chosen->scale, &chosen->offset))
            return true;
    }
    return false;
}

static bool choose_axis(target *out, stp_source *const *inputs, size_t count, int axis, bool moved,
                        double scale) {
    const field *first = &inputs[0]->layout.fields[axis];
    double finest = INFINITY;
    bool alike = true;
    for (size_t i = 0; i < count; i++) {
        const field *own = &inputs[i]->layout.fields[axis];
        if (inputs[i]->points == 0)
            continue;
        first = isinf(finest) ? own : first;
        finest = fmin(finest, fabs(own->scale));
        alike &= own->scale == first->scale && own->offset == first->offset;
    }
    field *chosen = &out->layout.fields[axis];
    chosen->scale = scale > 0 ? scale : first->scale;
    chosen->offset = scale > 0 ? 0 : first->offset;
    if (scale > 0)
        return fit_offset(&out->bounds, axis, scale, &chosen->offset);
    if (moved)
        return choose_new_grid(out, inputs, count, axis);
    return alike || choose_common_grid(out, inputs, count, first, axis, finest);
}

bool target_choose_grid(target *out, stp_source *const *inputs, size_t count, double scale,
                        stp_error *error) {
    bool moved[3] = {0};
    if (!find_bounds(out, inputs, count, moved, error))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        double span = out->bounds.max[axis] - out->bounds.min[axis];
        if (!choose_axis(out, inputs, count, axis, moved[axis], scale))
            return FAIL(error, STP_ERROR_FORMAT,
                        "the points span %.15g in %c, which LAS cannot hold %s; --scale %g would fit, and "
                        "round them to that",
                        span, "XYZ"[axis], scale > 0 ? "in steps that fine" : "without losing precision",
                        pow(10, ceil(log10(span / 2 / USABLE_STEPS))));
    }
    return true;
}
