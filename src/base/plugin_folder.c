// The one place where plug-ins are looked for.
#include "stippel/plugin_loading.h"

#include <glib.h>

char *stp_plugin_folder(void) {
    // A relative one would load code from the working folder, and the XDG specification calls it invalid.
    const char *data = g_get_user_data_dir();
    return g_path_is_absolute(data)
               ? g_build_filename(data, "stippel", "plugins", NULL)
               : g_build_filename("/", g_get_home_dir(), ".local", "share", "stippel", "plugins", NULL);
}

static int by_name(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char **stp_plugin_list(void) {
    g_autofree char *folder = stp_plugin_folder();
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    GPtrArray *paths = g_ptr_array_new();
    for (const char *name; files && (name = g_dir_read_name(files));)
        if (name[0] != '.' && (g_str_has_suffix(name, ".c") || g_str_has_suffix(name, ".so")))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, by_name);
    g_ptr_array_add(paths, NULL);
    return (char **)g_ptr_array_free(paths, FALSE);
}
