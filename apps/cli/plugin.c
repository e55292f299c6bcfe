// `stippel plugin`: the user's folder, and new plug-ins from the examples.
#include "cli/catalog.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "plugin_examples.h"

#include <errno.h>

static void print_entry(const catalog_entry *entry) {
    g_autofree char *name = g_path_get_basename(entry->path);
    const stp_plugin *plugin = entry->plugin;
    printf("  %s%s\n", name, plugin ? "" : " cannot be used");
    for (size_t i = 0; plugin && i < plugin->algorithm_count; i++)
        printf("    algorithm %s: %s\n", plugin->algorithms[i].name,
               plugin->algorithms[i].summary ? plugin->algorithms[i].summary : "");
    for (size_t i = 0; plugin && i < plugin->reader_count; i++)
        printf("    reader %s: %s\n", plugin->readers[i].name, plugin->readers[i].extensions);
    if (entry->message)
        print_message("%s", entry->message);
}

static int list_folder(void) {
    g_autofree char *folder = stp_plugin_folder();
    const GPtrArray *installed = catalog_installed();
    printf("%s: %u plug-in%s\n", folder, installed->len, installed->len == 1 ? "" : "s");
    for (size_t i = 0; i < installed->len; i++)
        print_entry(installed->pdata[i]);
    return EXIT_SUCCESS;
}

static GString *example_named(const char *name, bool is_reader) {
    GString *text = g_string_new(is_reader ? xyz_reader_c : relief_c);
    g_autofree char *quoted = g_strdup_printf("= {\"%s\"", name), *file = g_strconcat(name, ".c ", NULL);
    g_string_replace(text, is_reader ? "= {\"xyz_reader\"" : "= {\"relief\"", quoted, 0);
    g_string_replace(text, "relief.c ", file, 0);
    return text;
}

static int write_new(const char *path, const GString *text) {
    FILE *file = fopen(path, "wxe");
    const bool written = file && fputs(text->str, file) >= 0;
    if (file && fclose(file) == 0 && written)
        return EXIT_SUCCESS;
    if (errno == EEXIST)
        print_message("%s: it exists already, and will not be replaced", path);
    else
        print_message("%s: cannot write: %s", path, g_strerror(errno));
    if (file)
        remove(path);
    return EXIT_FAILED;
}

static int create(const char *word, bool is_reader, bool install) {
    g_autofree char *name = g_strndup(word, strlen(word) - (g_str_has_suffix(word, ".c") ? 2 : 0));
    if (!g_regex_match_simple("^[A-Za-z][A-Za-z0-9_-]*\\z", name, 0, 0))
        return print_usage_error("a name is letters, digits, - and _, and starts with a letter");
    for (const stp_algorithm *const *each = stp_algorithms(); *each && !is_reader; each++)
        if (strcmp((*each)->name, name) == 0)
            return print_usage_error("\"%s\" is the name of a built-in algorithm", name);
    g_autofree char *own_folder = stp_plugin_folder(),
                    *path = g_strdup_printf("%s/%s.c", install ? own_folder : ".", name);
    if (install)
        g_mkdir_with_parents(own_folder, 0700); // a failure shows when the file is written
    g_autoptr(GString) text = example_named(name, is_reader);
    if (write_new(path, text) != EXIT_SUCCESS)
        return EXIT_FAILED;
    puts(path);
    if (!is_reader)
        print_message("try it: stippel run %s FILE -o out.laz", install ? name : path);
    else if (!install)
        print_message("a reader works once it is in %s", own_folder);
    return EXIT_SUCCESS;
}

int command_plugin(char ***arguments) {
    settings chosen = settings_default();
    gboolean is_reader = FALSE, install = FALSE;
    const GOptionEntry entries[] = {
        {"reader", 0, 0, G_OPTION_ARG_NONE, &is_reader, "Write a file reader, and not an algorithm", NULL},
        {"install", 0, 0, G_OPTION_ARG_NONE, &install, "Write it in your plug-in folder, and not here", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) parser = g_option_context_new("[new NAME]");
    g_option_context_set_summary(parser, "Lists your plug-in folder, or writes a working plug-in as NAME.c.");
    g_option_context_add_main_entries(parser, entries, NULL);
    if (!settings_parse(parser, &chosen, arguments))
        return EXIT_USAGE;
    char **words = *arguments + 1;
    if (!words[0] && !is_reader && !install)
        return list_folder();
    if (g_strv_length(words) != 2 || strcmp(words[0], "new") != 0)
        return print_usage_error("plugin takes \"new NAME\" or nothing");
    return create(words[1], is_reader, install);
}
