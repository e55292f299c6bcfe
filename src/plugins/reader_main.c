// stippel-reader [FILE]: runs the readers in the user's folder, as formats/converted.h describes.
#include "base/plugin_cache.h"
#include "formats/converted.h"
#include "plugins/reading.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

static int channel;

static void say(const char *word, const char *text) {
    g_autofree char *line = g_strdelimit(g_strdup(text), "\n", ' ');
    dprintf(channel, "%s%s\n", word, line);
}

static bool say_progress(void *user, double fraction) {
    (void)user;
    say(SAYS_PROGRESS, g_ascii_dtostr((char[G_ASCII_DTOSTR_BUF_SIZE]){0}, G_ASCII_DTOSTR_BUF_SIZE, fraction));
    return true;
}

static bool describe_state(GString *state, const char *path, stp_error *error) {
    byte_source bytes;
    const bool found = byte_source_open(&bytes, path, error);
    g_string_append_printf(state, "%s %s %" PRIu64 "\n", path, bytes.version, bytes.size);
    byte_source_close(&bytes);
    return found;
}

static bool convert(const stp_plugin *plugin, const stp_reader *reader, const char *path, stp_error *error) {
    g_autofree char *cache = plugin_cache_open(error), *real = realpath(path, NULL);
    // A compiled library is named after its source's contents, and its dates change when processes race.
    const bool is_compiled = strcmp(plugin->library, plugin->path) != 0;
    g_autoptr(GString) state = g_string_new(STP_VERSION);
    g_string_append(state, plugin->library);
    if (!cache || !describe_state(state, real ? real : path, error) ||
        (!is_compiled && !describe_state(state, plugin->library, error)))
        return false;
    g_autofree char *output = plugin_cache_path(cache, real ? real : path, state->str, ".las");
    if (!g_file_test(output, G_FILE_TEST_EXISTS)) {
        plugin_cache_drop_others(output);
        if (!reading_convert(reader, path, output, &(stp_progress){say_progress, NULL}, error))
            return false;
    }
    say(SAYS_CONVERTED, output);
    return true;
}

// Whether one of its readers claims the file.
static bool offer(const stp_plugin *plugin, const char *path, GString *extensions) {
    for (const stp_reader *reader = plugin->readers; reader < plugin->readers + plugin->reader_count;
         reader++) {
        g_string_append_printf(extensions, "|%s", reader->extensions);
        if (!path || !has_extension_among(path, reader->extensions))
            continue;
        stp_error error;
        say(SAYS_READING, plugin->path);
        if (!convert(plugin, reader, path, &error))
            say(SAYS_FAILED, error.message);
        return true;
    }
    return false;
}

int main(int count, char **arguments) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // What a plug-in prints must not pass for an answer.
    channel = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    g_auto(GStrv) installed = stp_plugin_list();
    g_autoptr(GString) extensions = g_string_new(NULL);
    bool claimed = false;
    for (char **path = installed; *path && !claimed; path++) {
        g_autofree char *message = NULL;
        stp_plugin *plugin = stp_plugin_load(*path, &message);
        if (plugin)
            claimed = offer(plugin, count > 1 ? arguments[1] : NULL, extensions);
        else
            say(SAYS_UNUSABLE, *path);
        stp_plugin_free(plugin);
    }
    if (count == 1)
        say(SAYS_EXTENSIONS, extensions->str);
    return EXIT_SUCCESS;
}
