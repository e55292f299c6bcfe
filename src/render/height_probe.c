#include "render/height_probe.h"

#include "scene/placement.h"

enum { MOST_CELLS_ACROSS = 1024 };

typedef struct {
    uint32_t vertex, next; // the next link's place, where 0 ends the list
} cell_link;

// The cells under a box. The far ends are excluded.
typedef struct {
    int first[2], end[2];
} cell_range;

static cell_range cells_under(const height_probe *probe, const double min[2], const double max[2]) {
    cell_range range;
    for (int axis = 0; axis < 2; axis++) {
        double size = axis ? probe->rows : probe->columns,
               low = (min[axis] - probe->corner[axis]) * probe->cells_per_unit,
               high = (max[axis] - probe->corner[axis]) * probe->cells_per_unit + 1;
        range.first[axis] = (int)CLAMP(low, 0, size);
        range.end[axis] = (int)CLAMP(high, 0, size);
    }
    return range;
}

// Calls the statement that follows with `head`, the start of each cell's list.
#define FOR_EACH_CELL(probe, range)                                                                          \
    for (size_t row = (size_t)(range).first[1]; row < (size_t)(range).end[1]; row++)                         \
        for (uint32_t *head = (probe)->heads + row * (size_t)(probe)->columns + (range).first[0],            \
                      *end = head + ((range).end[0] - (range).first[0]);                                     \
             head < end; head++)

static const cell_link *link_at(const height_probe *probe, uint32_t place) {
    return &g_array_index(probe->links, cell_link, place);
}

void probe_begin(height_probe *probe, drawing *lines, const box *area, double radius, bool lowest) {
    double sides[2];
    *probe = (height_probe){lines, radius, lowest, .heights = g_new(double, lines->vertices->len),
                            .links = g_array_new(FALSE, TRUE, sizeof(cell_link))};
    for (int axis = 0; axis < 2; axis++) {
        probe->corner[axis] = fmax(area->min[axis], lines->bounds.min[axis]) - radius;
        sides[axis] = fmax(fmin(area->max[axis], lines->bounds.max[axis]) + radius - probe->corner[axis], 0);
    }
    probe->cells_per_unit = 1 / fmax(2 * radius, fmax(sides[0], sides[1]) / MOST_CELLS_ACROSS);
    probe->columns = (int)(sides[0] * probe->cells_per_unit) + 1;
    probe->rows = (int)(sides[1] * probe->cells_per_unit) + 1;
    probe->heads = g_new0(uint32_t, (size_t)probe->columns * (size_t)probe->rows);
    g_array_set_size(probe->links, 1);
    for (uint32_t i = 0; i < lines->vertices->len; i++) {
        const double *at = drawing_at(lines, i)->position;
        cell_range range = cells_under(probe, (double[2]){at[0] - radius, at[1] - radius},
                                       (double[2]){at[0] + radius, at[1] + radius});
        probe->heights[i] = NAN;
        if (!drawing_at(lines, i)->flat)
            continue;
        FOR_EACH_CELL(probe, range) {
            g_array_append_vals(probe->links, &(cell_link){i, *head}, 1);
            *head = probe->links->len - 1;
        }
    }
}

void probe_free(height_probe *probe) {
    g_free(probe->heights);
    g_free(probe->heads);
    g_array_unref(probe->links);
}

bool probe_reaches(const height_probe *probe, const box *bounds) {
    cell_range range = cells_under(probe, bounds->min, bounds->max);
    FOR_EACH_CELL(probe, range) {
        if (*head)
            return true;
    }
    return false;
}

static void offer(const height_probe *probe, uint32_t vertex, double height) {
    probe->heights[vertex] = (probe->lowest ? fmin : fmax)(probe->heights[vertex], height);
}

static void probe_point(const height_probe *probe, const double position[3]) {
    double x = (position[0] - probe->corner[0]) * probe->cells_per_unit,
           y = (position[1] - probe->corner[1]) * probe->cells_per_unit;
    if (!(x >= 0 && y >= 0 && x < probe->columns && y < probe->rows))
        return;
    for (uint32_t place = probe->heads[(size_t)y * (size_t)probe->columns + (size_t)x]; place;
         place = link_at(probe, place)->next) {
        double apart[3];
        vector_subtract(apart, position, drawing_at(probe->lines, link_at(probe, place)->vertex)->position);
        if (apart[0] * apart[0] + apart[1] * apart[1] <= probe->radius * probe->radius)
            offer(probe, link_at(probe, place)->vertex, position[2]);
    }
}

void probe_points(height_probe *probe, const affine *to_scene, const block *points, size_t count,
                  const uint8_t *shown) {
    for (size_t first = 0; first < count; first += BATCH_POINTS) {
        box bounds = place_box(to_scene, &points->batches[first / BATCH_POINTS]);
        for (size_t i = first, end = probe_reaches(probe, &bounds) ? MIN(first + BATCH_POINTS, count) : 0;
             i < end; i++) {
            double position[3];
            place_point(to_scene, points, i, position);
            if (!shown || shown[i / 8] >> i % 8 & 1)
                probe_point(probe, position);
        }
    }
}

static double twice_area(const double a[2], const double b[2], const double c[2]) {
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

static void probe_triangle(const height_probe *probe, const double *a, const double *b, const double *c) {
    box bounds = box_empty();
    box_add(&bounds, a);
    box_add(&bounds, b);
    box_add(&bounds, c);
    cell_range range = cells_under(probe, bounds.min, bounds.max);
    double area = twice_area(a, b, c);
    FOR_EACH_CELL(probe, range) {
        for (uint32_t place = *head; place && area != 0; place = link_at(probe, place)->next) {
            const double *at = drawing_at(probe->lines, link_at(probe, place)->vertex)->position;
            double of_a = twice_area(at, b, c) / area, of_b = twice_area(a, at, c) / area,
                   of_c = 1 - of_a - of_b;
            if (fmin(fmin(of_a, of_b), of_c) > -1e-9)
                offer(probe, link_at(probe, place)->vertex, of_a * a[2] + of_b * b[2] + of_c * c[2]);
        }
    }
}

void probe_surface(height_probe *probe, const affine *to_scene, const surface *shape) {
    for (size_t index = 0; index < shape->patch_count; index++) {
        const patch *each = &shape->patches[index];
        box bounds = place_box(to_scene, &shape->boxes[index]);
        if (!probe_reaches(probe, &bounds))
            continue;
        double positions[MOST_PATCH_VERTICES][3];
        const int32_t *x = each->coordinates, *y = x + each->vertex_count, *z = y + each->vertex_count;
        for (size_t i = 0; i < each->vertex_count; i++)
            affine_apply(to_scene, (double[3]){x[i], y[i], z[i]}, positions[i]);
        for (size_t i = 0; i < each->triangle_count; i++) {
            const uint16_t *corners = shape->corners[index * PATCH_TRIANGLES + i];
            probe_triangle(probe, positions[corners[0]], positions[corners[1]], positions[corners[2]]);
        }
    }
}

// The middle of three, so that a lone stray point makes no spike.
static double steady_height(const double *heights, size_t i, size_t first, size_t end) {
    if (i == first || i + 1 == end || isnan(heights[i - 1]) || isnan(heights[i + 1]))
        return heights[i];
    return fmax(fmin(heights[i - 1], heights[i + 1]), fmin(heights[i], fmax(heights[i - 1], heights[i + 1])));
}

static void apply_to_line(const height_probe *probe, size_t first, size_t end, double otherwise) {
    size_t done = first;
    double last = otherwise;
    for (size_t i = first; i < end; i++) {
        if (isnan(probe->heights[i]))
            continue;
        double height = steady_height(probe->heights, i, first, end),
               step = done == first ? 0 : (height - last) / (double)(i + 1 - done);
        for (; done <= i; done++)
            drawing_at(probe->lines, done)->position[2] = height - step * (double)(i - done);
        last = height;
    }
    for (; done < end; done++)
        drawing_at(probe->lines, done)->position[2] = last;
}

void probe_apply(const height_probe *probe, double otherwise) {
    const drawing *lines = probe->lines;
    for (size_t first = 0, end; first < lines->vertices->len; first = end) {
        for (end = first + 1; end < lines->vertices->len && !drawing_at(lines, end)->starts;)
            end++;
        if (drawing_at(lines, first)->flat)
            apply_to_line(probe, first, end, otherwise);
    }
}
