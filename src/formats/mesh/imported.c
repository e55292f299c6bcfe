// glTF, FBX, COLLADA and 3MF, through assimp, which is loaded when the first is opened. It has only floats,
// so the nodes' transforms are applied here, in doubles.
#include "base/http.h"
#include "base/shared_library.h"
#include "formats/mesh/reading.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/scene.h>
#include <pthread.h>
#include <string.h>

#define ASSIMP_FUNCTIONS(X)                                                                                  \
    X(aiImportFile)                                                                                          \
    X(aiImportFileFromMemory)                                                                                \
    X(aiReleaseImport)                                                                                       \
    X(aiGetErrorString)                                                                                      \
    X(aiAttachLogStream)                                                                                     \
    X(aiDetachLogStream)                                                                                     \
    X(aiGetMaterialColor)                                                                                    \
    X(aiGetMaterialFloatArray)                                                                               \
    X(aiGetMaterialString)                                                                                   \
    X(aiGetMaterialTexture)

static struct { ASSIMP_FUNCTIONS(SHARED_FUNCTION_MEMBER) } assimp;

enum { DEEPEST_NODE = 1000, MOST_NODE_VISITS = 10000000 };

typedef struct {
    mesh_reading *state;
    const struct aiScene *scene;
    bool is_gltf; // its colours are linear, and its materials say whether alpha counts
    bool *opaque; // for each material
    unsigned *uv_sets;
    size_t visits;
    GArray *corners;
} importing;

static void to_shares(const importing *job, const struct aiColor4D *color, bool opaque, double out[4]) {
    memcpy(out, (double[4]){color->r, color->g, color->b, opaque ? 1 : color->a}, 4 * sizeof *out);
    for (int i = 0; job->is_gltf && i < 3; i++)
        out[i] = out[i] <= 0.0031308 ? 12.92 * out[i] : 1.055 * pow(out[i], 1 / 2.4) - 0.055;
}

static GBytes *embedded_picture(const struct aiScene *scene, const char *name) {
    for (unsigned i = 0; i < scene->mNumTextures; i++) {
        const struct aiTexture *embedded = scene->mTextures[i];
        bool named = name[0] == '*' ? g_ascii_strtoull(name + 1, NULL, 10) == i
                                    : strcmp(embedded->mFilename.data, name) == 0;
        if (named && embedded->mHeight == 0) // which means that it is a file, as wide as it is long
            return g_bytes_new(embedded->pcData, embedded->mWidth);
    }
    return NULL;
}

static void import_material(importing *job, unsigned index) {
    const struct aiMaterial *source = job->scene->mMaterials[index];
    struct aiString name = {0}, mode = {0}, picture = {0};
    struct aiColor4D color = {1, 1, 1, 1};
    ai_real opacity = 1;
    assimp.aiGetMaterialString(source, AI_MATKEY_NAME, &name);
    assimp.aiGetMaterialString(source, "$mat.gltf.alphaMode", 0, 0, &mode);
    bool has_color = assimp.aiGetMaterialColor(source, AI_MATKEY_COLOR_DIFFUSE, &color) == aiReturn_SUCCESS;
    if (assimp.aiGetMaterialFloatArray(source, AI_MATKEY_OPACITY, &opacity, NULL) == aiReturn_SUCCESS &&
        !job->is_gltf)
        color.a = opacity > 0 ? opacity : 1;
    job->opaque[index] = job->is_gltf && strcmp(mode.data, "BLEND") != 0 && strcmp(mode.data, "MASK") != 0;
    bool textured =
        assimp.aiGetMaterialTexture(source, aiTextureType_DIFFUSE, 0, &picture, NULL, &job->uv_sets[index],
                                    NULL, NULL, NULL, NULL) == aiReturn_SUCCESS;
    double shares[4];
    to_shares(job, &color, job->opaque[index], shares);
    uint32_t number = add_material(job->state, name.data);
    mesh_material *material = &job->state->mesh->materials[number];
    material->color = color_from_shares(shares);
    bool made_up =
        !name.data[0] ? material->color == UINT32_MAX : strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0;
    material->has_color = has_color && !made_up && (job->is_gltf || !textured);
    if (textured)
        want_texture(job->state, number, picture.data, embedded_picture(job->scene, picture.data),
                     job->opaque[index]);
}

static bool import_vertices(const importing *job, const struct aiMesh *source, const affine *to_file,
                            const struct aiVector3D *uvs) {
    mesh_reading *state = job->state;
    double turn[3][3];
    affine_cofactors(to_file, turn);
    bool going = reserve_vertices(state, state->mesh->vertex_count + source->mNumVertices);
    for (unsigned i = 0; going && i < source->mNumVertices; i++) {
        double position[3] = {source->mVertices[i].x, source->mVertices[i].y, source->mVertices[i].z},
               values[4];
        affine_apply(to_file, position, position);
        if (!position_is_sound(position))
            return reading_fail(state, "mesh \"%s\", vertex %u: " UNSOUND_POSITION, source->mName.data, i);
        going = add_vertex(state, position) && (!uvs || add_uv(state, (double[2]){uvs[i].x, uvs[i].y}));
        for (int axis = 0; source->mNormals && axis < 3; axis++)
            values[axis] = vector_dot(
                turn[axis], (double[3]){source->mNormals[i].x, source->mNormals[i].y, source->mNormals[i].z});
        if (going && source->mNormals) {
            vector_add_scaled(values, (double[3]){0}, values, 1 / vector_length(values));
            going = add_normal(state, values);
        }
        if (going && source->mColors[0]) {
            to_shares(job, &source->mColors[0][i], job->opaque[source->mMaterialIndex], values);
            going = color_vertex(state, values, 1);
        }
    }
    return going;
}

static bool import_mesh(const importing *job, const struct aiMesh *source, const affine *to_file) {
    mesh_reading *state = job->state;
    if (source->mMaterialIndex >= job->scene->mNumMaterials || !source->mVertices || !source->mFaces)
        return true;
    const struct aiVector3D *uvs =
        source->mTextureCoords[job->uv_sets[source->mMaterialIndex] % AI_MAX_NUMBER_OF_TEXTURECOORDS];
    const polygon_corner first = {(uint32_t)state->mesh->vertex_count, (uint32_t)state->mesh->uvs.count,
                                  (uint32_t)state->mesh->normals.count};
    bool going = import_vertices(job, source, to_file, uvs);
    for (unsigned face = 0; going && face < source->mNumFaces; face++) {
        g_array_set_size(job->corners, 0);
        for (unsigned i = 0; i < source->mFaces[face].mNumIndices; i++) {
            uint32_t index = source->mFaces[face].mIndices[i];
            if (index >= source->mNumVertices)
                return reading_fail(
                    state, "mesh \"%s\", face %u: it names vertex %u, but there are %u, counted from 0",
                    source->mName.data, face + 1, index, source->mNumVertices);
            g_array_append_vals(job->corners,
                                &(polygon_corner){first.vertex + index, uvs ? first.uv + index : NO_INDEX,
                                                  source->mNormals ? first.normal + index : NO_INDEX},
                                1);
        }
        going = add_polygon(state, (const polygon_corner *)(void *)job->corners->data, job->corners->len,
                            source->mMaterialIndex);
    }
    return going && progress_report(state->progress, 0.9, state->error);
}

static affine node_transform(const struct aiNode *node) {
    const struct aiMatrix4x4 *m = &node->mTransformation;
    return (affine){
        {{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
}

static bool import_node(importing *job, const struct aiNode *node, const affine *to_file, int depth) {
    if (depth > DEEPEST_NODE || ++job->visits > MOST_NODE_VISITS)
        return reading_fail(job->state, "its nodes are nested more than %d deep, or number more than %d",
                            DEEPEST_NODE, MOST_NODE_VISITS);
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        if (node->mMeshes[i] < job->scene->mNumMeshes &&
            !import_mesh(job, job->scene->mMeshes[node->mMeshes[i]], to_file))
            return false;
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        affine own = node_transform(node->mChildren[i]), both = affine_join(to_file, &own);
        if (!import_node(job, node->mChildren[i], &both, depth + 1))
            return false;
    }
    return true;
}

// assimp has turned COLLADA to Y up at its root. That is undone, and only the unit is kept.
static char settle_collada(affine *root) {
    char up = root->rows[1][2] != 0 ? 'z' : root->rows[1][0] != 0 ? 'x' : 'y';
    double unit = vector_length(root->rows[0]);
    *root = (affine){{{unit, 0, 0, 0}, {0, unit, 0, 0}, {0, 0, unit, 0}}};
    return up;
}

static char fbx_up(const struct aiMetadata *settings) {
    for (unsigned i = 0; settings && i < settings->mNumProperties; i++)
        if (strcmp(settings->mKeys[i].data, "UpAxis") == 0 && settings->mValues[i].mType == AI_INT32)
            return "xyz"[*(const uint32_t *)settings->mValues[i].mData % 3];
    return 'y';
}

static bool import_scene(mesh_reading *state, const struct aiScene *scene, const char *extension) {
    g_autofree bool *opaque = g_new0(bool, scene->mNumMaterials);
    g_autofree unsigned *uv_sets = g_new0(unsigned, scene->mNumMaterials);
    g_autoptr(GArray) corners = g_array_new(FALSE, FALSE, sizeof(polygon_corner));
    importing job = {state, scene, extension[0] == 'g', opaque, uv_sets, 0, corners};
    affine root = node_transform(scene->mRootNode);
    bool collada = strcmp(extension, "dae") == 0, fbx = strcmp(extension, "fbx") == 0;
    state->mesh->up = collada       ? settle_collada(&root)
                      : fbx         ? fbx_up(scene->mMetaData)
                      : job.is_gltf ? 'y'
                                    : 'z';
    g_strlcpy(state->mesh->format,
              collada       ? "COLLADA"
              : fbx         ? "FBX"
              : job.is_gltf ? "glTF"
                            : "3MF",
              sizeof state->mesh->format);
    for (unsigned i = 0; i < scene->mNumMaterials; i++)
        import_material(&job, i);
    return import_node(&job, scene->mRootNode, &root, 0);
}

// For glTF, assimp drops such faces and only logs it.
static void watch_log(const char *message, char *dropped_faces) {
    *dropped_faces |= strstr(message, "out-of-range indices") != NULL;
}

bool read_imported(mesh_reading *state, const char *extension) {
    static const char *const NAMES[] = {ASSIMP_FUNCTIONS(SHARED_FUNCTION_NAME) NULL};
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // its log and its last error are global
    stp_error missing;
    pthread_mutex_lock(&lock);
    const struct aiScene *scene = NULL;
    char dropped_faces = 0;
    if (assimp.aiGetMaterialTexture || shared_library_load(ASSIMP_SONAME, NAMES, &assimp, &missing)) {
        struct aiLogStream log = {watch_log, &dropped_faces};
        assimp.aiAttachLogStream(&log);
        // Only a .gltf file has companions that assimp itself must find.
        scene = strcmp(extension, "gltf") == 0 && !http_is_url(state->path)
                    ? assimp.aiImportFile(state->path, 0)
                : state->size < UINT32_MAX
                    ? assimp.aiImportFileFromMemory(state->bytes, (unsigned)state->size, 0, extension)
                    : NULL;
        assimp.aiDetachLogStream(&log);
        if (!scene || !scene->mRootNode)
            reading_fail(state, "it cannot be read: %s",
                         state->size < UINT32_MAX ? assimp.aiGetErrorString()
                                                  : "it is larger than the limit of 4 GiB");
    } else {
        reading_fail(state, "reading it needs assimp: %s", missing.message);
    }
    pthread_mutex_unlock(&lock);
    bool read = dropped_faces ? gltf_report_bad_index(state)
                              : scene && scene->mRootNode && import_scene(state, scene, extension);
    if (scene)
        assimp.aiReleaseImport(scene);
    return read;
}
