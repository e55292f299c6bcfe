// What assimp does not tell of a glTF file: where a bad index is, and the nodes' transforms as doubles.
#pragma once

#include "formats/mesh/reading.h"

#include <jansson.h>

// These set the error and are false if they find a bad one. Only a GLB has chunks.
bool gltf_check_chunks(const mesh_reading *state);
bool gltf_check_indices(mesh_reading *state);

// NULL if it is not JSON.
json_t *gltf_document(const mesh_reading *state);

// The nodes form the same tree as assimp's. These are NULL where there is no such node.
const json_t *gltf_root(const json_t *document);
const json_t *gltf_child(const json_t *document, const json_t *node, size_t index);

affine gltf_transform(const json_t *node);
