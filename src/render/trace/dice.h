// The random numbers of one path. They come in pairs, and over a pixel's samples each pair runs through the
// first two dimensions of Sobol's sequence, shuffled and scrambled anew. So any power of two of samples is
// stratified in every pair, and nothing depends on which thread asks.
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t key;    // moves on with each pair
    uint32_t sample; // its number, with the bits reversed
} dice;

static inline dice dice_for(uint32_t seed, int x, int y, uint32_t sample) {
    sample = __builtin_bswap32(sample);
    sample = (sample >> 4 & 0x0F0F0F0F) | (sample & 0x0F0F0F0F) << 4;
    sample = (sample >> 2 & 0x33333333) | (sample & 0x33333333) << 2;
    sample = (sample >> 1 & 0x55555555) | (sample & 0x55555555) << 1;
    return (dice){(uint64_t)seed << 32 | (uint32_t)y << 16 | (uint32_t)x, sample};
}

static inline uint64_t stir(uint64_t bits) {
    bits = (bits ^ bits >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    bits = (bits ^ bits >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    return bits ^ bits >> 32;
}

static inline void roll_bits(dice *self, uint32_t out[2]) {
    const uint64_t scrambles = stir(self->key += UINT64_C(0x9E3779B97F4A7C15)),
                   shuffle = scrambles * UINT64_C(0xA24BAED4963EE407);
    // Each bit depends only on those below it, which keeps the samples of a power of two together.
    uint32_t bits = self->sample;
    bits ^= bits * 0x6C8E9CF6U;
    bits = (bits + (uint32_t)(shuffle >> 32)) * ((uint32_t)(shuffle >> 12) | 1);
    bits ^= bits * 0xB5297A4EU;
    bits ^= bits * 0x1B56C4EAU;
    out[0] = bits ^ (uint32_t)scrambles;
    // The second dimension is Pascal's triangle, modulo 2, times the first.
    bits ^= bits << 1 & 0xAAAAAAAA;
    bits ^= bits << 2 & 0xCCCCCCCC;
    bits ^= bits << 4 & 0xF0F0F0F0;
    bits ^= bits << 8 & 0xFF00FF00;
    out[1] = (bits ^ bits << 16) ^ (uint32_t)(scrambles >> 32);
}

// Each from 0 to below 1.
typedef struct {
    float u, v;
} roll;

static inline roll roll_pair(dice *self) {
    uint32_t bits[2];
    roll_bits(self, bits);
    return (roll){(float)(int32_t)(bits[0] >> 8) * 0x1p-24F, (float)(int32_t)(bits[1] >> 8) * 0x1p-24F};
}

// For ray_chance.
static inline uint32_t roll_luck(dice *self) {
    uint32_t bits[2];
    roll_bits(self, bits);
    return bits[0] | 1;
}
