// What a layer is made of, for path tracing.
#pragma once

#include "stippel/layer.h"

#include <string.h>

typedef enum { MATERIAL_MATTE, MATERIAL_METAL, MATERIAL_GLASS, MATERIAL_EMITTING } material_kind;

typedef struct {
    material_kind kind;
    float roughness, refraction, glow;
} material;

// What is unlit shows its own colours, and so emits as much as a white sky.
static inline material material_of(const stp_layer_style *style) {
    const bool emits = strcmp(style->material, "emitting") == 0;
    return (material){strcmp(style->material, "metal") == 0           ? MATERIAL_METAL
                      : strcmp(style->material, "glass") == 0         ? MATERIAL_GLASS
                      : emits || strcmp(style->shading, "unlit") == 0 ? MATERIAL_EMITTING
                                                                      : MATERIAL_MATTE,
                      (float)style->roughness, (float)style->refraction, emits ? (float)style->glow : 1};
}
