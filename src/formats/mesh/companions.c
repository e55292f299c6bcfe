// Finding the files that a model names: material libraries, textures and buffers.
#include "base/http.h"
#include "formats/mesh/reading.h"

#include <string.h>

// The entry of a folder that has a name in any letter case, as Windows would find it. Takes the folder.
static char *find_entry(char *folder, const char *name) {
    g_autofree char *owned = folder, *exact = folder ? g_build_filename(folder, name, NULL) : NULL;
    if (!folder || g_file_test(exact, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&exact);
    g_autoptr(GDir) entries = g_dir_open(owned, 0, NULL);
    for (const char *entry; entries && (entry = g_dir_read_name(entries));)
        if (g_ascii_strcasecmp(entry, name) == 0)
            return g_build_filename(owned, entry, NULL);
    return NULL;
}

// The path may be one of the machine that the model was made on, so ever fewer of its folders are tried.
static char *find_companion(const char *model, const char *name) {
    if (g_path_is_absolute(name) && g_file_test(name, G_FILE_TEST_IS_REGULAR))
        return g_strdup(name);
    g_auto(GStrv) parts = g_strsplit_set(name, "/\\", 64);
    for (char **first = parts; *first; first++) {
        char *path = g_path_get_dirname(model);
        for (char **part = first; *part; part++)
            path = find_entry(path, *part);
        if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return path;
        g_free(path);
    }
    return NULL;
}

// Only from the model's folder on the same server, or below it.
static GBytes *read_remote(const mesh_reading *state, const char *name) {
    g_autofree char *relative = g_strdelimit(g_strconcat("./", name, NULL), "\\", '/'),
                    *escaped = g_uri_escape_string(relative, "/", FALSE),
                    *url = g_uri_resolve_relative(state->path, escaped, G_URI_FLAGS_ENCODED, NULL);
    bool leaves = strstr(relative, "/../") || g_str_has_suffix(relative, "/..");
    return url && !leaves ? read_whole(url, state->context->memory_bytes, NULL) : NULL;
}

static GBytes *read_as_named(mesh_reading *state, const char *name) {
    if (http_is_url(state->path))
        return read_remote(state, name);
    g_autofree char *path = find_companion(state->path, name);
    if (!path)
        return NULL;
    g_ptr_array_add(state->mesh->companions, g_canonicalize_filename(path, NULL));
    return read_whole(path, state->context->memory_bytes, NULL);
}

// glTF and COLLADA write names as URLs.
GBytes *read_companion(mesh_reading *state, const char *name) {
    GBytes *bytes = read_as_named(state, name);
    g_autofree char *unescaped = !bytes && strchr(name, '%') ? g_uri_unescape_string(name, NULL) : NULL;
    return unescaped ? read_as_named(state, unescaped) : bytes;
}
