// The cache holds a list of the files that a source was last made from, and a library that is named after
// their contents. Both are put in place by renaming, so processes need no lock.
#include "plugins/compile.h"

#include "base/plugin_cache.h"
#include "plugin_headers.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/utsname.h>

enum { MOST_ATTEMPTS = 3 };

// A misspelt function would otherwise be a warning, and fail only when it is loaded.
static const char FLAGS[] = "-O2 -shared -fPIC -Werror=implicit-function-declaration -MMD -MT library";

typedef struct {
    const char *source, *compiler, *cache;
    char *subject, *list_path;
    GString *message;
} compilation;

// NULL if one of the files is gone.
static char *library_for(const compilation *job, char **files) {
    g_autoptr(GChecksum) state = g_checksum_new(G_CHECKSUM_SHA256);
    for (; *files; files++) {
        g_autofree char *content = NULL;
        gsize size = 0;
        if (!g_file_get_contents(*files, &content, &size, NULL))
            return NULL;
        g_checksum_update(state, (const guchar *)content, (gssize)size + 1);
    }
    return plugin_cache_path(job->cache, job->subject, g_checksum_get_string(state), ".so");
}

static char *find_compiled(const compilation *job) {
    g_autofree char *list = NULL;
    if (!g_file_get_contents(job->list_path, &list, NULL, NULL))
        return NULL;
    g_auto(GStrv) files = g_strsplit(list, "\n", -1);
    g_autofree char *library = library_for(job, files);
    return library && g_file_test(library, G_FILE_TEST_EXISTS) ? g_steal_pointer(&library) : NULL;
}

static bool write_file(const char *path, const char *text, GError **error) {
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

static bool write_headers(const char *workplace, GError **error) {
    g_autofree char *folder = g_build_filename(workplace, "stippel", NULL),
                    *algorithm = g_build_filename(folder, "algorithm.h", NULL),
                    *plugin = g_build_filename(folder, "plugin.h", NULL);
    mkdir(folder, 0700);
    return write_file(algorithm, algorithm_h, error) && write_file(plugin, plugin_h, error);
}

static bool run_compiler(const compilation *job, const char *workplace, const char *library,
                         const char *rule) {
    g_autofree char *start = g_strjoin(" ", job->compiler, FLAGS, NULL), *printed = NULL, *said = NULL;
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) words = NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (g_shell_parse_argv(start, NULL, &words, &error))
        g_strv_builder_addv(builder, (const char **)words);
    g_strv_builder_add_many(builder, "-I", workplace, "-MF", rule, "-o", library, job->source, "-lm", NULL);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    int status = 0;
    if (error || !write_headers(workplace, &error) ||
        !g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &printed, &said, &status,
                      &error)) {
        g_string_printf(job->message, "cannot compile it with \"%s\" (CC names another compiler): %s",
                        job->compiler, error->message);
        return false;
    }
    g_string_assign(job->message, "");
    if (status != 0 || said[0])
        g_string_printf(job->message, "%s:\n%s%s", status ? "it does not compile" : "the compiler warns",
                        printed, g_strchomp(said));
    return status == 0;
}

// The source, and the other files in the compiler's rule for make except the embedded headers.
static char **files_in_rule(const compilation *job, const char *rule_path, const char *workplace) {
    g_autofree char *rule = NULL;
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    g_autoptr(GString) name = g_string_new(NULL);
    g_strv_builder_add(files, job->source);
    const char *colon = g_file_get_contents(rule_path, &rule, NULL, NULL) ? strchr(rule, ':') : NULL;
    for (const char *at = colon ? colon + 1 : ""; *at; at++) {
        if ((at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) || (at[0] == '$' && at[1] == '$')) {
            g_string_append_c(name, *++at);
        } else if (!g_ascii_isspace(*at) && !(at[0] == '\\' && at[1] == '\n')) {
            g_string_append_c(name, *at);
        } else if (name->len > 0) {
            if (!g_str_has_prefix(name->str, workplace) && strcmp(name->str, job->source) != 0)
                g_strv_builder_add(files, name->str);
            g_string_truncate(name, 0);
        }
    }
    return g_strv_builder_end(files);
}

static gint64 change_time_us(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000
                                    : G_MAXINT64;
}

// `edited` is set if a file was saved meanwhile, which would give old code the name of the new.
static char *compile_in(const compilation *job, const char *workplace, bool *edited) {
    const gint64 started_us = change_time_us(workplace);
    g_autofree char *made = g_build_filename(workplace, "library.so", NULL),
                    *rule = g_build_filename(workplace, "rule", NULL);
    if (!run_compiler(job, workplace, made, rule))
        return NULL;
    g_auto(GStrv) files = files_in_rule(job, rule, workplace);
    g_autofree char *library = library_for(job, files), *list = g_strjoinv("\n", files);
    for (char **file = files; edited && *file; file++)
        if ((*edited = change_time_us(*file) > started_us))
            return NULL;
    if (!library || rename(made, library) != 0) {
        g_string_printf(job->message, "cannot keep what was compiled: %s", g_strerror(errno));
        return NULL;
    }
    write_file(job->list_path, list, NULL); // without it, the next start only compiles again
    plugin_cache_drop_others(library);
    return g_steal_pointer(&library);
}

static char *compile_anew(const compilation *job) {
    for (int attempt = 1;; attempt++) {
        g_autofree char *workplace = g_build_filename(job->cache, "work-XXXXXX", NULL);
        if (!g_mkdtemp(workplace)) {
            g_string_printf(job->message, "cannot write in %s: %s", job->cache, g_strerror(errno));
            return NULL;
        }
        // A file server whose clock is ahead makes every file look edited.
        bool edited = false;
        char *library = compile_in(job, workplace, attempt < MOST_ATTEMPTS ? &edited : NULL);
        plugin_cache_remove(workplace);
        if (!edited)
            return library;
    }
}

char *plugin_compile(const char *source, GString *message) {
    stp_error error;
    g_autofree char *cache = plugin_cache_open(&error);
    if (!cache) {
        g_string_append(message, error.message);
        return NULL;
    }
    const char *chosen = g_getenv("CC"), *compiler = chosen && chosen[0] ? chosen : "cc";
    struct utsname system; // the nodes of a cluster share a home folder
    uname(&system);
    g_autofree char *subject =
        g_strjoin("\n", source, compiler, FLAGS, system.machine, algorithm_h, plugin_h, NULL);
    g_autofree char *list_path = plugin_cache_path(cache, subject, "", ".list");
    const compilation job = {source, compiler, cache, subject, list_path, message};
    char *library = find_compiled(&job);
    return library ? library : compile_anew(&job);
}
