// A field's voxels on the card, in their own bit depth.
#pragma once

#include "render/gl/context.h"
#include "render/voxel_field.h"

// As volume.comp reads it. A field with a side past the card's limit is cut into pieces, which share their
// faces and lie in slots of one texture.
typedef struct {
    int32_t dims[3], brick_shift;
    int32_t bricks[3], first_distance; // this and the next last member are places in the buffer of bricks
    int32_t coarse_bricks[3], first_highest;
    int32_t piece_size[3], colored;
    int32_t pieces[3], labels;
    int32_t slots[3];
    float gain; // from a texel's alpha to a share, with the bias
    float per_texel[3], bias;
} card_field;

// 0 on failure.
GLuint field_texture(const voxel_field *voxels, card_field *out, stp_error *error);

static inline int piece_count(const card_field *layout) {
    return layout->pieces[0] * layout->pieces[1] * layout->pieces[2];
}
