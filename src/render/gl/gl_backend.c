// Draws a plan with compute shaders, off screen, and reads the pixels back.
#include "render/backend.h"

#include "render/gl/batch_cache.h"
#include "render/gl/gl_surfaces.h"
#include "shaders.h"

#include <string.h>

// As points.comp reads it.
typedef struct {
    uint32_t place; // of its first batch, in its page
    uint32_t count; // of points, which may run on through the places that follow
    uint32_t block;
    float width;
} work_item;

enum { MOST_ITEM_POINTS = 16 * BATCH_POINTS };

enum { CELLS, PIXELS, DEPTHS, READ_BACK, PROJECTIONS, ITEMS, BUFFER_COUNT };

typedef struct {
    backend base;
    gl_context gl;
    batch_cache *cache;
    gl_surfaces *surfaces; // made when first needed
    gl_volumes *volumes;
    arena scratch;
    bool wide_atomics;
    GLuint points_program, finish_program, buffers[BUFFER_COUNT];
    pool *workers;
    const uint32_t *read_back;
    size_t pixel_count; // that the buffers are made for
    GLint64 largest_buffer;
} gl_backend;

static bool clear_cells(gl_backend *self, const view *looking, stp_error *error) {
    static const uint32_t EMPTY[2] = {UINT32_MAX, 0x7F800000};
    size_t pixels = (size_t)looking->width * (size_t)looking->height;
    if (pixels * sizeof EMPTY > (uint64_t)self->largest_buffer)
        return FAIL(error, STP_ERROR_GPU,
                    "a picture of %d by %d pixels is too large for this GPU; the CPU can draw it",
                    looking->width, looking->height);
    if (pixels != self->pixel_count) {
        gl_fill(self->buffers[CELLS], pixels * sizeof EMPTY, NULL, GL_DYNAMIC_COPY);
        gl_fill(self->buffers[PIXELS], pixels * sizeof(uint32_t), NULL, GL_DYNAMIC_COPY);
        gl_fill(self->buffers[DEPTHS], pixels * sizeof(float), NULL, GL_DYNAMIC_COPY);
        self->read_back = gl_host_buffer(&self->buffers[READ_BACK], pixels * sizeof(uint32_t));
        self->pixel_count = self->read_back ? pixels : 0;
    }
    glBindBuffer(GL_COPY_WRITE_BUFFER, self->buffers[CELLS]);
    glClearBufferData(GL_COPY_WRITE_BUFFER, GL_RG32UI, GL_RG_INTEGER, GL_UNSIGNED_INT, EMPTY);
    return gl_check(error);
}

static void use_program(const gl_backend *self, GLuint program, const view *looking) {
    glUseProgram(program);
    glUniform2i(0, looking->width, looking->height);
    glUniform1i(1, looking->orthographic);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, self->buffers[CELLS]);
}

// Batches that follow each other on the card and are drawn alike make one item. Returns how many there are.
static size_t join_batches(const plan *drawn, size_t first, size_t end, const uint32_t *places,
                           work_item *items) {
    work_item *last = NULL;
    for (size_t i = first; i < end; i++) {
        const planned_batch *batch = &drawn->batches[i];
        float width = batch->widest > drawn->narrowest ? batch->width : 0;
        if (last && last->block == batch->block && last->width == width && last->count < MOST_ITEM_POINTS &&
            last->count == (uint64_t)(places[i] - last->place) * BATCH_POINTS &&
            places[i] % PAGE_BATCHES != 0) {
            last->count += batch->count;
        } else {
            last = last ? last + 1 : items;
            *last = (work_item){places[i], batch->count, batch->block, width};
        }
    }
    return last ? (size_t)(last - items) + 1 : 0;
}

// A dispatch reads one page, so the items are sorted by page.
static bool draw_round(gl_backend *self, const plan *drawn, size_t first, size_t end,
                       const uint32_t *places) {
    size_t pages = batch_cache_page_count(self->cache);
    uint32_t *page_ends = arena_take(&self->scratch, (pages + 1) * sizeof *page_ends);
    work_item *items = arena_take(&self->scratch, (end - first) * sizeof *items);
    size_t count = items ? join_batches(drawn, first, end, places, items) : 0;
    work_item *sorted = arena_take(&self->scratch, count * sizeof *sorted);
    if (!page_ends || !items || !sorted)
        return false;
    memset(page_ends, 0, (pages + 1) * sizeof *page_ends);
    for (size_t i = 0; i < count; i++)
        page_ends[items[i].place / PAGE_BATCHES + 1]++;
    for (size_t page = 1; page < pages; page++)
        page_ends[page] += page_ends[page - 1];
    for (size_t i = 0; i < count; i++) {
        work_item *item = &sorted[page_ends[items[i].place / PAGE_BATCHES]++];
        *item = items[i];
        item->place %= PAGE_BATCHES;
    }
    gl_fill(self->buffers[ITEMS], count * sizeof *sorted, sorted, GL_STREAM_DRAW);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 3, self->buffers[ITEMS]);

    for (int step = self->wide_atomics; step < 2; step++) {
        if (!self->wide_atomics)
            glUniform1i(7, step == 0);
        for (uint32_t page = 0, start = 0; page < pages; start = page_ends[page++]) {
            glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, batch_cache_page(self->cache, page));
            glUniform1ui(4, start);
            glDispatchCompute(page_ends[page] - start, 1, 1);
        }
        glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
    }
    return true;
}

static bool draw_points(gl_backend *self, const plan *drawn, stp_error *error) {
    arena_reset(&self->scratch);
    projection *projections = arena_take(&self->scratch, drawn->blocks->len * sizeof *projections);
    uint32_t *places = arena_take(&self->scratch, drawn->batch_count * sizeof *places);
    if (!projections || !places)
        return FAIL_MEMORY(error, "drawing");
    for (size_t i = 0; i < drawn->blocks->len; i++)
        projections[i] = plan_block(drawn, i)->onto;
    gl_fill(self->buffers[PROJECTIONS], drawn->blocks->len * sizeof *projections, projections,
            GL_STREAM_DRAW);
    use_program(self, self->points_program, &drawn->looking);
    glUniform1f(2, drawn->looking.near);
    glUniform2f(3, drawn->narrowest, drawn->widest);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, self->buffers[PROJECTIONS]);
    // What does not fit on the card at once is drawn in rounds.
    for (size_t first = 0, end; first < drawn->batch_count; first = end) {
        end = batch_cache_load(self->cache, drawn, first, places, error);
        if (end == first)
            return false;
        if (!draw_round(self, drawn, first, end, places))
            return FAIL_MEMORY(error, "drawing");
    }
    return true;
}

enum { COPY_PIECES = 4 };

typedef struct {
    uint32_t *to;
    const uint32_t *from;
    size_t count;
} pixel_copy;

static void copy_pixels(void *argument, size_t piece, int worker) {
    (void)worker;
    const pixel_copy *job = argument;
    size_t first = job->count * piece / COPY_PIECES, end = job->count * (piece + 1) / COPY_PIECES;
    memcpy(job->to + first, job->from + first, (end - first) * sizeof *job->to);
}

static bool finish_picture(gl_backend *self, const plan *drawn, stp_picture *picture, stp_error *error) {
    if (drawn->surfaces->len > 0 && !self->surfaces &&
        !(self->surfaces = gl_surfaces_create(self->workers, error)))
        return false;
    use_program(self, self->finish_program, &drawn->looking);
    glUniform1i(2, drawn->look.fill_holes);
    glUniform1f(3, (float)drawn->looking.focal);
    glUniform1i(4, drawn->look.light_radius);
    glUniform1f(5, drawn->look.light_slope);
    glUniform1ui(6, drawn->look.background);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, self->buffers[PIXELS]);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, self->buffers[DEPTHS]);
    gl_dispatch_pixels(picture->width, picture->height);
    if (!gl_volumes_load(self->volumes, drawn, error) ||
        (self->surfaces && !drawn->inset && !gl_surfaces_draw(self->surfaces, self->volumes, drawn, error)))
        return false;
    if (drawn->volumes.count > 0 && drawn->surfaces->len == 0)
        gl_volumes_draw(self->volumes, drawn);
    gl_copy(self->buffers[READ_BACK], 0, self->buffers[PIXELS], 0, self->pixel_count * sizeof(uint32_t));
    glFinish();
    pixel_copy job = {picture->pixels, self->read_back, self->pixel_count};
    pool_run(self->workers, COPY_PIECES, copy_pixels, &job);
    return true;
}

static bool draw(backend *base, const plan *drawn, bool first, stp_picture *picture, stp_error *error) {
    gl_backend *self = (gl_backend *)base;
    if (!gl_context_use(&self->gl, error) || (first && !clear_cells(self, &drawn->looking, error)) ||
        (drawn->batch_count > 0 && !draw_points(self, drawn, error)))
        return false;
    return (!picture || finish_picture(self, drawn, picture, error)) && gl_check(error);
}

static void destroy(backend *base) {
    gl_backend *self = (gl_backend *)base;
    batch_cache_destroy(self->cache);
    gl_surfaces_destroy(self->surfaces);
    g_free(self->volumes);
    gl_context_close(&self->gl);
    arena_free(&self->scratch);
    g_free(self);
}

static bool compile_programs(gl_backend *self, stp_error *error) {
    // The variable lets the two-pass path be tested on a card that does not need it.
    self->wide_atomics = epoxy_has_gl_extension("GL_NV_shader_atomic_int64") &&
                         epoxy_has_gl_extension("GL_ARB_gpu_shader_int64") &&
                         !g_getenv("STIPPEL_NARROW_ATOMICS");
    g_autofree char *definitions =
        g_strdup_printf("%s#define BATCH_POINTS %du\n",
                        !self->wide_atomics ? ""
                                            : "#extension GL_ARB_gpu_shader_int64 : require\n#extension "
                                              "GL_NV_shader_atomic_int64 : require\n#define WIDE_ATOMICS\n",
                        BATCH_POINTS);
    self->points_program = gl_compile(definitions, points_comp, error);
    self->finish_program = self->points_program ? gl_compile("", finish_comp, error) : 0;
    return self->finish_program != 0;
}

backend *gl_backend_create(stp_context *context, bool hardware_only, stp_error *error) {
    gl_backend *self = g_new0(gl_backend, 1);
    self->workers = context->workers;
    self->base = (backend){.draw = draw, .destroy = destroy};
    if (!gl_context_open(&self->gl, hardware_only, error) || !compile_programs(self, error)) {
        destroy(&self->base);
        return NULL;
    }
    g_strlcpy(self->base.name, (const char *)glGetString(GL_RENDERER), sizeof self->base.name);
    glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &self->largest_buffer);
    glGenBuffers(BUFFER_COUNT, self->buffers);
    self->volumes = gl_volumes_create();
    // A card that does not tell is likely to share the machine's memory.
    uint64_t free_bytes = gl_free_memory();
    self->cache =
        batch_cache_create(context->workers, free_bytes ? MIN(free_bytes / 4 * 3, context->memory_bytes)
                                                        : context->memory_bytes / 4);
    return &self->base;
}
