#include "cli/catalog.h"

#include "cli/run_arguments.h"
#include "cli/terminal.h"

static GSList *loaded; // of catalog_entry

bool catalog_is_path(const char *word) {
    return strchr(word, '/') || g_str_has_suffix(word, ".c") || g_str_has_suffix(word, ".so");
}

static void refuse(catalog_entry *entry, char *message) {
    g_free(entry->message);
    entry->message = message;
    g_clear_pointer(&entry->plugin, stp_plugin_free);
}

static catalog_entry *entry_for(const char *path) {
    for (const GSList *each = loaded; each; each = each->next)
        if (strcmp(((catalog_entry *)each->data)->path, path) == 0)
            return each->data;
    catalog_entry *entry = g_new0(catalog_entry, 1);
    loaded = g_slist_prepend(loaded, entry);
    entry->path = g_strdup(path);
    entry->plugin = stp_plugin_load(path, &entry->message);
    for (size_t i = 0; entry->plugin && i < entry->plugin->algorithm_count; i++) {
        const stp_algorithm *algorithm = &entry->plugin->algorithms[i];
        const char *taken = parameter_named_as_option(algorithm);
        if (taken)
            refuse(entry,
                   g_strdup_printf("%s: %s: a parameter cannot be called \"%s\", which is an option of "
                                   "stippel run itself",
                                   path, algorithm->name, taken));
    }
    return entry;
}

const stp_plugin *catalog_load(const char *path) {
    catalog_entry *entry = entry_for(path);
    if (entry->message)
        print_message("%s", entry->message);
    return entry->plugin;
}

static const stp_algorithm *find_in(const stp_plugin *plugin, const char *name) {
    for (size_t i = 0; plugin && i < plugin->algorithm_count; i++)
        if (strcmp(plugin->algorithms[i].name, name) == 0)
            return &plugin->algorithms[i];
    return NULL;
}

static void refuse_if_taken(catalog_entry *entry, const catalog_entry *earlier) {
    for (size_t i = 0; entry->plugin && i < entry->plugin->algorithm_count; i++) {
        const char *name = entry->plugin->algorithms[i].name;
        if (find_in(earlier->plugin, name))
            refuse(entry, g_strdup_printf("%s: \"%s\" is already the name of an algorithm in %s", entry->path,
                                          name, earlier->path));
    }
}

const GPtrArray *catalog_installed(void) {
    static GPtrArray *installed;
    if (installed)
        return installed;
    installed = g_ptr_array_new();
    g_auto(GStrv) paths = stp_plugin_list();
    for (char **path = paths; *path; path++) {
        // An earlier step may be using it by its path.
        const guint known = g_slist_length(loaded);
        catalog_entry *entry = entry_for(*path);
        for (size_t i = 0; g_slist_length(loaded) > known && i < installed->len; i++)
            refuse_if_taken(entry, installed->pdata[i]);
        g_ptr_array_add(installed, entry);
    }
    return installed;
}

static int find_by_name(const char *name, const stp_algorithm **out) {
    for (const stp_algorithm *const *each = stp_algorithms(); (*out = *each); each++)
        if (strcmp((*each)->name, name) == 0)
            return EXIT_SUCCESS;
    const GPtrArray *installed = catalog_installed();
    for (size_t i = 0; i < installed->len; i++) {
        const catalog_entry *entry = installed->pdata[i];
        if ((*out = find_in(entry->plugin, name)))
            return catalog_load(entry->path) ? EXIT_SUCCESS : EXIT_FAILED;
    }
    for (size_t i = 0; i < installed->len; i++) {
        const catalog_entry *entry = installed->pdata[i];
        if (!entry->plugin) // it may be the one that was meant
            print_message("%s", entry->message);
    }
    return print_usage_error("there is no algorithm \"%s\"; \"stippel run\" lists them", name);
}

int catalog_find(const char *word, const stp_algorithm **out) {
    const char *colon = strrchr(word, ':'), *name = colon && !catalog_is_path(colon) ? colon + 1 : NULL;
    g_autofree char *path = name ? g_strndup(word, (size_t)(colon - word)) : g_strdup(word);
    if (!catalog_is_path(path))
        return find_by_name(word, out);
    const stp_plugin *plugin = catalog_load(path);
    if (!plugin)
        return EXIT_FAILED;
    if (plugin->algorithm_count == 0)
        return print_usage_error("%s has only readers, which work once it is in the folder that "
                                 "\"stippel plugin\" names",
                                 path);
    if ((*out = name ? find_in(plugin, name) : plugin->algorithm_count == 1 ? plugin->algorithms : NULL))
        return EXIT_SUCCESS;
    g_autoptr(GString) choices = g_string_new(NULL);
    for (size_t i = 0; i < plugin->algorithm_count; i++)
        g_string_append_printf(choices, "%s%s:%s", i ? ", " : "", path, plugin->algorithms[i].name);
    return print_usage_error("name one of its algorithms: %s", choices->str);
}

const stp_plugin *catalog_owner(const stp_algorithm *algorithm) {
    for (const GSList *each = loaded; each; each = each->next) {
        const stp_plugin *plugin = ((const catalog_entry *)each->data)->plugin;
        if (find_in(plugin, algorithm->name) == algorithm)
            return plugin;
    }
    return NULL;
}
