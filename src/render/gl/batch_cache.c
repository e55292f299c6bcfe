#include "render/gl/batch_cache.h"

#include <string.h>

enum { STAGED_BATCHES = 2048, NOWHERE = UINT32_MAX, RECENT_ROUNDS = 64 };

// As points.comp reads it. Points that are filtered out have colour 0.
typedef struct {
    int32_t axes[3][BATCH_POINTS];
    uint32_t colors[BATCH_POINTS];
} card_batch;

typedef struct {
    uint64_t identity; // first, as the hash table's key
    uint64_t color_stamp, filter_stamp, last_round;
    uint32_t batch_count;
    uint32_t places[];
} cached_block;

typedef struct {
    const planned_block *planned;
    uint32_t first, place;
} upload;

struct batch_cache {
    pool *workers;
    size_t most_places;
    GArray *pages, *free_places; // of GLuint and uint32_t
    GHashTable *blocks;
    uint64_t round;
    upload uploads[STAGED_BATCHES];
    size_t upload_count;
    GLuint staging_buffer;
    card_batch *staging;
};

batch_cache *batch_cache_create(pool *workers, uint64_t most_bytes) {
    batch_cache *cache = g_new0(batch_cache, 1);
    cache->workers = workers;
    cache->most_places = CLAMP(most_bytes / sizeof(card_batch), MAX_RUN_POINTS / BATCH_POINTS, NOWHERE);
    cache->pages = g_array_new(FALSE, FALSE, sizeof(GLuint));
    cache->free_places = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    cache->blocks = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    return cache;
}

// The pages go with their OpenGL context.
void batch_cache_destroy(batch_cache *cache) {
    if (!cache)
        return;
    g_hash_table_unref(cache->blocks);
    g_array_unref(cache->free_places);
    g_array_unref(cache->pages);
    g_free(cache);
}

size_t batch_cache_page_count(const batch_cache *cache) {
    return cache->pages->len;
}

GLuint batch_cache_page(const batch_cache *cache, size_t page) {
    return g_array_index(cache->pages, GLuint, page);
}

// Backwards, so that the places are handed out again in order and upload in long runs.
static void free_places_of(batch_cache *cache, cached_block *cached) {
    for (uint32_t batch = cached->batch_count; batch-- > 0;) {
        if (cached->places[batch] != NOWHERE)
            g_array_append_val(cache->free_places, cached->places[batch]);
        cached->places[batch] = NOWHERE;
    }
}

static void evict_unused_for(batch_cache *cache, uint64_t rounds) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, cache->blocks);
    for (void *key; g_hash_table_iter_next(&each, &key, NULL);) {
        if (((cached_block *)key)->last_round + rounds > cache->round)
            continue;
        free_places_of(cache, key);
        g_hash_table_iter_remove(&each);
    }
}

static void add_page(batch_cache *cache) {
    size_t first = (size_t)cache->pages->len * PAGE_BATCHES;
    if (first >= cache->most_places)
        return;
    size_t count = MIN(PAGE_BATCHES, cache->most_places - first);
    GLuint page = 0;
    glGenBuffers(1, &page);
    glBindBuffer(GL_COPY_WRITE_BUFFER, page);
    glBufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)(count * sizeof(card_batch)), NULL, GL_STATIC_DRAW);
    if (glGetError() != GL_NO_ERROR) { // the card is fuller than it said
        glDeleteBuffers(1, &page);
        cache->most_places = first;
        return;
    }
    g_array_append_val(cache->pages, page);
    for (uint32_t place = (uint32_t)(first + count); place-- > first;)
        g_array_append_val(cache->free_places, place);
}

static uint32_t take_place(batch_cache *cache) {
    GArray *places = cache->free_places;
    if (places->len == 0)
        evict_unused_for(cache, RECENT_ROUNDS);
    if (places->len == 0)
        add_page(cache);
    if (places->len == 0)
        evict_unused_for(cache, 1);
    if (places->len == 0)
        return NOWHERE;
    uint32_t place = g_array_index(places, uint32_t, places->len - 1);
    g_array_set_size(places, places->len - 1);
    return place;
}

static cached_block *find_block(batch_cache *cache, const plan *drawn, const planned_block *planned) {
    cached_block *cached = g_hash_table_lookup(cache->blocks, &planned->points->identity);
    if (!cached) {
        uint32_t batches = batch_count(planned->points->count);
        cached = g_malloc(sizeof *cached + batches * sizeof *cached->places);
        *cached = (cached_block){.identity = planned->points->identity, .batch_count = batches};
        memset(cached->places, 0xFF, batches * sizeof *cached->places);
        g_hash_table_add(cache->blocks, cached);
    }
    if (cached->color_stamp != drawn->color_stamp || cached->filter_stamp != drawn->shown.stamp)
        free_places_of(cache, cached);
    cached->color_stamp = drawn->color_stamp;
    cached->filter_stamp = drawn->shown.stamp;
    cached->last_round = cache->round;
    return cached;
}

static void stage_batch(void *job, size_t index, int worker) {
    (void)worker;
    batch_cache *cache = job;
    const planned_block *planned = cache->uploads[index].planned;
    const block *points = planned->points;
    card_batch *staged = &cache->staging[index];
    size_t first = cache->uploads[index].first, count = MIN(BATCH_POINTS, points->count - first);
    for (int axis = 0; axis < 3; axis++)
        memcpy(staged->axes[axis], block_axis(points, axis) + first, count * sizeof(int32_t));
    for (size_t i = 0; i < count; i++) {
        bool shown = !planned->filtered || points->shown[(first + i) / 8] >> i % 8 & 1;
        staged->colors[i] = shown ? paint_point(&planned->paint, points, first + i) : 0;
    }
}

static void flush_uploads(batch_cache *cache) {
    pool_run(cache->workers, cache->upload_count, stage_batch, cache);
    for (size_t first = 0, end; first < cache->upload_count; first = end) {
        uint32_t place = cache->uploads[first].place;
        for (end = first + 1; end < cache->upload_count; end++)
            if (cache->uploads[end].place != place + (end - first) ||
                cache->uploads[end].place % PAGE_BATCHES == 0)
                break;
        gl_copy(batch_cache_page(cache, place / PAGE_BATCHES), place % PAGE_BATCHES * sizeof(card_batch),
                cache->staging_buffer, first * sizeof(card_batch), (end - first) * sizeof(card_batch));
    }
    if (cache->upload_count > 0)
        glFinish(); // before the staging buffer is filled again
    cache->upload_count = 0;
}

size_t batch_cache_load(batch_cache *cache, const plan *drawn, size_t first, uint32_t *places,
                        stp_error *error) {
    if (!cache->staging &&
        !(cache->staging = gl_host_buffer(&cache->staging_buffer, STAGED_BATCHES * sizeof(card_batch)))) {
        error_set(error, STP_ERROR_GPU, "the GPU's memory is full");
        return first;
    }
    cache->round++;
    cached_block *cached = NULL;
    size_t end = first;
    for (; end < drawn->batch_count; end++) {
        const planned_batch *batch = &drawn->batches[end];
        const planned_block *planned = plan_block(drawn, batch->block);
        if (!cached || batch->block != batch[-1].block)
            cached = find_block(cache, drawn, planned);
        uint32_t *place = &cached->places[batch->first / BATCH_POINTS];
        if (*place == NOWHERE) {
            *place = take_place(cache);
            if (*place == NOWHERE)
                break;
            cache->uploads[cache->upload_count++] = (upload){planned, batch->first, *place};
            if (cache->upload_count == STAGED_BATCHES)
                flush_uploads(cache);
        }
        places[end] = *place;
    }
    flush_uploads(cache);
    if (end == first)
        error_set(error, STP_ERROR_GPU, "the GPU's memory is full");
    return end;
}
