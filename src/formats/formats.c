// The table of readers, telling kinds of file apart, and finding the files in a folder.
#include "base/http.h"
#include "base/path.h"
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

static const char NOT_POINTS[] =
    "it is a volume, which holds no points and converts only to .nii, .nii.gz or .nrrd";

static stp_source *open_by_signature(stp_context *context, const char *path, const stp_progress *progress,
                                     stp_error *error) {
    byte_source bytes;
    char start[SIGNATURE_BYTES + 1] = {0};
    if (g_file_test(path, G_FILE_TEST_IS_DIR) && stp_identify(path) == STP_FILE_VOLUME) {
        error_set(error, STP_ERROR_FORMAT, "%s: %s", path, NOT_POINTS);
        return NULL;
    }
    if (byte_source_open(&bytes, path, error) &&
        byte_source_read(&bytes, 0, MIN(bytes.size, SIGNATURE_BYTES), start, error)) {
        for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++)
            if (g_str_has_prefix(start, READERS[i].signature))
                return READERS[i].open(context, &bytes, progress, error);
        error_set(error, STP_ERROR_FORMAT, "%s: %s", bytes.name,
                  bytes.size == 0 ? "the file is empty"
                  : stp_identify(path) == STP_FILE_MESH
                      ? "it is a mesh, which converts only to .ply, .obj or .stl"
                  : stp_identify(path) == STP_FILE_VOLUME ? NOT_POINTS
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

static bool is_volume_folder(const char *path) {
    g_autoptr(GPtrArray) points = path_list_folder(path, names_points, 1, NULL);
    return points && points->len == 0 && is_dicom_folder(path);
}

stp_file_kind stp_identify(const char *path) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR) && is_volume_folder(path))
        return STP_FILE_VOLUME;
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

char **stp_list_files(const char *path, stp_error *error) {
    if (!g_file_test(path, G_FILE_TEST_IS_DIR) || is_volume_folder(path))
        return g_strdupv((char *[]){(char *)path, NULL});
    g_autoptr(GPtrArray) files = path_list_folder(path, names_points, SIZE_MAX, error);
    if (files && files->len == 0) {
        g_ptr_array_unref(files);
        files = path_list_folder(path, names_mesh, SIZE_MAX, error);
    }
    if (!files)
        return NULL;
    if (files->len == 0) {
        error_set(error, STP_ERROR_FORMAT,
                  "%s: the folder holds no LAS or LAZ file, and no mesh or DICOM file", path);
        return NULL;
    }
    g_ptr_array_add(files, NULL);
    return (char **)g_ptr_array_steal(files, NULL);
}

void stp_free_list(char **list) {
    g_strfreev(list);
}
