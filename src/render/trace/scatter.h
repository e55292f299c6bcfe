// What materials do to light. None loses any but by its colour, so all vanish in a white furnace.
#pragma once

#include "render/trace/directions.h"
#include "render/trace/object.h"

typedef struct {
    vec direction;
    vec weight;    // what the light from there is multiplied by
    float density; // of the directions; 0 where the lights cannot be asked for this one
} bounce;

// `arrival` is the ray's direction. `inside` is whether that has been within the spot's glass.
bounce scatter(const spot *at, vec arrival, bool inside, dice *chances);

// Whether it spreads light widely enough for the lights to be asked.
bool scatters_widely(const spot *at);

// For such a spot, what `scatter` would give if it chose that direction.
bounce scatter_towards(const spot *at, vec arrival, vec direction);

// What one of its faces lets through.
vec glass_transmission(const spot *at, vec direction);
