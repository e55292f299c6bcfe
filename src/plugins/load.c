#include "stippel/plugin_loading.h"

#include "base/path.h"
#include "plugins/compile.h"
#include "plugins/declaration.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_S = 10 };

static bool open_library(stp_plugin *plugin, stp_error *error) {
    void *library = dlopen(plugin->library, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return FAIL(error, STP_ERROR_FORMAT, "cannot load it: %s", dlerror());
    const stp_exports *exports = dlsym(library, "stippel_plugin");
    if (!exports)
        return FAIL(error, STP_ERROR_FORMAT, "it exports nothing: a plug-in ends with STP_PLUGIN(...)");
    if (exports->abi != STP_PLUGIN_ABI)
        return FAIL(error, STP_ERROR_FORMAT,
                    "it was built for version %u of the plug-in interface, and this stippel has version %d",
                    exports->abi, STP_PLUGIN_ABI);
    if (exports->algorithm_bytes > sizeof(stp_algorithm) || exports->reader_bytes > sizeof(stp_reader))
        return FAIL(error, STP_ERROR_FORMAT, "it was built for a newer stippel");
    // In these copies, what an older plug-in does not know of is 0.
    for (size_t i = 0; i < STP_MOST_EXPORTS; i++) {
        if (exports->algorithms[i])
            memcpy(&plugin->algorithms[plugin->algorithm_count++], exports->algorithms[i],
                   exports->algorithm_bytes);
        if (exports->readers[i])
            memcpy(&plugin->readers[plugin->reader_count++], exports->readers[i], exports->reader_bytes);
    }
    return declaration_check(plugin, error);
}

// A constructor, a library that is cut short or a list without an end can crash, so a child tries it first.
static bool survives_opening(stp_plugin *plugin, stp_error *error) {
    enum { SURVIVED = 77 };
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGSEGV, SIG_DFL);
        signal(SIGBUS, SIG_DFL);
        close(STDOUT_FILENO);
        alarm(PATIENCE_S);
        open_library(plugin, NULL);
        _exit(SURVIVED);
    }
    int status = 0;
    pid_t ended = child;
    while (child > 0 && (ended = waitpid(child, &status, 0)) < 0 && errno == EINTR)
        continue;
    return ended < 0 || (WIFEXITED(status) && WEXITSTATUS(status) == SURVIVED) ||
           FAIL(error, STP_ERROR_FORMAT, "it crashed while it was loaded (%s)",
                WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status)) : "it called exit");
}

static bool load(stp_plugin *plugin, GString *message) {
    if (access(plugin->path, R_OK) != 0) {
        g_string_printf(message, "cannot open it: %s", g_strerror(errno));
        return false;
    }
    plugin->library =
        g_str_has_suffix(plugin->path, ".c") ? plugin_compile(plugin->path, message) : g_strdup(plugin->path);
    stp_error error;
    if (!plugin->library || (survives_opening(plugin, &error) && open_library(plugin, &error)))
        return plugin->library != NULL;
    g_string_assign(message, error.message);
    return false;
}

stp_plugin *stp_plugin_load(const char *path, char **message) {
    stp_plugin *plugin = g_new0(stp_plugin, 1);
    plugin->path = path_make_absolute(path);
    g_autoptr(GString) said = g_string_new(NULL);
    if (!load(plugin, said))
        g_clear_pointer(&plugin, stp_plugin_free);
    g_autofree char *whole = g_strconcat(path, ": ", said->str, NULL);
    *message = said->len > 0 ? g_utf8_make_valid(whole, -1) : NULL;
    return plugin;
}

void stp_plugin_free(stp_plugin *plugin) {
    if (!plugin)
        return;
    g_free(plugin->path);
    g_free(plugin->library);
    g_free(plugin);
}
