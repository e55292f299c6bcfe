#include "render/gl/field_texture.h"

#include <string.h>

typedef struct {
    GLenum stored, channels, type;
    double full; // the value that reads as 1
} texel_format;

static texel_format format_of(const voxel_field *voxels) {
    if (voxels->kind == FIELD_COLORS)
        return (texel_format){GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, UINT8_MAX};
    switch (voxels->grid->type) {
    case TYPE_U8:
        return (texel_format){GL_R8, GL_RED, GL_UNSIGNED_BYTE, UINT8_MAX};
    case TYPE_U16:
        return (texel_format){GL_R16, GL_RED, GL_UNSIGNED_SHORT, UINT16_MAX};
    case TYPE_I16:
        return (texel_format){GL_R16_SNORM, GL_RED, GL_SHORT, INT16_MAX};
    default:
        return (texel_format){GL_R32F, GL_RED, GL_FLOAT, 1};
    }
}

static bool cut_into_pieces(card_field *layout) {
    GLint longest = 0;
    glGetIntegerv(GL_MAX_3D_TEXTURE_SIZE, &longest);
    for (int axis = 0; axis < 3; axis++) {
        int cells = layout->dims[axis] - 1;
        layout->pieces[axis] = MAX((cells + longest - 2) / (longest - 1), 1);
        layout->piece_size[axis] = (cells + layout->pieces[axis] - 1) / layout->pieces[axis] + 1;
    }
    int left = piece_count(layout);
    for (int axis = 0; axis < 3; axis++) {
        layout->slots[axis] = MIN(left, longest / layout->piece_size[axis]);
        layout->per_texel[axis] = 1 / (float)(layout->slots[axis] * layout->piece_size[axis]);
        left = (left + layout->slots[axis] - 1) / layout->slots[axis];
    }
    return left == 1;
}

// Slice by slice, since floats have to be clamped on the way.
static void send_piece(const voxel_field *voxels, const card_field *layout, int number) {
    const voxel_grid *grid = voxels->grid;
    const texel_format format = format_of(voxels);
    const float lowest = field_limit(voxels, false), highest = field_limit(voxels, true);
    int first[3], size[3], place[3];
    for (int axis = 0, piece = number, slot = number; axis < 3;
         piece /= layout->pieces[axis], slot /= layout->slots[axis], axis++) {
        first[axis] = piece % layout->pieces[axis] * (layout->piece_size[axis] - 1);
        size[axis] = MIN(layout->piece_size[axis], grid->dims[axis] - first[axis]);
        place[axis] = slot % layout->slots[axis] * layout->piece_size[axis];
    }
    const size_t bytes = (size_t)(size[1] - 1) * grid->row_bytes + (size_t)size[0] * grid->voxel_bytes;
    g_autofree float *cleaned = voxels->kind == FIELD_FLOATS ? g_malloc(bytes) : NULL;
    for (int z = 0; z < size[2]; z++) {
        const void *slice = voxels->origin + (size_t)(first[2] + z + 1) * grid->slice_bytes +
                            (size_t)(first[1] + 1) * grid->row_bytes +
                            (size_t)(first[0] + 1) * grid->voxel_bytes;
        for (size_t i = 0; cleaned && i < bytes / sizeof *cleaned; i++)
            cleaned[i] =
                ((const float *)slice)[i] > lowest ? MIN(((const float *)slice)[i], highest) : lowest;
        glTexSubImage3D(GL_TEXTURE_3D, 0, place[0], place[1], place[2] + z, size[0], size[1], 1,
                        format.channels, format.type, cleaned ? cleaned : slice);
    }
}

GLuint field_texture(const voxel_field *voxels, card_field *out, stp_error *error) {
    const texel_format format = format_of(voxels);
    *out = (card_field){.brick_shift = voxels->brick_shift,
                        .colored = voxels->kind == FIELD_COLORS,
                        .labels = voxels->labels,
                        .gain = (float)(voxels->gain * format.full),
                        .bias = (float)voxels->bias};
    memcpy(out->dims, voxels->grid->dims, sizeof out->dims);
    memcpy(out->bricks, voxels->bricks, sizeof out->bricks);
    memcpy(out->coarse_bricks, voxels->coarse_bricks, sizeof out->coarse_bricks);
    if (!cut_into_pieces(out))
        return FAIL(error, STP_ERROR_GPU, "%s: it is too large for this GPU; the CPU can draw it",
                    voxels->volume->name);
    GLuint name = 0;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_3D, name);
    glTexStorage3D(GL_TEXTURE_3D, 1, format.stored, out->slots[0] * out->piece_size[0],
                   out->slots[1] * out->piece_size[1], out->slots[2] * out->piece_size[2]);
    if (!gl_check(error)) {
        glDeleteTextures(1, &name);
        return 0;
    }
    glTexParameteri(GL_TEXTURE_3D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_3D, GL_TEXTURE_SWIZZLE_A, out->colored ? GL_ALPHA : GL_RED);
    for (int axis = 0; axis < 3; axis++)
        glTexParameteri(GL_TEXTURE_3D,
                        (GLenum[]){GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R}[axis],
                        GL_CLAMP_TO_EDGE);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, (GLint)(voxels->grid->row_bytes / voxels->grid->voxel_bytes));
    for (int number = 0; number < piece_count(out); number++)
        send_piece(voxels, out, number);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    return name;
}
