// Sorts a plan's batches into tiles, and draws each tile on one thread.
#include "render/backend.h"

#include "base/bulk.h"
#include "render/cpu/surface_tile.h"
#include "render/cpu/tile.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint32_t tile;
    uint32_t count;
    size_t first; // in the list of batches
} bin;

typedef struct {
    float depth;
    uint32_t color;
} earlier_pixel;

typedef struct {
    backend base;
    pool *workers;
    tile **tiles; // one for each worker, made when first needed
    surface_tile **surface_tiles;
    arena scratch;
    earlier_pixel *earlier; // the whole picture, between the passes of a frame that has several
} cpu_backend;

typedef struct {
    cpu_backend *self;
    const plan *drawn;
    stp_picture *picture;
    float *depths; // of the finished points, where there are surfaces to go over them
    bool first_pass;
    int apron, tile_width, tile_height, columns, rows;
    bin *bins;
    uint32_t *batches;
    atomic_bool out_of_memory;
} pass;

// Calls `visit` with `target`, the bin of each tile that the batch touches with its apron.
#define FOR_EACH_TOUCHED_BIN(job, batch, visit)                                                              \
    for (int row = MAX((batch)->top - (job)->apron, 0) / (job)->tile_height;                                 \
         row <= MIN(((batch)->bottom + (job)->apron) / (job)->tile_height, (job)->rows - 1); row++)          \
        for (int column = MAX((batch)->left - (job)->apron, 0) / (job)->tile_width;                          \
             column <= MIN(((batch)->right + (job)->apron) / (job)->tile_width, (job)->columns - 1);         \
             column++) {                                                                                     \
            bin *target = &(job)->bins[row * (job)->columns + column];                                       \
            visit;                                                                                           \
        }

static int fuller_first(const void *a, const void *b) {
    uint32_t first = ((const bin *)a)->count, second = ((const bin *)b)->count;
    return (first < second) - (first > second);
}

static bool sort_into_bins(pass *job, arena *scratch) {
    const plan *drawn = job->drawn;
    size_t tiles = (size_t)job->columns * (size_t)job->rows, total = 0;
    arena_reset(scratch);
    job->bins = arena_take(scratch, tiles * sizeof *job->bins);
    if (!job->bins)
        return false;
    memset(job->bins, 0, tiles * sizeof *job->bins);
    for (size_t i = 0; i < drawn->batch_count; i++)
        FOR_EACH_TOUCHED_BIN(job, &drawn->batches[i], target->count++)
    for (size_t i = 0; i < tiles; i++) {
        size_t count = job->bins[i].count;
        job->bins[i] = (bin){.tile = (uint32_t)i, .first = total};
        total += count;
    }
    job->batches = arena_take(scratch, total * sizeof *job->batches);
    if (!job->batches)
        return false;
    for (size_t i = 0; i < drawn->batch_count; i++)
        FOR_EACH_TOUCHED_BIN(job, &drawn->batches[i],
                             job->batches[target->first + target->count++] = (uint32_t)i)
    // With the long tasks first, the threads end together.
    qsort(job->bins, tiles, sizeof *job->bins, fuller_first);
    return true;
}

// Each pass but the last leaves its tiles proper in the picture-sized buffer; the last takes them back,
// aprons included. So no thread reads what another writes.
static void exchange_with_earlier(const pass *job, tile *cells) {
    const view *looking = &job->drawn->looking;
    for (int y = MAX(cells->top, 0); y < MIN(cells->bottom, looking->height); y++) {
        for (int x = MAX(cells->left, 0); x < MIN(cells->right, looking->width); x++) {
            earlier_pixel *kept = &job->self->earlier[(size_t)y * (size_t)looking->width + (size_t)x];
            int i = (y - cells->top) * TILE_STRIDE + x - cells->left;
            if (!job->first_pass && kept->depth <= cells->depths[i]) {
                cells->depths[i] = kept->depth;
                cells->colors[i] = kept->color;
            } else if (!job->picture) {
                *kept = (earlier_pixel){cells->depths[i], cells->colors[i]};
            }
        }
    }
}

static void draw_tile(void *argument, size_t index, int worker) {
    pass *job = argument;
    const plan *drawn = job->drawn;
    const bin *task = &job->bins[index];
    int left = (int)task->tile % job->columns * job->tile_width,
        top = (int)task->tile / job->columns * job->tile_height;
    int right = MIN(left + job->tile_width, drawn->looking.width),
        bottom = MIN(top + job->tile_height, drawn->looking.height);
    uint32_t *out =
        job->picture ? job->picture->pixels + (size_t)top * (size_t)job->picture->width + left : NULL;
    float *depths = job->depths ? job->depths + (size_t)top * (size_t)drawn->looking.width + left : NULL;
    bool only_pass = job->first_pass && out;
    if (task->count == 0 && only_pass) {
        uint32_t background = drawn->look.background;
        for (int y = top; y < bottom; y++, out += job->picture->width)
            for (int x = 0; x < right - left; x++)
                out[x] = background;
        for (int y = top; depths && y < bottom; y++, depths += job->picture->width)
            for (int x = 0; x < right - left; x++)
                depths[x] = INFINITY;
        return;
    }
    tile **cells = &job->self->tiles[worker];
    if (!*cells && (*cells = bulk_allocate(sizeof(tile))))
        memset(*cells, 0, sizeof(tile));
    if (!*cells) {
        job->out_of_memory = true;
        return;
    }
    (*cells)->left = left - job->apron;
    (*cells)->top = top - job->apron;
    (*cells)->right = right + job->apron;
    (*cells)->bottom = bottom + job->apron;
    const raster_kernels *raster = SIMD_CHOOSE(raster_kernel_table);
    raster->draw(*cells, drawn, job->batches + task->first, task->count);
    raster->resolve(*cells, drawn);
    if (!only_pass)
        exchange_with_earlier(job, *cells);
    if (out)
        SIMD_CHOOSE(finish_kernel_table)->finish(*cells, drawn, job->apron, out, depths);
}

// A batch is projected again for each tile that it touches, so tiles are as large as the cache allows,
// and smaller only to keep many threads busy.
static void cut_into_tiles(pass *job, int threads) {
    const view *looking = &job->drawn->looking;
    for (int halvings = 0; halvings <= 4; halvings++) {
        job->tile_width = TILE_WIDTH >> (halvings + 1) / 2;
        job->tile_height = TILE_HEIGHT >> halvings / 2;
        job->columns = (looking->width + job->tile_width - 1) / job->tile_width;
        job->rows = (looking->height + job->tile_height - 1) / job->tile_height;
        if (job->columns * job->rows >= 6 * (threads - 1))
            return;
    }
}

static bool draw(backend *base, const plan *drawn, bool first, stp_picture *picture, stp_error *error) {
    cpu_backend *self = (cpu_backend *)base;
    const view *looking = &drawn->looking;
    pass job = {.self = self,
                .drawn = drawn,
                .picture = picture,
                .first_pass = first,
                .apron = picture ? drawn->look.light_radius + drawn->look.fill_holes : 0};
    cut_into_tiles(&job, pool_size(self->workers));
    if (first && !picture) {
        g_free(self->earlier);
        self->earlier = g_try_new(earlier_pixel, (size_t)looking->width * (size_t)looking->height);
        if (!self->earlier)
            return FAIL_MEMORY(error, "drawing");
    }
    bool has_surfaces = picture && drawn->surfaces->len + drawn->volumes.count > 0,
         has_points = !first || drawn->batch_count > 0;
    if (!sort_into_bins(&job, &self->scratch) ||
        (has_surfaces && has_points &&
         !(job.depths =
               arena_take(&self->scratch, (size_t)looking->width * (size_t)looking->height * sizeof(float)))))
        return FAIL_MEMORY(error, "drawing");
    pool_run(self->workers, (size_t)job.columns * (size_t)job.rows, draw_tile, &job);
    if (picture)
        g_clear_pointer(&self->earlier, g_free);
    if (job.out_of_memory)
        return FAIL_MEMORY(error, "drawing");
    return !has_surfaces || draw_surfaces(drawn, self->workers, &self->scratch, self->surface_tiles,
                                          job.depths, picture->pixels, error);
}

static void destroy(backend *base) {
    cpu_backend *self = (cpu_backend *)base;
    for (int i = 0; i < pool_size(self->workers); i++) {
        bulk_free(self->tiles[i], sizeof(tile));
        bulk_free(self->surface_tiles[i], sizeof(surface_tile));
    }
    arena_free(&self->scratch);
    g_free(self->earlier);
    g_free(self->tiles);
    g_free(self->surface_tiles);
    g_free(self);
}

backend *cpu_backend_create(stp_context *context) {
    cpu_backend *self = g_new0(cpu_backend, 1);
    *self = (cpu_backend){.base = {"CPU", draw, destroy},
                          .workers = context->workers,
                          .tiles = g_new0(tile *, pool_size(context->workers)),
                          .surface_tiles = g_new0(surface_tile *, pool_size(context->workers))};
    return &self->base;
}
