#include "render/trace/scatter.h"

static const float LEAST_WIDE_ROUGHNESS = 0.05F;

static vec mirrored(vec direction, vec normal) {
    return direction - normal * (2 * dot(direction, normal));
}

// The spread of GGX facets.
static float spread_of(const spot *at) {
    return at->roughness * at->roughness;
}

// One of the facets that the ray sees, as often as it sees it. Stretched back, they are a hemisphere's.
static vec choose_facet(const spot *at, vec arrival, roll chance) {
    const float spread = spread_of(at);
    if (spread == 0)
        return at->shading;
    const basis axes = basis_around(at->shading);
    const vec stretch = {spread, spread, 1}, back = unit(into_basis(&axes, -arrival) * stretch);
    return unit(from_basis(&axes, (in_cone((cone){{0, 0, 1}, 1 + back[2]}, chance) + back) * stretch));
}

// Of the directions into which those facets mirror the ray.
static float mirror_density(const spot *at, vec arrival, vec direction) {
    const vec facet = unit(direction - arrival), tilt = cross(facet, at->shading);
    const float square = spread_of(at) * spread_of(at), upright = dot(facet, at->shading),
                facing = -dot(arrival, at->shading), stretched = dot(tilt, tilt) + square * upright * upright;
    return upright > 0 ? square / (2 * PI * stretched * stretched *
                                   (facing + sqrtf(square + (1 - square) * facing * facing)))
                       : 0;
}

static float lobe_density(const spot *at, vec arrival, vec direction) {
    return at->what->look.kind == MATERIAL_METAL ? mirror_density(at, arrival, direction)
                                                 : MAX(dot(direction, at->shading), 0) * (1 / PI);
}

static vec weight_towards(const spot *at, vec arrival, vec direction) {
    if (at->what->look.kind != MATERIAL_METAL)
        return at->color;
    const float grazing = 1 - sqrtf(CLAMP((1 - dot(arrival, direction)) / 2, 0, 1)),
                square = grazing * grazing;
    return mix(at->color, gray(1), square * square * grazing);
}

bool scatters_widely(const spot *at) {
    const material *look = &at->what->look;
    return at->mist || look->kind == MATERIAL_MATTE ||
           (look->kind == MATERIAL_METAL && at->roughness >= LEAST_WIDE_ROUGHNESS);
}

// What would go under the true surface is mirrored back over it, so each direction can come about in two
// ways.
bounce scatter_towards(const spot *at, vec arrival, vec direction) {
    if (at->mist)
        return (bounce){direction, at->color, 1 / (4 * PI)};
    return (bounce){direction, weight_towards(at, arrival, direction),
                    dot(direction, at->normal) > 0
                        ? lobe_density(at, arrival, direction) +
                              lobe_density(at, arrival, mirrored(direction, at->normal))
                        : 0};
}

// `ratio` is of the index that the ray leaves to the one that it enters. `deeper` gets the cosine beyond.
static float reflectance(float cosine, float ratio, float *deeper) {
    const float square = 1 - ratio * ratio * (1 - cosine * cosine);
    if (square <= 0)
        return 1;
    *deeper = sqrtf(square);
    const float across = (ratio * cosine - *deeper) / (ratio * cosine + *deeper),
                along = (cosine - ratio * *deeper) / (cosine + ratio * *deeper);
    return (across * across + along * along) / 2;
}

// Going in and coming out together give its colour.
static vec glass_tint(const spot *at) {
    return (vec){sqrtf(at->color[0]), sqrtf(at->color[1]), sqrtf(at->color[2])};
}

vec glass_transmission(const spot *at, vec direction) {
    float deeper;
    const float index = at->what->look.refraction;
    return glass_tint(at) *
           (1 - reflectance(fabsf(dot(direction, at->shading)), MIN(index, 1 / index), &deeper));
}

static vec onto_side(vec direction, vec normal) {
    return dot(direction, normal) < 0 ? mirrored(direction, normal) : direction;
}

static bounce through_glass(const spot *at, vec arrival, vec facet, bool inside, float chance) {
    const float ratio = inside ? at->what->look.refraction : 1 / at->what->look.refraction,
                cosine = -dot(arrival, facet);
    float deeper = 0;
    if (chance < reflectance(cosine, ratio, &deeper))
        return (bounce){onto_side(unit(mirrored(arrival, facet)), at->normal), gray(1), 0};
    return (bounce){onto_side(unit(arrival * ratio + facet * (ratio * cosine - deeper)), -at->normal),
                    glass_tint(at), 0};
}

bounce scatter(const spot *at, vec arrival, bool inside, dice *chances) {
    const roll chance = roll_pair(chances);
    if (at->mist)
        return scatter_towards(at, arrival, in_cone((cone){{0, 0, 1}, 2}, chance));
    if (at->what->look.kind == MATERIAL_GLASS)
        return through_glass(at, arrival, choose_facet(at, arrival, chance), inside, roll_pair(chances).u);
    vec direction;
    if (at->what->look.kind == MATERIAL_METAL) {
        direction = mirrored(arrival, choose_facet(at, arrival, chance));
    } else {
        const basis axes = basis_around(at->shading);
        direction =
            from_basis(&axes, on_circle(chance.v) * sqrtf(chance.u)) + at->shading * sqrtf(1 - chance.u);
    }
    direction = onto_side(polish(direction), at->normal);
    return scatters_widely(at) ? scatter_towards(at, arrival, direction)
                               : (bounce){direction, weight_towards(at, arrival, direction), 0};
}
