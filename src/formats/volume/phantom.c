// Samples the generated head. A tissue is a signed distance, whose last millimetre fades as a scanner's
// would.
#include "formats/volume/phantom.h"

#include "formats/volume/volume_files.h"

enum { SIDE = 512, HALF = SIDE / 2, SLICES = 360, AIR = -1000 };

static const float PIXEL = 0.45F, SLICE = 0.6F, EDGE = 1.1F, FAR = 100;

typedef struct {
    const stp_volume *volume;
    const GArray *tissues, *rods;
} sampling;

// The half of a row where X is positive. Outside `first` to `end`, it is far from the tissue.
typedef struct {
    float distances[HALF];
    int first, end;
} half_row;

static inline float coverage(float distance) {
    float share = 0.5F - distance * (0.5F / EDGE);
    share = share < 0 ? 0 : share;
    share = share > 1 ? 1 : share;
    return share * share * (3 - 2 * share);
}

// Later blobs blend with this one's distances, so those are needed some way out.
static float blob_reach(const phantom_blob *blob) {
    return 2 * fabsf(blob->blend) + 2 * EDGE + (blob->radii[0] > 40 ? 10.F : 2.F);
}

static void apply_blob(half_row *row, const phantom_blob *blob, const float turn[2], float y, float z) {
    const float *radii = blob->radii, reach = blob_reach(blob), dy = y - blob->centre[1],
                dz = z - blob->centre[2], v = dy * turn[0] + dz * turn[1], w = dz * turn[0] - dy * turn[1],
                room = 1 - powf(v / (radii[1] + reach), 2) - powf(w / (radii[2] + reach), 2);
    if (room <= 0)
        return;
    const float span = (radii[0] + reach) * sqrtf(room), middle = blob->centre[0], per_x = 1 / radii[0],
                level = powf(v / radii[1], 2) + powf(w / radii[2], 2) + 1e-9F,
                slope = powf(v / (radii[1] * radii[1]), 2) + powf(w / (radii[2] * radii[2]), 2) + 1e-12F,
                sign = blob->blend < 0 ? -1 : 1, blend = fabsf(blob->blend), per_blend = 0.25F / blend;
    const int first = MAX((int)((middle - span) / PIXEL), 0),
              end = MIN((int)((middle + span) / PIXEL) + 1, HALF);
    for (int x = first; x < end; x++) {
        float u = (((float)x + 0.5F) * PIXEL - middle) * per_x, length = sqrtf(u * u + level),
              own = length * (length - 1) / sqrtf(u * u * per_x * per_x + slope),
              other = sign * row->distances[x], overlap = blend - fabsf(own - other);
        overlap = overlap > 0 ? overlap : 0;
        row->distances[x] = sign * ((own < other ? own : other) - overlap * overlap * per_blend);
    }
    row->first = MIN(row->first, first);
    row->end = MAX(row->end, end);
}

static void paint_tissue(float (*values)[HALF], const phantom_tissue *tissue, float z) {
    struct {
        const phantom_blob *blob;
        float turn[2];
    } near[64];
    size_t count = 0;
    for (size_t i = 0; i < tissue->blobs->len && count < G_N_ELEMENTS(near); i++) {
        const phantom_blob *blob = near[count].blob = &g_array_index(tissue->blobs, phantom_blob, i);
        near[count].turn[0] = cosf(blob->tilt);
        near[count].turn[1] = sinf(blob->tilt);
        count += fabsf(z - blob->centre[2]) <
                 blob->radii[2] + blob->radii[1] * fabsf(near[count].turn[1]) + blob_reach(blob);
    }
    half_row row = {.end = HALF};
    for (int y = 0; y < SIDE && count > 0; y++) {
        for (int x = row.first; x < row.end; x++)
            row.distances[x] = FAR;
        row.first = HALF;
        row.end = 0;
        for (size_t i = 0; i < count; i++)
            apply_blob(&row, near[i].blob, near[i].turn, ((float)(y - HALF) + 0.5F) * PIXEL, z);
        const float hounsfield = tissue->hounsfield;
        for (int x = row.first; x < row.end; x++)
            values[y][x] += (hounsfield - values[y][x]) * coverage(row.distances[x]);
    }
}

static void paint_rod(const stp_volume *volume, const phantom_rod *rod, int slice, double z) {
    const double reach = rod->radius + EDGE;
    if (z < fmin(rod->from[2], rod->to[2]) - reach || z > fmax(rod->from[2], rod->to[2]) + reach)
        return;
    int first[2], last[2];
    for (int axis = 0; axis < 2; axis++) {
        first[axis] = MAX((int)((fmin(rod->from[axis], rod->to[axis]) - reach) / PIXEL + HALF), 0);
        last[axis] = MIN((int)((fmax(rod->from[axis], rod->to[axis]) + reach) / PIXEL + HALF), SIDE - 1);
    }
    double along[3], offset[3];
    vector_subtract(along, rod->to, rod->from);
    for (int y = first[1]; y <= last[1]; y++) {
        int16_t *row = (int16_t *)(void *)grid_row(&volume->grid, 0, slice, y);
        for (int x = first[0]; x <= last[0]; x++) {
            vector_subtract(offset, (double[3]){(x - HALF + 0.5) * PIXEL, (y - HALF + 0.5) * PIXEL, z},
                            rod->from);
            double share = vector_dot(offset, along) / vector_dot(along, along);
            vector_add_scaled(offset, offset, along, -CLAMP(share, 0, 1));
            // Over a fixed background, so that the joints between rods do not swell.
            double covered = coverage((float)(vector_length(offset) - rod->radius)),
                   background = row[x] < 0 ? AIR : 30,
                   value = background + (rod->hounsfield - background) * covered;
            if (covered > 0 && value > row[x])
                row[x] = (int16_t)value;
        }
    }
}

static void sample_slice(void *argument, size_t slice, int worker) {
    (void)worker;
    const sampling *job = argument;
    const float z = ((float)slice - (SLICES - 1) / 2.F) * SLICE;
    float(*values)[HALF] = g_malloc(SIDE * sizeof *values);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < HALF; x++)
            values[y][x] = AIR;
    for (size_t i = 0; i < job->tissues->len; i++)
        paint_tissue(values, &g_array_index(job->tissues, phantom_tissue, i), z);
    for (int y = 0; y < SIDE; y++) {
        int16_t *row = (int16_t *)(void *)grid_row(&job->volume->grid, 0, (int)slice, y);
        for (int x = 0; x < HALF; x++)
            row[HALF + x] = (int16_t)((int)(values[y][x] - AIR + 0.5F) + AIR);
        for (int x = 0; x < HALF; x++)
            row[x] = row[SIDE - 1 - x];
    }
    g_free(values);
    for (size_t i = 0; i < job->rods->len; i++)
        paint_rod(job->volume, &g_array_index(job->rods, phantom_rod, i), (int)slice, z);
}

stp_volume *volume_phantom(stp_context *context, stp_error *error) {
    stp_volume *volume = volume_create("phantom");
    g_strlcpy(volume->format, "generated", sizeof volume->format);
    g_strlcpy(volume->unit, "HU", sizeof volume->unit);
    volume->anatomical = volume->has_millimetres = true;
    volume->to_world = (affine){{{0.45, 0, 0, -0.45 * (SIDE - 1) / 2},
                                 {0, 0.45, 0, -0.45 * (SIDE - 1) / 2},
                                 {0, 0, 0.6, -0.6 * (SLICES - 1) / 2}}};
    if (volume_reserve(volume, context, TYPE_I16, 1, (uint64_t[3]){SIDE, SIDE, SLICES}, 1, error)) {
        g_autoptr(GArray) tissues = phantom_tissues();
        g_autoptr(GArray) rods = phantom_rods();
        pool_run(context->workers, SLICES, sample_slice, &(sampling){volume, tissues, rods});
        if (volume_finish(volume, context, error))
            return volume;
    }
    stp_volume_close(volume);
    return NULL;
}
