// The table of readers, telling kinds of file apart, and finding the files in a folder.
#include "base/http.h"
#include "base/path.h"
#include "formats/converted.h"
#include "formats/las/las.h"
#include "formats/mesh/mesh_files.h"
#include "formats/volume/volume_files.h"

#include <string.h>

enum { SIGNATURE_BYTES = 16 };

typedef struct {
    const char *signature;
    const char *extensions; // of the files that count when a folder is opened
    // Takes over `bytes`, also on failure.
    stp_source *(*open)(stp_context *context, byte_source *bytes, const stp_progress *progress,
                        stp_error *error);
} reader;

static const reader READERS[] = {
    {"LASF", ".las|.laz", las_open},
};

static const char NOT_POINTS[] =
    "it is a volume, which holds no points and converts only to .nii, .nii.gz or .nrrd";

static bool names_points(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++)
        if (has_extension_among(name, READERS[i].extensions))
            return true;
    return false;
}

static void explain_refusal(const byte_source *bytes, stp_file_kind kind, stp_error *error) {
    error_set(error, STP_ERROR_FORMAT, "%s: %s", bytes->name,
              bytes->size == 0          ? "the file is empty"
              : kind == STP_FILE_MESH   ? "it is a mesh, which converts only to .ply, .obj or .stl"
              : kind == STP_FILE_VOLUME ? NOT_POINTS
              : kind == STP_FILE_SCENE
                  ? "it is a scene file, of which only the meshes convert, to .ply, .obj or .stl"
                  : "not a LAS or LAZ file: it does not begin with \"LASF\"");
}

static stp_source *open_converted(stp_context *context, byte_source *bytes, const stp_progress *progress,
                                  stp_error *error) {
    stp_source *source = las_open(context, bytes, progress, error);
    if (source)
        g_strlcpy(source->format, "read by a plug-in", sizeof source->format);
    return source;
}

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
        const stp_file_kind kind = stp_identify(path);
        const bool unclaimed =
            kind == STP_FILE_POINTS && !names_points(path) && !bytes.remote && bytes.size > 0;
        const conversion outcome = unclaimed ? converted_open(&bytes, progress, error) : NO_READER;
        if (outcome == CONVERTED)
            return open_converted(context, &bytes, progress, error);
        if (outcome == NO_READER)
            explain_refusal(&bytes, kind, error);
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

static bool names_anything(const char *name) {
    (void)name;
    return true;
}

static void add_files_for_plugins(const char *folder, GPtrArray *files) {
    g_autofree char *extensions = converted_extensions();
    g_autoptr(GPtrArray) all = extensions ? path_list_folder(folder, names_anything, SIZE_MAX, NULL) : NULL;
    for (size_t i = 0; all && i < all->len; i++)
        if (has_extension_among(all->pdata[i], extensions))
            g_ptr_array_add(files, g_strdup(all->pdata[i]));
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
    if (files->len == 0)
        add_files_for_plugins(path, files);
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
