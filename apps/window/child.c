#include "window/child.h"

#include "window/task.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MS = 100, EXIT_POLL_MS = 5, GRACE_MS = 1000, MOST_MESSAGE_BYTES = 16384 };
enum { OUTPUT, ERRORS, STREAMS };

typedef struct {
    struct pollfd pipes[STREAMS];
    GString *lines[STREAMS]; // that have not ended yet
    GString *messages;
    char *last_output;
    double fraction;
    child_stage *stage;
} listener;

// A plug-in may print for every point. The start has a compiler's first error, and the end a run's last word.
static void add_message(listener *self, const char *line) {
    g_string_append_printf(self->messages, "%s\n",
                           g_str_has_prefix(line, "stippel: ") ? strchr(line, ' ') + 1 : line);
    if (self->messages->len <= MOST_MESSAGE_BYTES)
        return;
    g_string_erase(self->messages, MOST_MESSAGE_BYTES / 2,
                   (gssize)self->messages->len - MOST_MESSAGE_BYTES * 3 / 4);
    g_string_insert(self->messages, MOST_MESSAGE_BYTES / 2, "\n…\n");
}

static void end_line(listener *self, int stream) {
    const char *line = self->lines[stream]->str;
    if (stream == OUTPUT) {
        if (self->last_output)
            add_message(self, self->last_output);
        g_free(self->last_output);
        self->last_output = g_strdup(line);
    } else if (g_str_has_prefix(line, "progress ")) {
        char *rest = NULL;
        self->fraction = g_ascii_strtod(strchr(line, ' '), &rest);
        g_autofree char *label = g_strstrip(g_utf8_make_valid(rest, -1));
        if (self->stage)
            atomic_store(self->stage, g_intern_string(label));
    } else {
        add_message(self, line);
    }
    g_string_truncate(self->lines[stream], 0);
}

// False if nothing came in that time.
static bool listen_for(listener *self, int milliseconds) {
    if (poll(self->pipes, STREAMS, milliseconds) <= 0)
        return false;
    for (int stream = 0; stream < STREAMS; stream++) {
        if (!self->pipes[stream].revents)
            continue;
        char bytes[4096];
        ssize_t count = read(self->pipes[stream].fd, bytes, sizeof bytes);
        for (ssize_t i = 0; i < count; i++) {
            if (bytes[i] == '\n')
                end_line(self, stream);
            else
                g_string_append_c(self->lines[stream], bytes[i]);
        }
        if (count <= 0) {
            close(self->pipes[stream].fd);
            self->pipes[stream].fd = -1;
        }
    }
    return true;
}

// In a group of its own, so that a compiler stops with it. It does not outlive a window that is killed.
static void prepare_child(void *unused) {
    (void)unused;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static bool spawn(listener *self, const char *const *arguments, const char *folder, GPid *child) {
    g_autofree char *own = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *beside = g_path_get_dirname(own ? own : ".");
    g_autofree char *program = g_build_filename(beside, "stippel", NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, program);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "STIPPEL_PROGRESS", "1", TRUE);
    g_autoptr(GError) error = NULL;
    if (g_spawn_async_with_pipes(folder, words, environment, G_SPAWN_DO_NOT_REAP_CHILD, prepare_child, NULL,
                                 child, NULL, &self->pipes[OUTPUT].fd, &self->pipes[ERRORS].fd, &error))
        return true;
    add_message(self, error->message);
    return false;
}

// False if it was cancelled. A plug-in in an endless loop does not heed the first signal.
static bool wait_for_end(listener *self, GPid child, const stp_progress *progress, int *status) {
    gint64 kill_at = 0;
    while (waitpid(child, status, WNOHANG) == 0) {
        listen_for(self, self->pipes[ERRORS].fd < 0 ? EXIT_POLL_MS : POLL_MS);
        if (!kill_at && !progress->report(progress->user, CLAMP(self->fraction, 0, 1))) {
            kill(-child, SIGTERM);
            kill_at = g_get_monotonic_time() + GRACE_MS * G_TIME_SPAN_MILLISECOND;
        } else if (kill_at && g_get_monotonic_time() > kill_at) {
            kill(-child, SIGKILL);
        }
    }
    while (listen_for(self, 0))
        continue;
    return !kill_at;
}

static void explain_failure(listener *self, int status) {
    if (self->last_output)
        add_message(self, self->last_output);
    if (WIFSIGNALED(status))
        g_string_append_printf(self->messages, "It crashed (%s). Nothing has changed.",
                               g_strsignal(WTERMSIG(status)));
    else if (self->messages->len == 0)
        g_string_append_printf(self->messages, "It ended with status %d.", WEXITSTATUS(status));
}

child_outcome child_run(const char *const *arguments, const char *folder, const stp_progress *progress,
                        child_stage *stage) {
    listener self = {.stage = stage,
                     .pipes = {{-1, POLLIN, 0}, {-1, POLLIN, 0}},
                     .lines = {g_string_new(NULL), g_string_new(NULL)},
                     .messages = g_string_new(NULL)};
    child_outcome outcome = {CHILD_FAILED, NULL, NULL};
    GPid child = 0;
    int status = 0;
    if (spawn(&self, arguments, folder, &child)) {
        if (!wait_for_end(&self, child, progress, &status))
            outcome.end = CHILD_CANCELLED;
        else if (WIFEXITED(status) && (WEXITSTATUS(status) == 0 || WEXITSTATUS(status) == EXIT_DAMAGED))
            outcome.end = CHILD_DONE;
    }
    for (int stream = 0; stream < STREAMS; stream++) {
        if (self.lines[stream]->len > 0)
            end_line(&self, stream);
        if (self.pipes[stream].fd >= 0)
            close(self.pipes[stream].fd);
        g_string_free(self.lines[stream], TRUE);
    }
    if (outcome.end == CHILD_FAILED)
        explain_failure(&self, status);
    outcome.output = self.last_output ? self.last_output : g_strdup("");
    outcome.messages = g_strchomp(g_utf8_make_valid(self.messages->str, -1));
    g_string_free(self.messages, TRUE);
    return outcome;
}

void child_outcome_clear(child_outcome *outcome) {
    g_clear_pointer(&outcome->output, g_free);
    g_clear_pointer(&outcome->messages, g_free);
}

typedef struct {
    char **arguments, *folder, *subject;
    child_receiver *receive;
    void *user;
    child_outcome outcome;
} child_task;

static void work(void *data, const stp_progress *progress) {
    child_task *self = data;
    self->outcome = child_run((const char *const *)self->arguments, self->folder, progress, NULL);
}

static void finish(void *data) {
    child_task *self = data;
    self->receive(self->user, self->subject, &self->outcome);
}

static void free_task(void *data) {
    child_task *self = data;
    child_outcome_clear(&self->outcome);
    g_strfreev(self->arguments);
    g_free(self->folder);
    g_free(self->subject);
    g_free(self);
}

void child_start(viewer *model, child_errand errand) {
    static const task_steps STEPS = {work, finish, free_task, true};
    child_task *self = g_new(child_task, 1);
    *self = (child_task){g_strdupv((char **)errand.arguments), g_strdup(errand.folder),
                         g_strdup(errand.subject), errand.receive, .user = errand.user};
    task_start(model, errand.title, &STEPS, self);
}
