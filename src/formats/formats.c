// The table of readers, telling kinds of file apart, and finding the files in a folder.
#include "base/http.h"
#include "formats/las/las.h"
#include "formats/mesh/mesh_files.h"
#include "formats/volume/volume_files.h"

#include <string.h>

enum { SIGNATURE_BYTES = 16 };

typedef struct {
    const char *signature;
    const char *const *extensions; // of the files that count when a folder is opened
    // Takes over `bytes`, also on failure.
    stp_source *(*open)(stp_context *context, byte_source *bytes, const stp_progress *progress,
                        stp_error *error);
} reader;

static const reader READERS[] = {
    {"LASF", (const char *const[]){".las", ".laz", NULL}, las_open},
};

static stp_source *open_by_signature(stp_context *context, const char *path, const stp_progress *progress,
                                     stp_error *error) {
    byte_source bytes;
    char start[SIGNATURE_BYTES + 1] = {0};
    if (byte_source_open(&bytes, path, error) &&
        byte_source_read(&bytes, 0, MIN(bytes.size, SIGNATURE_BYTES), start, error)) {
        for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++)
            if (g_str_has_prefix(start, READERS[i].signature))
                return READERS[i].open(context, &bytes, progress, error);
        error_set(error, STP_ERROR_FORMAT, "%s: %s", bytes.name,
                  bytes.size == 0 ? "the file is empty"
                  : stp_identify(path) == STP_FILE_MESH
                      ? "it is a mesh, which converts only to .ply, .obj or .stl"
                  : stp_identify(path) == STP_FILE_VOLUME
                      ? "it is a volume, which holds no points and converts only to .nii, .nii.gz or .nrrd"
                  : stp_identify(path) == STP_FILE_SCENE
                      ? "it is a scene file, of which only the meshes convert, to .ply, .obj or .stl"
                      : "not a LAS or LAZ file: it does not begin with \"LASF\"");
    }
    byte_source_close(&bytes);
    return NULL;
}

stp_source *stp_source_open(stp_context *context, const char *path, const stp_progress *progress,
                            stp_error *error) {
    const stp_progress *outer = http_watch(progress);
    stp_source *source = open_by_signature(context, path, progress, error);
    http_watch(outer);
    return source;
}

stp_file_kind stp_identify(const char *path) {
    char start[VOLUME_SIGNATURE_BYTES] = {0};
    byte_source bytes = {0};
    bool seen = !http_is_url(path) && byte_source_open(&bytes, path, NULL) &&
                byte_source_read(&bytes, 0, MIN(bytes.size, sizeof start - 1), start, NULL);
    uint64_t size = bytes.size;
    byte_source_close(&bytes);
    for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++)
        if (g_str_has_prefix(start, READERS[i].signature))
            return STP_FILE_POINTS;
    g_autofree char *lower = g_ascii_strdown(path, -1);
    if (g_str_has_suffix(lower, ".stippel") || strstr(start, "\"stippel-scene\""))
        return STP_FILE_SCENE;
    if (is_volume_file(path, seen ? start : NULL))
        return STP_FILE_VOLUME;
    if (mesh_format(path, seen ? start : NULL, size))
        return STP_FILE_MESH;
    return g_str_has_suffix(lower, ".geojson") || g_str_has_suffix(lower, ".json") ? STP_FILE_GEOJSON
                                                                                   : STP_FILE_POINTS;
}

static bool names_mesh(const char *name) {
    return mesh_format(name, NULL, 0) != NULL;
}

static bool names_points(const char *name) {
    g_autofree char *lower = g_ascii_strdown(name, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++)
        for (const char *const *extension = READERS[i].extensions; *extension; extension++)
            if (g_str_has_suffix(lower, *extension))
                return true;
    return false;
}

// Hidden entries are left out, such as the "._tile.laz" that macOS adds. Links to folders are not
// followed, since they can form a loop.
static bool add_folder(GPtrArray *files, const char *path, bool (*counts)(const char *name),
                       stp_error *error) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(GDir) folder = g_dir_open(path, 0, &failure);
    if (!folder)
        return FAIL(error, STP_ERROR_IO, "%s: %s", path, failure->message);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        if (name[0] == '.')
            continue;
        if (!g_file_test(child, G_FILE_TEST_IS_DIR)) {
            if (counts(name))
                g_ptr_array_add(files, g_steal_pointer(&child));
        } else if (!g_file_test(child, G_FILE_TEST_IS_SYMLINK) && !add_folder(files, child, counts, error)) {
            return false;
        }
    }
    return true;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char **stp_list_files(const char *path, stp_error *error) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        g_ptr_array_add(files, g_strdup(path));
    else if (!add_folder(files, path, names_points, error) ||
             (files->len == 0 && !add_folder(files, path, names_mesh, error)))
        return NULL;
    if (files->len == 0) {
        error_set(error, STP_ERROR_FORMAT, "%s: the folder holds no LAS or LAZ file, and no mesh", path);
        return NULL;
    }
    g_ptr_array_sort(files, compare_paths);
    g_ptr_array_add(files, NULL);
    return (char **)g_ptr_array_steal(files, NULL);
}

void stp_free_list(char **list) {
    g_strfreev(list);
}
