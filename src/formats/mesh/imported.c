// glTF, FBX, COLLADA and 3MF, from assimp's scene. It has only floats, so the nodes' transforms are applied
// here, in doubles.
#include "formats/mesh/assimp.h"
#include "formats/mesh/gltf.h"

enum { DEEPEST_NODE = 1000, MOST_NODE_VISITS = 10000000 };

typedef struct {
    mesh_reading *state;
    const struct aiScene *scene;
    bool is_gltf; // its colours are linear, and its materials say whether alpha counts
    bool *opaque; // for each material
    unsigned *uv_sets;
    size_t visits;
    const json_t *document; // of a glTF whose nodes lie too far out for floats, or NULL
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
        color.a = opacity;
    if (!job->is_gltf && color.a <= 0) // as assimp leaves it for a 3MF colour that has none
        color.a = 1;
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
    textured = textured && want_texture(job->state, number, picture.data,
                                        embedded_picture(job->scene, picture.data), job->opaque[index]);
    material->has_color = has_color && !made_up && (job->is_gltf || !textured);
}

// assimp gives an alpha of 0 to colours that have none.
static bool has_alpha(const struct aiMesh *source) {
    for (unsigned i = 0; source->mColors[0] && i < source->mNumVertices; i++)
        if (source->mColors[0][i].a != 0)
            return true;
    return false;
}

static bool import_vertices(const importing *job, const struct aiMesh *source, const affine *to_file,
                            const struct aiVector3D *uvs) {
    mesh_reading *state = job->state;
    double turn[3][3], side = affine_cofactors(to_file, turn) < 0 ? -1 : 1;
    bool opaque = job->opaque[source->mMaterialIndex] || !has_alpha(source);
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
            vector_add_scaled(values, (double[3]){0}, values, side / vector_length(values));
            going = add_normal(state, values);
        }
        if (going && source->mColors[0]) {
            to_shares(job, &source->mColors[0][i], opaque, values);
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
    double turn[3][3];
    bool mirrored = affine_cofactors(to_file, turn) < 0,
         going = import_vertices(job, source, to_file, uvs) &&
                 reserve_triangles(state, state->mesh->triangle_count + source->mNumFaces);
    for (unsigned face = 0; going && face < source->mNumFaces; face++) {
        const unsigned count = source->mFaces[face].mNumIndices;
        for (unsigned i = 0; going && i < count; i++) {
            uint32_t index = source->mFaces[face].mIndices[mirrored ? count - 1 - i : i];
            if (index >= source->mNumVertices)
                return reading_fail(
                    state, "mesh \"%s\", face %u: it names vertex %u, but there are %u, counted from 0",
                    source->mName.data, face + 1, index, source->mNumVertices);
            going = set_corner(state, i,
                               (polygon_corner){first.vertex + index, uvs ? first.uv + index : NO_INDEX,
                                                source->mNormals ? first.normal + index : NO_INDEX});
        }
        going = going && add_polygon(state, state->corners, count, source->mMaterialIndex);
    }
    return going && progress_report(state->progress, 0.9, state->error);
}

static bool lies_far_out(const struct aiNode *node, int depth) {
    const struct aiMatrix4x4 *m = &node->mTransformation;
    bool far = vector_length((double[3]){m->a4, m->b4, m->c4}) > 1000;
    for (unsigned i = 0; !far && depth < DEEPEST_NODE && i < node->mNumChildren; i++)
        far = lies_far_out(node->mChildren[i], depth + 1);
    return far;
}

// `written` is the same node in a glTF's document, or NULL.
static affine node_transform(const struct aiNode *node, const json_t *written) {
    if (written)
        return gltf_transform(written);
    const struct aiMatrix4x4 *m = &node->mTransformation;
    return (affine){
        {{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
}

static bool import_node(importing *job, const struct aiNode *node, const json_t *written,
                        const affine *to_file, int depth) {
    if (depth > DEEPEST_NODE || ++job->visits > MOST_NODE_VISITS)
        return reading_fail(job->state, "its nodes are nested more than %d deep, or number more than %d",
                            DEEPEST_NODE, MOST_NODE_VISITS);
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        if (node->mMeshes[i] < job->scene->mNumMeshes &&
            !import_mesh(job, job->scene->mMeshes[node->mMeshes[i]], to_file))
            return false;
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        const json_t *child = gltf_child(job->document, written, i);
        affine own = node_transform(node->mChildren[i], child), both = affine_join(to_file, &own);
        if (!import_node(job, node->mChildren[i], child, &both, depth + 1))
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
    bool is_gltf = extension[0] == 'g';
    json_auto_t *document = is_gltf && lies_far_out(scene->mRootNode, 0) ? gltf_document(state) : NULL;
    importing job = {state, scene, is_gltf, opaque, uv_sets, 0, document};
    affine root = node_transform(scene->mRootNode, gltf_root(document));
    state->rounded_to_floats = !is_gltf;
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
    return import_node(&job, scene->mRootNode, gltf_root(document), &root, 0);
}

bool read_imported(mesh_reading *state, const char *extension) {
    const struct aiScene *scene = assimp_import(state, extension);
    if (!scene)
        return false;
    bool read = import_scene(state, scene, extension);
    assimp.aiReleaseImport(scene);
    return read;
}
