// Eight colours at a time, and the light on them. Only kernels include this.
#pragma once

#include "render/lanes.h"
#include "render/look.h"

typedef struct {
    f32x8 channels[4]; // blue, green, red and alpha
} color_lanes;

ALWAYS_INLINE color_lanes unpack(u32x8 colors) {
    color_lanes out;
    for (int i = 0; i < 4; i++)
        out.channels[i] = to_f32((i32x8)(colors >> 8 * i & 255));
    return out;
}

// From straight alpha, with channels from 0 to 255.
ALWAYS_INLINE i32x8 pack(color_lanes color, f32x8 brightness, f32x8 alpha) {
    u32x8 packed = (u32x8)to_i32(color.channels[3] * alpha + 0.5F) << 24;
    for (int i = 0; i < 3; i++)
        packed |= (u32x8)to_i32(color.channels[i] * (brightness * alpha) + 0.5F) << 8 * i;
    return (i32x8)packed;
}

// From how squarely each of the two lamps shines on a surface.
ALWAYS_INLINE f32x8 lamp_light(f32x8 key, f32x8 head) {
    return min_f32(LAMP_AMBIENT + key * LAMP_KEY + head * LAMP_HEAD, all_f32(1));
}

ALWAYS_INLINE f32x8 toward_key_lamp(const f32x8 normal[3]) {
    return normal[0] * LAMP_X + normal[1] * LAMP_Y + normal[2] * LAMP_Z;
}

ALWAYS_INLINE f32x8 brightness_of(const f32x8 normal[3]) {
    f32x8 shrink =
        1 / sqrt_f32(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2] + 1e-20F);
    return lamp_light(max_f32(toward_key_lamp(normal) * shrink, all_f32(0)),
                      max_f32(-normal[2] * shrink, all_f32(0)));
}

// `share` is of 256.
ALWAYS_INLINE u32x8 mix_pixels(u32x8 a, u32x8 b, u32x8 share) {
    u16x16 of_b = (u16x16)(share | share << 16), of_a = 256 - of_b;
    u16x16 even = ((u16x16)a & 255) * of_a + ((u16x16)b & 255) * of_b + 128,
           odd = ((u16x16)a >> 8) * of_a + ((u16x16)b >> 8) * of_b + 128;
    return (u32x8)(even >> 8 | (odd & 0xFF00));
}

// Both are premultiplied.
ALWAYS_INLINE void add_behind(color_lanes *front, const color_lanes *back) {
    f32x8 clear = 1 - front->channels[3] * (1.0F / 255);
    for (int i = 0; i < 4; i++)
        front->channels[i] += back->channels[i] * clear;
}
