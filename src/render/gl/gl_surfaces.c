#include "render/gl/gl_surfaces.h"

#include "render/gl/mesh_cache.h"
#include "shaders.h"

// The see-through layers take turns with two depth textures, since each reads the one before it.
enum { OPAQUE_COLORS, LAYER_COLORS, OPAQUE_DEPTHS, LAYER_DEPTHS, TARGET_COUNT = LAYER_DEPTHS + 2 };

struct gl_surfaces {
    mesh_cache *cache;
    GLuint draw_program, compose_program, framebuffer, corner_layout, query, fronts, targets[TARGET_COUNT];
    int width, height; // that the targets are made for
};

gl_surfaces *gl_surfaces_create(pool *workers, stp_error *error) {
    GLuint draw_program = gl_link("#define SUBPIXELS 256.0\n", surface_vert, surface_frag, error),
           compose_program = draw_program ? gl_compile("", compose_comp, error) : 0;
    if (!compose_program)
        return NULL;
    gl_surfaces *self = g_new(gl_surfaces, 1);
    *self = (gl_surfaces){mesh_cache_create(workers), draw_program, compose_program, .width = 0};
    glGenFramebuffers(1, &self->framebuffer);
    glGenQueries(1, &self->query);
    glGenBuffers(1, &self->fronts);
    glGenVertexArrays(1, &self->corner_layout);
    glBindVertexArray(self->corner_layout);
    glVertexAttribIFormat(0, 3, GL_INT, offsetof(card_corner, position));
    glVertexAttribIFormat(1, 3, GL_UNSIGNED_INT, offsetof(card_corner, color));
    glVertexAttribFormat(2, 2, GL_FLOAT, GL_FALSE, offsetof(card_corner, uv));
    for (GLuint attribute = 0; attribute < 3; attribute++) {
        glVertexAttribBinding(attribute, 0);
        glEnableVertexAttribArray(attribute);
    }
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_CLIP_DISTANCE0);
    glDisable(GL_DITHER);
    return self;
}

void gl_surfaces_destroy(gl_surfaces *self) {
    if (self)
        mesh_cache_destroy(self->cache);
    g_free(self);
}

static bool size_targets(gl_surfaces *self, const view *looking, stp_error *error) {
    if (self->width == looking->width && self->height == looking->height)
        return true;
    glDeleteTextures(TARGET_COUNT, self->targets);
    glGenTextures(TARGET_COUNT, self->targets);
    for (int i = 0; i < TARGET_COUNT; i++) {
        glBindTexture(GL_TEXTURE_2D, self->targets[i]);
        glTexStorage2D(GL_TEXTURE_2D, 1, i < OPAQUE_DEPTHS ? GL_RGBA8 : GL_DEPTH_COMPONENT32F, looking->width,
                       looking->height);
    }
    gl_fill(self->fronts, sizeof(uint32_t) * (size_t)looking->width * (size_t)looking->height, NULL,
            GL_DYNAMIC_COPY);
    glViewport(0, 0, looking->width, looking->height);
    bool made = gl_check(error);
    self->width = made ? looking->width : 0;
    self->height = looking->height;
    return made;
}

static void bind_texture(GLuint unit, GLuint name) {
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_2D, name);
    glActiveTexture(GL_TEXTURE0);
}

static void draw_surface(gl_surfaces *self, const planned_surface *planned, const GArray *runs,
                         bool see_through) {
    glUniform4fv(4, 3, &planned->onto.rows[0][0]);
    glUniform3iv(7, 1, planned->onto.base);
    glUniform1i(8, planned->shape->on_screen);
    glUniformMatrix3fv(9, 1, GL_TRUE, &planned->turn[0][0]);
    glUniform1i(12, planned->lit != SHADING_UNLIT);
    glUniform1i(13, planned->edges);
    glUniform1i(14, planned->wireframe);
    glUniform1f(15, planned->edge_reach);
    glUniform1f(16, planned->opacity);
    (planned->shape->mesh->uvs.values ? glEnableVertexAttribArray : glDisableVertexAttribArray)(2);
    for (size_t i = 0; i < runs->len; i++) {
        const corner_run *run = &g_array_index(runs, corner_run, i);
        const patch_group *group = surface_group(planned->shape, run->group);
        if (group_is_see_through(planned, group) != see_through)
            continue;
        texture *image = group_image(planned, group);
        glUniform1i(11, image != NULL);
        bind_texture(0, image ? mesh_cache_texture(self->cache, image) : 0);
        glBindVertexBuffer(0, run->buffer, 0, run->stride);
        glDrawArrays(GL_TRIANGLES, run->first, run->count);
    }
}

// Layer 0 is the opaque one. `runs` has an array for each surface.
static void draw_layer(gl_surfaces *self, const plan *drawn, const GPtrArray *runs, int sample, int layer) {
    const view *looking = &drawn->looking;
    bind_texture(0, 0);
    bind_texture(1, layer > 0 ? self->targets[OPAQUE_DEPTHS] : 0);
    bind_texture(2, layer > 1 ? self->targets[LAYER_DEPTHS + (layer - 1) % 2] : 0);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
                         self->targets[layer > 0 ? LAYER_COLORS : OPAQUE_COLORS], 0);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT,
                         self->targets[layer > 0 ? LAYER_DEPTHS + layer % 2 : OPAQUE_DEPTHS], 0);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glUseProgram(self->draw_program);
    glUniform2i(0, looking->width, looking->height);
    glUniform1i(1, looking->orthographic);
    glUniform1f(2, looking->near);
    glUniform2f(3, 0.5F - (float)sample_offset(drawn->samples, sample, 0) / SUBPIXELS,
                0.5F - (float)sample_offset(drawn->samples, sample, 1) / SUBPIXELS);
    glUniform1i(10, layer);
    for (size_t i = 0; i < runs->len; i++)
        draw_surface(self, plan_surface(drawn, i), runs->pdata[i], layer > 0);
}

static void compose(const gl_surfaces *self, const plan *drawn, int sample, bool has_fronts, bool opaque) {
    glUseProgram(self->compose_program);
    glUniform2i(0, self->width, self->height);
    glUniform1i(1, has_fronts);
    glUniform1i(2, opaque);
    glUniform2i(3, sample, drawn->samples);
    bind_texture(0, self->targets[opaque ? OPAQUE_COLORS : LAYER_COLORS]);
    gl_dispatch_pixels(self->width, self->height);
}

// Takes the see-through layers and the volumes between them. False if there was nothing to take.
static bool peel(gl_surfaces *self, gl_volumes *volumes, const plan *drawn, const GPtrArray *runs, int sample,
                 bool see_through) {
    const bool misty = drawn->volumes.count > 0;
    int layers = 0;
    for (; see_through && layers < MOST_SEE_THROUGH_LAYERS; layers++) {
        GLuint found = GL_FALSE;
        glBeginQuery(GL_ANY_SAMPLES_PASSED, self->query);
        draw_layer(self, drawn, runs, sample, layers + 1);
        glEndQuery(GL_ANY_SAMPLES_PASSED);
        glGetQueryObjectuiv(self->query, GL_QUERY_RESULT, &found);
        if (!found)
            break;
        bind_texture(0, self->targets[LAYER_DEPTHS + (layers + 1) % 2]);
        if (misty)
            gl_volumes_take(volumes, drawn, sample, layers > 0, false);
        compose(self, drawn, sample, layers > 0 || misty, false);
    }
    bind_texture(0, self->targets[OPAQUE_DEPTHS]);
    if (misty)
        gl_volumes_take(volumes, drawn, sample, layers > 0, true);
    return layers > 0 || misty;
}

bool gl_surfaces_draw(gl_surfaces *self, gl_volumes *volumes, const plan *drawn, stp_error *error) {
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    bool see_through = false;
    for (size_t i = 0; i < drawn->surfaces->len; i++) {
        const planned_surface *planned = plan_surface(drawn, i);
        g_ptr_array_add(runs, (void *)mesh_cache_runs(self->cache, planned, error));
        if (!runs->pdata[i])
            return false;
        for (size_t group = 0; group < planned->shape->groups->len; group++)
            see_through |= group_is_see_through(planned, surface_group(planned->shape, group));
    }
    if (runs->len > 0 && !size_targets(self, &drawn->looking, error))
        return false;
    glBindFramebuffer(GL_FRAMEBUFFER, self->framebuffer);
    for (int sample = 0; runs->len > 0 && sample < drawn->samples; sample++) {
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 3, self->fronts);
        draw_layer(self, drawn, runs, sample, 0);
        compose(self, drawn, sample, peel(self, volumes, drawn, runs, sample, see_through), true);
    }
    mesh_cache_sweep(self->cache);
    return true;
}
