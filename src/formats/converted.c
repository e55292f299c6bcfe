#include "formats/converted.h"

#include "base/path.h"
#include "stippel/plugin_loading.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOOK_UP_MS = 100 };

// The last line that starts with `word`, without that. NULL if there is none.
static char *last_said(const GString *said, const char *word) {
    g_autofree char *start = g_strconcat("\n", word, NULL);
    const char *line = g_strrstr(said->str, start), *text = line ? line + strlen(start) : NULL;
    return text ? g_strndup(text, strcspn(text, "\n")) : NULL;
}

// False when the user cancels.
static bool listen_to(int pipe, GString *said, const stp_progress *progress, stp_error *error) {
    for (;;) {
        char piece[4096];
        if (poll(&(struct pollfd){.fd = pipe, .events = POLLIN}, 1, LOOK_UP_MS) > 0) {
            const ssize_t size = read(pipe, piece, sizeof piece);
            if (size == 0 || (size < 0 && errno != EINTR))
                return true;
            g_string_append_len(said, piece, MAX(size, 0));
        }
        g_autofree char *fraction = last_said(said, SAYS_PROGRESS);
        if (!progress_report(progress, fraction ? g_ascii_strtod(fraction, NULL) : 0, error))
            return false;
    }
}

// `path` may be NULL. `status` is as from waitpid.
static bool ask_readers(const char *path, GString *said, int *status, const stp_progress *progress,
                        stp_error *error) {
    g_auto(GStrv) installed = stp_plugin_list();
    if (!installed[0])
        return true;
    g_autofree char *program = path_beside_program("stippel-reader");
    g_autoptr(GError) failure = NULL;
    GPid process = 0;
    int pipe = -1;
    if (!g_spawn_async_with_pipes(NULL, (char *[]){program, (char *)path, NULL}, NULL,
                                  G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &process, NULL, &pipe, NULL,
                                  &failure))
        return FAIL(error, STP_ERROR_IO, "%s: cannot ask the plug-ins: %s", path ? path : program,
                    failure->message);
    g_string_append_c(said, '\n');
    const bool heard = listen_to(pipe, said, progress, error);
    if (!heard)
        kill(process, SIGKILL);
    close(pipe);
    while (waitpid(process, status, 0) < 0 && errno == EINTR)
        continue;
    return heard;
}

// It is held, to outlast a clearing of the cache, and so that the path is free to name the original: scenes
// store that, and no output may replace it.
static bool stand_in(byte_source *bytes, const char *path, stp_error *error) {
    byte_source copy;
    const bool opened = byte_source_open(&copy, path, error) && byte_source_hold(&copy, error);
    if (opened) {
        const byte_source original = *bytes;
        *bytes = copy;
        bytes->path = original.path;
        bytes->name = original.name;
        copy.held = false;
    }
    byte_source_close(&copy);
    return opened;
}

conversion converted_open(byte_source *bytes, const stp_progress *progress, stp_error *error) {
    g_autoptr(GString) said = g_string_new(NULL);
    int status = 0;
    if (!ask_readers(bytes->path, said, &status, progress, error))
        return CONVERSION_FAILED;
    g_autofree char *converted = last_said(said, SAYS_CONVERTED), *failure = last_said(said, SAYS_FAILED),
                    *plugin = last_said(said, SAYS_READING), *unusable = last_said(said, SAYS_UNUSABLE);
    if (converted)
        return stand_in(bytes, converted, error) ? CONVERTED : CONVERSION_FAILED;
    if (failure)
        error_set(error, STP_ERROR_FORMAT, "%s: %s", bytes->name, failure);
    else if (plugin)
        error_set(error, STP_ERROR_FORMAT, "%s: the plug-in %s crashed while reading it (%s)", bytes->name,
                  plugin, WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status)) : "it called exit");
    else if (unusable)
        error_set(error, STP_ERROR_FORMAT,
                  "%s: not a LAS or LAZ file, and the plug-in %s cannot be used; \"stippel plugin\" says why",
                  bytes->name, unusable);
    return failure || plugin || unusable ? CONVERSION_FAILED : NO_READER;
}

char *converted_extensions(void) {
    g_autoptr(GString) said = g_string_new(NULL);
    ask_readers(NULL, said, NULL, NULL, NULL);
    return last_said(said, SAYS_EXTENSIONS);
}

bool has_extension_among(const char *path, const char *extensions) {
    g_autofree char *name = g_ascii_strdown(path, -1), *lower = g_ascii_strdown(extensions, -1);
    g_auto(GStrv) list = g_strsplit(lower, "|", -1);
    for (char **extension = list; *extension; extension++)
        if (**extension && g_str_has_suffix(name, *extension))
            return true;
    return false;
}
