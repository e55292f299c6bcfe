#include "algorithms/raster.h"

#include <math.h>

static void extreme_of_three(float *restrict out, const float *a, const float *b, const float *c, int count,
                             bool highest) {
    if (highest) {
        for (int i = 0; i < count; i++) {
            const float most = a[i] > b[i] ? a[i] : b[i];
            out[i] = most > c[i] ? most : c[i];
        }
    } else {
        for (int i = 0; i < count; i++) {
            const float least = a[i] < b[i] ? a[i] : b[i];
            out[i] = least < c[i] ? least : c[i];
        }
    }
}

static int clamped(int index, int count) {
    return index < 0 ? 0 : index < count ? index : count - 1;
}

static void spread_row(float *out, const float *in, int count, int step, bool highest) {
    if (count > 2 * step)
        extreme_of_three(out + step, in, in + step, in + 2 * (ptrdiff_t)step, count - 2 * step, highest);
    for (int x = 0; x < count; x = x == step - 1 && count > 2 * step ? count - step : x + 1)
        extreme_of_three(out + x, in + clamped(x - step, count), in + x, in + clamped(x + step, count), 1,
                         highest);
}

// Three windows side by side make one three times as wide.
void raster_spread(raster heights, float *scratch, int from, int to, bool highest) {
    raster rows = heights;
    rows.cells = scratch;
    while (from < to) {
        const int step = to - from < 2 * from + 1 ? to - from : 2 * from + 1;
        for (int y = 0; y < rows.height; y++)
            spread_row(raster_at(rows, 0, y), raster_at(heights, 0, y), rows.width, step, highest);
        for (int y = 0; y < rows.height; y++)
            extreme_of_three(raster_at(heights, 0, y), raster_at(rows, 0, clamped(y - step, rows.height)),
                             raster_at(rows, 0, y), raster_at(rows, 0, clamped(y + step, rows.height)),
                             rows.width, highest);
        from += step;
    }
}

static float mean_of_four(raster fine, int left, int bottom) {
    float sum = 0, count = 0;
    for (int y = bottom; y < bottom + 2; y++) {
        for (int x = left; x < left + 2; x++) {
            if (raster_has(fine, x, y) && !isnan(*raster_at(fine, x, y))) {
                sum += *raster_at(fine, x, y);
                count++;
            }
        }
    }
    return count > 0 ? sum / count : NAN;
}

// A gap takes its height from a raster half as fine, which has been filled in the same way.
void raster_fill(raster heights, float *scratch) {
    if (raster_size(heights) <= 1)
        return;
    const raster coarse = {(heights.width + 1) / 2, (heights.height + 1) / 2, scratch};
    for (int y = 0; y < coarse.height; y++)
        for (int x = 0; x < coarse.width; x++)
            *raster_at(coarse, x, y) = mean_of_four(heights, 2 * x, 2 * y);
    raster_fill(coarse, scratch + raster_size(coarse));
    float slope[2];
    for (int y = 0; y < heights.height; y++)
        for (int x = 0; x < heights.width; x++)
            if (isnan(*raster_at(heights, x, y)))
                *raster_at(heights, x, y) =
                    raster_sample(coarse, (float)x / 2 - 0.25F, (float)y / 2 - 0.25F, slope);
}
