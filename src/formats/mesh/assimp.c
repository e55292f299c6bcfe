#include "formats/mesh/assimp.h"

#include "formats/mesh/gltf.h"

#include <assimp/cfileio.h>
#include <pthread.h>

assimp_functions assimp;

// assimp opens no file itself, so that a glTF's buffers are found as all companions are, also from a URL.
typedef struct {
    struct aiFileIO functions;
    mesh_reading *state;
    GHashTable *contents; // by name, since it opens each several times
} file_system;

typedef struct {
    struct aiFile functions;
    const char *bytes;
    size_t size, position;
} open_file;

static size_t read_items(struct aiFile *handle, char *out, size_t item_bytes, size_t count) {
    open_file *file = (open_file *)handle;
    count = item_bytes ? MIN(count, (file->size - file->position) / item_bytes) : 0;
    if (count > 0)
        memcpy(out, file->bytes + file->position, count * item_bytes);
    file->position += count * item_bytes;
    return count;
}

static size_t tell_position(struct aiFile *handle) {
    return ((open_file *)handle)->position;
}

static size_t tell_size(struct aiFile *handle) {
    return ((open_file *)handle)->size;
}

// An offset backwards comes wrapped.
static aiReturn seek(struct aiFile *handle, size_t offset, enum aiOrigin origin) {
    open_file *file = (open_file *)handle;
    size_t position = offset + (origin == aiOrigin_CUR   ? file->position
                                : origin == aiOrigin_END ? file->size
                                                         : 0);
    if (position > file->size)
        return aiReturn_FAILURE;
    file->position = position;
    return aiReturn_SUCCESS;
}

static struct aiFile *open_by_name(struct aiFileIO *functions, const char *name, const char *mode) {
    (void)mode;
    file_system *files = (file_system *)functions;
    if (!g_hash_table_contains(files->contents, name))
        g_hash_table_insert(files->contents, g_strdup(name), read_companion(files->state, name));
    GBytes *bytes = g_hash_table_lookup(files->contents, name);
    if (!bytes)
        return NULL;
    open_file *file = g_new0(open_file, 1);
    file->functions = (struct aiFile){
        .ReadProc = read_items, .TellProc = tell_position, .FileSizeProc = tell_size, .SeekProc = seek};
    file->bytes = g_bytes_get_data(bytes, &file->size);
    return &file->functions;
}

static void close_file(struct aiFileIO *functions, struct aiFile *handle) {
    (void)functions;
    g_free(handle);
}

enum { COMPLAINT_BYTES = 256 };

// It drops the faces of a glTF, or the whole mesh of an FBX, that has a bad index, and only logs it.
static void watch_log(const char *message, char *complaint) {
    const char *text = strstr(message, ": ");
    if (text && (strstr(text, "out-of-range indices") || strstr(text, "vertex index out of range")))
        g_strlcpy(complaint, text + 2, COMPLAINT_BYTES);
}

static const struct aiScene *import_with_log(mesh_reading *state, GBytes *model, const char *extension) {
    g_autofree char *name = g_strconcat("the-model.", extension, NULL);
    g_autoptr(GHashTable) contents =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    g_hash_table_insert(contents, g_strdup(name), g_bytes_ref(model));
    file_system files = {{open_by_name, close_file, NULL}, state, contents};
    char complaint[COMPLAINT_BYTES] = "";
    struct aiLogStream log = {watch_log, complaint};
    assimp.aiAttachLogStream(&log);
    const struct aiScene *scene = assimp.aiImportFileEx(name, 0, &files.functions);
    assimp.aiDetachLogStream(&log);
    if (scene && scene->mRootNode && !complaint[0])
        return scene;
    g_autoptr(GString) cause = g_string_new(complaint[0] ? g_strchomp(complaint) : assimp.aiGetErrorString());
    g_string_replace(cause, name, state->mesh->name, 0);
    if (!complaint[0] || extension[0] != 'g' || gltf_check_indices(state))
        reading_fail(state, "it cannot be read: %s", cause->len > 0 ? cause->str : "it holds no model");
    assimp.aiReleaseImport(scene);
    return NULL;
}

// It reads a list of indices for ever if anything else is in it.
static bool check_index_lists(const mesh_reading *state, const char *at, const char *end) {
    for (const char *list; at < end && (list = memmem(at, (size_t)(end - at), "<p>", 3));) {
        at = list + 3 + strspn(list + 3, "0123456789+- \t\r\n");
        if (*at != '<' && *at != '&')
            return reading_fail_at(state, at, "an index is not a whole number");
    }
    return true;
}

// It allocates, and reads, as far as they say. `opening` is such as ` count="`.
static bool check_attributes(const mesh_reading *state, const char *at, const char *end,
                             const char *opening) {
    while ((at = memmem(at, (size_t)(end - at), opening, strlen(opening)))) {
        at += strlen(opening);
        if (g_ascii_strtoull(at, NULL, 10) > state->size)
            return reading_fail_at(state, at, "a count or a stride is larger than the file");
    }
    return true;
}

static bool check_collada(const mesh_reading *state) {
    for (const char *at = state->bytes, *end; (at = strstr(at, "<mesh>")); at = end) {
        if (!(end = strstr(at, "</mesh")))
            return reading_fail_at(state, at, "a <mesh> has no end; the file may be cut off");
        if (!check_index_lists(state, at, end) || !check_attributes(state, at, end, " count=\"") ||
            !check_attributes(state, at, end, " stride=\""))
            return false;
    }
    return true;
}

const struct aiScene *assimp_import(mesh_reading *state, const char *extension) {
    static const char *const NAMES[] = {ASSIMP_FUNCTIONS(SHARED_FUNCTION_NAME) NULL};
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // its log and its last error are global
    if ((strcmp(extension, "dae") == 0 && !check_collada(state)) || !gltf_check_chunks(state))
        return NULL;
    g_autoptr(GBytes) model =
        strcmp(extension, "3mf") == 0 ? repack_zip(state) : g_bytes_new_static(state->bytes, state->size);
    if (!model)
        return NULL;
    stp_error missing;
    const struct aiScene *scene = NULL;
    pthread_mutex_lock(&lock);
    if (assimp.aiGetMaterialTexture || shared_library_load(ASSIMP_SONAME, NAMES, &assimp, &missing))
        scene = import_with_log(state, model, extension);
    else
        reading_fail(state, "reading it needs assimp: %s", missing.message);
    pthread_mutex_unlock(&lock);
    return scene;
}
