// The assimp library, which is loaded when a file first needs it.
#pragma once

#include "base/shared_library.h"
#include "formats/mesh/reading.h"

#include <assimp/cimport.h>
#include <assimp/scene.h>

#define ASSIMP_FUNCTIONS(X)                                                                                  \
    X(aiImportFileEx)                                                                                        \
    X(aiReleaseImport)                                                                                       \
    X(aiGetErrorString)                                                                                      \
    X(aiAttachLogStream)                                                                                     \
    X(aiDetachLogStream)                                                                                     \
    X(aiGetMaterialColor)                                                                                    \
    X(aiGetMaterialFloatArray)                                                                               \
    X(aiGetMaterialString)                                                                                   \
    X(aiGetMaterialTexture)

typedef struct {
    ASSIMP_FUNCTIONS(SHARED_FUNCTION_MEMBER)
} assimp_functions;

// Filled once assimp_import has succeeded.
extern assimp_functions assimp;

// Sets the error and is NULL on failure. Free it with aiReleaseImport.
const struct aiScene *assimp_import(mesh_reading *state, const char *extension);

// A 3MF as assimp can be trusted with it. Sets the error and is NULL on failure.
GBytes *repack_zip(const mesh_reading *state);
