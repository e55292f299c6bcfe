// Culls the patches of a plan's surfaces, sorts them into tiles, and draws each tile on one thread.
#include "render/cpu/surface_tile.h"

#include "base/bulk.h"
#include "base/key_sort.h"
#include "render/cull_kernels.h"

#include <string.h>

enum { PATCHES_AT_A_TIME = 1024, TINY_PATCH_PIXELS = 3 * PATCH_TRIANGLES };

typedef struct {
    const plan *drawn;
    const planned_surface *planned;
    visible_patch *out; // one for each of its patches; `planned` is NULL in those that do not show
} culling;

static footprint screen_footprint(const view *looking, const integer_box *bounds) {
    float middle[2] = {(float)looking->width / 2, (float)looking->height / 2}, nearest;
    memcpy(&nearest, &bounds->min[2], sizeof nearest);
    return (footprint){(float)bounds->min[0] / SUBPIXELS + middle[0],
                       (float)bounds->min[1] / SUBPIXELS + middle[1],
                       (float)bounds->max[0] / SUBPIXELS + middle[0],
                       (float)bounds->max[1] / SUBPIXELS + middle[1], nearest};
}

static visible_patch describe_patch(const plan *drawn, const planned_surface *planned, size_t index,
                                    const footprint *print) {
    const view *looking = &drawn->looking;
    const float margin = 0.05F; // for rounding
    const stp_mesh *mesh = planned->shape->mesh;
    const patch_group *group = surface_group(planned->shape, planned->shape->patches[index].group);
    bool own_colors = planned->color == NO_COLOR, blended = own_colors && mesh->vertex_colors,
         curved = planned->lit != SHADING_FLAT && planned->lit != SHADING_UNLIT,
         tiny = (print->right - print->left) * (print->bottom - print->top) <
                (float)TINY_PATCH_PIXELS * planned->shape->patches[index].triangle_count / PATCH_TRIANGLES;
    bool plain = !group_image(planned, group) && !planned->edges && (tiny || !(blended || curved));
    return (visible_patch){planned,
                           (uint32_t)index,
                           clamp_pixel(print->left - margin, looking->width),
                           clamp_pixel(print->top - margin, looking->height),
                           clamp_pixel(print->right + margin, looking->width),
                           clamp_pixel(print->bottom + margin, looking->height),
                           fmaxf(print->nearest * 0.99999F, 0),
                           group_color(planned, group),
                           plain ? (uint32_t)(planned - plan_surface(drawn, 0)) + 1 : 0,
                           group_is_see_through(planned, group)};
}

static void cull_patches(void *argument, size_t task, int worker) {
    (void)worker;
    const culling *job = argument;
    const view *looking = &job->drawn->looking;
    const surface *shape = job->planned->shape;
    size_t first = task * PATCHES_AT_A_TIME, count = MIN(PATCHES_AT_A_TIME, shape->patch_count - first);
    footprint prints[PATCHES_AT_A_TIME];
    if (!shape->on_screen)
        SIMD_CHOOSE(cull_kernel_table)
            ->project_boxes(looking, &job->planned->onto, shape->boxes + first, count, prints);
    for (size_t i = 0; i < count; i++) {
        footprint print = shape->on_screen ? screen_footprint(looking, &shape->boxes[first + i]) : prints[i];
        job->out[first + i] = footprint_shows(&print, looking, 1)
                                  ? describe_patch(job->drawn, job->planned, first + i, &print)
                                  : (visible_patch){0};
    }
}

bool find_visible_patches(const plan *drawn, pool *workers, arena *scratch, visible_patch **out,
                          size_t *count) {
    size_t total = 0;
    for (size_t i = 0; i < drawn->surfaces->len; i++)
        total += plan_surface(drawn, i)->shape->patch_count;
    visible_patch *all = arena_take(scratch, 2 * total * sizeof *all);
    keyed *order = arena_take(scratch, 2 * total * sizeof *order);
    if (!all || !order || total >= INT32_MAX / PATCH_TRIANGLES)
        return false;
    for (size_t i = 0, first = 0; i < drawn->surfaces->len;
         first += plan_surface(drawn, i++)->shape->patch_count) {
        culling job = {drawn, plan_surface(drawn, i), all + first};
        pool_run(workers, (job.planned->shape->patch_count + PATCHES_AT_A_TIME - 1) / PATCHES_AT_A_TIME,
                 cull_patches, &job);
    }
    *count = 0;
    for (uint32_t i = 0; i < total; i++) {
        uint32_t depth_bits;
        memcpy(&depth_bits, &all[i].nearest, sizeof depth_bits);
        order[*count] = (keyed){(uint64_t)all[i].see_through << 31 | depth_bits, i};
        *count += all[i].planned != NULL;
    }
    sort_keyed(order, order + total, *count);
    *out = all + total;
    for (size_t i = 0; i < *count; i++)
        (*out)[i] = all[order[i].index];
    return true;
}

typedef struct {
    size_t first;
    uint32_t opaque, count;
} surface_bin;

typedef struct {
    const plan *drawn;
    visible_patch *patches;
    size_t columns, tile_count;
    surface_bin *bins;
    uint32_t *binned;
    surface_tile **tiles;
    const float *depths;
    uint32_t *pixels;
    atomic_bool out_of_memory, cancelled;
} surface_pass;

// Only counts while `binned` is NULL.
static void fill_bins(surface_pass *job, size_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const visible_patch *seen = &job->patches[i];
        for (size_t row = (size_t)seen->top / SURFACE_TILE_HEIGHT;
             row <= (size_t)seen->bottom / SURFACE_TILE_HEIGHT; row++) {
            for (size_t column = (size_t)seen->left / SURFACE_TILE_WIDTH;
                 column <= (size_t)seen->right / SURFACE_TILE_WIDTH; column++) {
                surface_bin *bin = &job->bins[row * job->columns + column];
                if (job->binned)
                    job->binned[bin->first + bin->count] = i;
                bin->count++;
                bin->opaque += !seen->see_through;
            }
        }
    }
}

static void draw_surface_tile(void *argument, size_t index, int worker) {
    surface_pass *job = argument;
    const surface_bin *bin = &job->bins[index];
    const volume_plan *volumes = &job->drawn->volumes;
    const int left = (int)(index % job->columns) * SURFACE_TILE_WIDTH,
              top = (int)(index / job->columns) * SURFACE_TILE_HEIGHT;
    const bool misty = volumes->count > 0 && volumes->left < left + SURFACE_TILE_WIDTH &&
                       volumes->right >= left && volumes->top < top + SURFACE_TILE_HEIGHT &&
                       volumes->bottom >= top;
    // Only one worker asks, since reports must come one at a time.
    if (misty && worker == 0 &&
        !progress_report(job->drawn->progress, (double)index / (double)job->tile_count, NULL))
        job->cancelled = true;
    if (job->cancelled || (bin->count == 0 && !misty))
        return;
    if (!job->tiles[worker] && (job->tiles[worker] = bulk_allocate(sizeof(surface_tile))))
        memset(job->tiles[worker], 0, sizeof(surface_tile));
    surface_tile *cells = job->tiles[worker];
    if (!cells) {
        job->out_of_memory = true;
        return;
    }
    cells->drawn = job->drawn;
    cells->patches = job->patches;
    cells->samples = bin->count > 0 ? job->drawn->samples : 1;
    cells->misty = misty;
    cells->left = left;
    cells->top = top;
    cells->right = MIN(cells->left + SURFACE_TILE_WIDTH, job->drawn->looking.width);
    cells->bottom = MIN(cells->top + SURFACE_TILE_HEIGHT, job->drawn->looking.height);
    SIMD_CHOOSE(compose_kernel_table)
        ->compose(cells, job->binned + bin->first, bin->opaque, bin->count, job->depths, job->pixels);
}

bool draw_surfaces(const plan *drawn, pool *workers, arena *scratch, surface_tile **tiles,
                   const float *depths, uint32_t *pixels, stp_error *error) {
    surface_pass job = {.drawn = drawn,
                        .tiles = tiles,
                        .depths = depths,
                        .columns =
                            ((size_t)drawn->looking.width + SURFACE_TILE_WIDTH - 1) / SURFACE_TILE_WIDTH};
    job.pixels = pixels;
    size_t count = 0, total = 0,
           bins = job.columns *
                  (((size_t)drawn->looking.height + SURFACE_TILE_HEIGHT - 1) / SURFACE_TILE_HEIGHT);
    job.bins = arena_take(scratch, bins * sizeof *job.bins);
    if (!job.bins || !find_visible_patches(drawn, workers, scratch, &job.patches, &count))
        return FAIL_MEMORY(error, "drawing");
    job.tile_count = bins;
    memset(job.bins, 0, bins * sizeof *job.bins);
    fill_bins(&job, count);
    for (surface_bin *bin = job.bins; bin < job.bins + bins; bin++) {
        total += bin->count;
        *bin = (surface_bin){.first = total - bin->count};
    }
    job.binned = arena_take(scratch, total * sizeof *job.binned);
    if (!job.binned)
        return FAIL_MEMORY(error, "drawing");
    fill_bins(&job, count);
    pool_run(workers, bins, draw_surface_tile, &job);
    if (job.cancelled)
        return FAIL(error, STP_ERROR_CANCELLED, "cancelled");
    return !job.out_of_memory || FAIL_MEMORY(error, "drawing");
}
