#include "render/gl/mesh_cache.h"

#include <string.h>

enum { PAGE_PATCHES = 2048, TASK_PATCHES = 64 };

typedef struct {
    uint64_t identity;
    // What the corners depend on.
    shading lit;
    uint32_t color;
    bool retextured;

    GArray *runs, *buffers;
    bool used;
} cached_surface;

typedef struct {
    GLuint name;
    bool used;
} cached_texture;

struct mesh_cache {
    pool *workers;
    GHashTable *surfaces; // by identity
    GHashTable *textures; // by the texture, to which it holds a reference
};

static void free_surface(void *argument) {
    cached_surface *entry = argument;
    g_array_unref(entry->runs);
    g_array_unref(entry->buffers);
    g_free(entry);
}

mesh_cache *mesh_cache_create(pool *workers) {
    mesh_cache *cache = g_new(mesh_cache, 1);
    *cache = (mesh_cache){workers, g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_surface),
                          g_hash_table_new_full(NULL, NULL, (GDestroyNotify)texture_release, g_free)};
    return cache;
}

void mesh_cache_destroy(mesh_cache *cache) {
    g_hash_table_unref(cache->surfaces);
    g_hash_table_unref(cache->textures);
    g_free(cache);
}

typedef struct {
    const planned_surface *planned;
    size_t first_patch, patch_count, stride;
    size_t starts[PAGE_PATCHES + 1]; // of each patch's corners
    uint8_t *corners;
} page;

static void fill_patch(const page *job, size_t index, uint8_t *out) {
    const surface *shape = job->planned->shape;
    const patch *source = &shape->patches[index];
    uint32_t common = group_color(job->planned, surface_group(shape, source->group));
    for (size_t place = index * PATCH_TRIANGLES, end = place + source->triangle_count; place < end; place++) {
        for (int i = 0; i < 3; i++, out += job->stride) {
            card_corner corner = {.color = corner_color(job->planned, common, place, i),
                                  .normal = corner_normal(job->planned, place, i),
                                  .hidden_edges = hidden_edges(shape, place)};
            for (size_t axis = 0; axis < 3; axis++)
                corner.position[axis] =
                    source->coordinates[axis * source->vertex_count + shape->corners[place][i]];
            corner_uv(shape, place, i, corner.uv);
            memcpy(out, &corner, job->stride);
        }
    }
}

static void fill_patches(void *argument, size_t task, int worker) {
    (void)worker;
    const page *job = argument;
    for (size_t i = task * TASK_PATCHES; i < MIN((task + 1) * TASK_PATCHES, job->patch_count); i++)
        fill_patch(job, job->first_patch + i, job->corners + job->starts[i] * job->stride);
}

static bool upload_page(const mesh_cache *cache, cached_surface *entry, page *job, stp_error *error) {
    const patch *patches = job->planned->shape->patches + job->first_patch;
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    g_array_append_val(entry->buffers, buffer);
    for (size_t i = 0; i < job->patch_count; i++) {
        if (i == 0 || patches[i].group != patches[i - 1].group)
            g_array_append_vals(
                entry->runs,
                &(corner_run){buffer, (GLsizei)job->stride, (GLsizei)job->starts[i], 0, patches[i].group}, 1);
        g_array_index(entry->runs, corner_run, entry->runs->len - 1).count += 3 * patches[i].triangle_count;
        job->starts[i + 1] = job->starts[i] + 3 * (size_t)patches[i].triangle_count;
    }
    size_t bytes = job->starts[job->patch_count] * job->stride;
    g_autofree uint8_t *corners = job->corners = g_try_malloc(bytes);
    if (!corners)
        return FAIL_MEMORY(error, job->planned->shape->mesh->name);
    pool_run(cache->workers, (job->patch_count + TASK_PATCHES - 1) / TASK_PATCHES, fill_patches, job);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)bytes, corners, GL_STATIC_DRAW);
    return gl_check(error);
}

static void delete_buffers(cached_surface *entry) {
    glDeleteBuffers((GLsizei)entry->buffers->len, (const GLuint *)(void *)entry->buffers->data);
    g_array_set_size(entry->buffers, 0);
    g_array_set_size(entry->runs, 0);
}

const GArray *mesh_cache_runs(mesh_cache *cache, const planned_surface *planned, stp_error *error) {
    const surface *shape = planned->shape;
    cached_surface *entry = g_hash_table_lookup(cache->surfaces, &shape->identity);
    if (!entry) {
        entry = g_new(cached_surface, 1);
        *entry = (cached_surface){.identity = shape->identity,
                                  .runs = g_array_new(FALSE, FALSE, sizeof(corner_run)),
                                  .buffers = g_array_new(FALSE, FALSE, sizeof(GLuint))};
        g_hash_table_insert(cache->surfaces, &entry->identity, entry);
    }
    entry->used = true;
    if (entry->runs->len > 0 && entry->lit == planned->lit && entry->color == planned->color &&
        entry->retextured == (planned->image != NULL))
        return entry->runs;
    delete_buffers(entry);
    entry->lit = planned->lit;
    entry->color = planned->color;
    entry->retextured = planned->image != NULL;
    for (size_t first = 0; first < shape->patch_count; first += PAGE_PATCHES) {
        page job = {planned,
                    first,
                    MIN(PAGE_PATCHES, shape->patch_count - first),
                    shape->mesh->uvs.values ? sizeof(card_corner) : offsetof(card_corner, uv),
                    {0},
                    NULL};
        if (!upload_page(cache, entry, &job, error)) {
            delete_buffers(entry);
            return NULL;
        }
    }
    return entry->runs;
}

// Levels that are too large for the card are left out.
GLuint mesh_cache_texture(mesh_cache *cache, texture *image) {
    cached_texture *entry = g_hash_table_lookup(cache->textures, image);
    if (!entry) {
        entry = g_new(cached_texture, 1);
        g_hash_table_insert(cache->textures, texture_keep(image), entry);
        GLint largest = 0;
        glGetIntegerv(GL_MAX_TEXTURE_SIZE, &largest);
        const texture_level *first = image->levels, *end = image->levels + image->level_count;
        while (MAX(first->width, first->height) > largest)
            first++;
        glGenTextures(1, &entry->name);
        glBindTexture(GL_TEXTURE_2D, entry->name);
        glTexStorage2D(GL_TEXTURE_2D, (GLsizei)(end - first), GL_RGBA8, first->width, first->height);
        for (const texture_level *level = first; level < end; level++)
            glTexSubImage2D(GL_TEXTURE_2D, (GLint)(level - first), 0, 0, level->width, level->height, GL_BGRA,
                            GL_UNSIGNED_BYTE, level->pixels);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    }
    entry->used = true;
    return entry->name;
}

static gboolean drop_surface(void *key, void *value, void *user) {
    (void)key, (void)user;
    cached_surface *entry = value;
    bool drops = !entry->used;
    if (drops)
        delete_buffers(entry);
    entry->used = false;
    return drops;
}

static gboolean drop_texture(void *key, void *value, void *user) {
    (void)key, (void)user;
    cached_texture *entry = value;
    bool drops = !entry->used;
    if (drops)
        glDeleteTextures(1, &entry->name);
    entry->used = false;
    return drops;
}

void mesh_cache_sweep(mesh_cache *cache) {
    g_hash_table_foreach_remove(cache->surfaces, drop_surface, NULL);
    g_hash_table_foreach_remove(cache->textures, drop_texture, NULL);
}
