#include "render/gl/gl_volumes.h"

#include "render/gl/field_texture.h"
#include "shaders.h"

#include <string.h>

enum { TASK_WHOLE, TASK_CORNERS, TASK_BLEND, TASK_TO_LAYER, TASK_TO_END };
enum { PLAN, BRICKS, TRAILS, BUFFER_COUNT, FIRST_BINDING = 4, TRAIL_BYTES = 16 };

typedef struct {
    uint64_t field, tables; // identities
    GLuint texture;
    card_field layout;
} loaded_volume;

// As volume.comp reads it.
typedef struct {
    _Alignas(16) volume_rule rule;
    card_field layout;
    char tables[offsetof(transfer, identity)];
} card_volume;

struct gl_volumes {
    GLuint programs[MOST_VOLUMES][2], program; // by the number of volumes, and whether any is in pieces
    GLuint buffers[BUFFER_COUNT];
    loaded_volume loaded[MOST_VOLUMES];
    size_t trail_count;
};

gl_volumes *gl_volumes_create(void) {
    gl_volumes *self = g_new0(gl_volumes, 1);
    glGenBuffers(BUFFER_COUNT, self->buffers);
    return self;
}

static bool choose_program(gl_volumes *self, size_t count, stp_error *error) {
    bool folded = false;
    for (size_t i = 0; i < count; i++)
        folded |= piece_count(&self->loaded[i].layout) > 1;
    GLuint *program = &self->programs[count - 1][folded];
    if (!*program) {
        const struct {
            const char *name;
            int value;
        } NUMBERS[] = {
#define SHARED(name) {#name, name}
            {"VOLUMES", (int)count},      {"MODE_SURFACE", STP_VOLUME_SURFACE},
            {"MODE_MIP", STP_VOLUME_MIP}, {"MODE_XRAY", STP_VOLUME_XRAY},
            SHARED(MOST_PLANES),          SHARED(TRANSFER_BINS),
            SHARED(TRANSFER_COLORS),      SHARED(COARSE_SHIFT),
            SHARED(TASK_CORNERS),         SHARED(TASK_BLEND),
            SHARED(TASK_TO_LAYER),        SHARED(TASK_TO_END)};
        g_autoptr(GString) definitions = g_string_new(folded ? "#define FOLDED\n" : "");
        for (size_t i = 0; i < G_N_ELEMENTS(NUMBERS); i++)
            g_string_append_printf(definitions, "#define %s %d\n", NUMBERS[i].name, NUMBERS[i].value);
        *program = gl_compile(definitions->str, volume_comp, error);
    }
    self->program = *program;
    return *program != 0;
}

static void send_bricks(gl_volumes *self, const volume_plan *volumes) {
    size_t words = 0;
    for (size_t i = 0; i < volumes->count; i++) {
        card_field *layout = &self->loaded[i].layout;
        layout->first_distance = (int32_t)words;
        words += field_brick_count(volumes->volumes[i].voxels) / sizeof(uint32_t) + 1;
        layout->first_highest = (int32_t)words;
        words += field_coarse_count(volumes->volumes[i].voxels);
    }
    gl_fill(self->buffers[BRICKS], words * sizeof(uint32_t), NULL, GL_DYNAMIC_DRAW);
    for (size_t i = 0; i < volumes->count; i++) {
        const planned_volume *planned = &volumes->volumes[i];
        const card_field *layout = &self->loaded[i].layout;
        glBufferSubData(GL_COPY_WRITE_BUFFER, layout->first_distance * (GLintptr)sizeof(uint32_t),
                        (GLsizeiptr)field_brick_count(planned->voxels), planned->tables->distances);
        glBufferSubData(GL_COPY_WRITE_BUFFER, layout->first_highest * (GLintptr)sizeof(float),
                        (GLsizeiptr)(field_coarse_count(planned->voxels) * sizeof(float)),
                        planned->voxels->coarse_highest);
        self->loaded[i].tables = planned->tables->identity;
    }
}

static void send_plan(gl_volumes *self, const volume_plan *volumes) {
    g_autofree struct {
        ray_frame slice_rays;
        card_volume volumes[MOST_VOLUMES];
    } *contents = g_malloc(sizeof *contents);
    contents->slice_rays = volumes->slice_rays;
    for (size_t i = 0; i < volumes->count; i++) {
        contents->volumes[i].rule = volumes->volumes[i].rule;
        contents->volumes[i].layout = self->loaded[i].layout;
        memcpy(contents->volumes[i].tables, volumes->volumes[i].tables, sizeof contents->volumes[i].tables);
    }
    gl_fill(self->buffers[PLAN], sizeof(ray_frame) + volumes->count * sizeof(card_volume), contents,
            GL_STREAM_DRAW);
}

bool gl_volumes_load(gl_volumes *self, const plan *drawn, stp_error *error) {
    const volume_plan *volumes = &drawn->volumes;
    bool new_bricks = false;
    for (size_t i = 0; i < MOST_VOLUMES; i++) {
        loaded_volume *loaded = &self->loaded[i];
        const planned_volume *planned = i < volumes->count ? &volumes->volumes[i] : NULL;
        if (loaded->texture && (!planned || loaded->field != planned->voxels->identity)) {
            glDeleteTextures(1, &loaded->texture);
            *loaded = (loaded_volume){0};
        }
        if (!planned)
            continue;
        if (!loaded->texture && !(loaded->texture = field_texture(planned->voxels, &loaded->layout, error)))
            return false;
        loaded->field = planned->voxels->identity;
        new_bricks |= loaded->tables != planned->tables->identity;
        glActiveTexture(GL_TEXTURE0 + FIRST_BINDING + (GLenum)i);
        glBindTexture(GL_TEXTURE_3D, loaded->texture);
        glActiveTexture(GL_TEXTURE0);
    }
    if (volumes->count == 0)
        return true;
    if (new_bricks)
        send_bricks(self, volumes);
    send_plan(self, volumes);
    size_t trails = ((size_t)drawn->looking.width + 1) * ((size_t)drawn->looking.height + 1);
    if (trails != self->trail_count)
        gl_fill(self->buffers[TRAILS], (self->trail_count = trails) * TRAIL_BYTES, NULL, GL_DYNAMIC_COPY);
    for (GLuint i = 0; i < BUFFER_COUNT; i++)
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, FIRST_BINDING + i, self->buffers[i]);
    return gl_check(error) && choose_program(self, volumes->count, error);
}

static void run(const gl_volumes *self, const plan *drawn, int task, int sample, bool has_fronts) {
    const view *looking = &drawn->looking;
    const int spacing = drawn->volumes.ray_spacing;
    glUseProgram(self->program);
    glUniform2i(0, looking->width, looking->height);
    glUniform1i(1, task);
    glUniform1f(2, looking->orthographic ? 0 : 1 / (float)looking->focal);
    glUniform1f(3, looking->near);
    glUniform1f(4, drawn->volumes.step);
    glUniform1ui(5, drawn->volumes.slices);
    glUniform1i(6, spacing);
    glUniform1i(7, has_fronts);
    glUniform1i(8, sample);
    if (task == TASK_CORNERS)
        gl_dispatch_pixels(looking->width / spacing + 2, looking->height / spacing + 2);
    else
        gl_dispatch_pixels(looking->width, looking->height);
}

void gl_volumes_draw(gl_volumes *self, const plan *drawn) {
    bool few = drawn->volumes.ray_spacing > 1;
    if (few)
        run(self, drawn, TASK_CORNERS, 0, false);
    run(self, drawn, few ? TASK_BLEND : TASK_WHOLE, 0, false);
}

void gl_volumes_take(gl_volumes *self, const plan *drawn, int sample, bool has_fronts, bool to_end) {
    run(self, drawn, to_end ? TASK_TO_END : TASK_TO_LAYER, sample, has_fronts);
}
