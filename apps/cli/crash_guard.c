#include "cli/crash_guard.h"

#include "cli/catalog.h"
#include "cli/terminal.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_FRAMES = 64 };
static const int CRASHES[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};

static GPtrArray *suspects;                 // of stp_plugin
static const stp_plugin *volatile *culprit; // in memory that both processes share

static void find_culprit(int number) {
    void *frames[MOST_FRAMES];
    Dl_info place;
    for (int frame = 0, count = backtrace(frames, MOST_FRAMES); frame < count && !*culprit; frame++)
        for (size_t i = 0; i < suspects->len && dladdr(frames[frame], &place); i++)
            if (strcmp(place.dli_fname, ((const stp_plugin *)suspects->pdata[i])->library) == 0)
                *culprit = suspects->pdata[i];
    signal(number, SIG_DFL);
    raise(number);
}

static void prepare_child(pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL); // whoever stops the command knows only of the parent
    if (getppid() != parent)
        _exit(EXIT_FAILED);
    backtrace((void *[1]){0}, 1); // the first call loads a library, which a handler must not
    for (size_t i = 0; i < G_N_ELEMENTS(CRASHES); i++)
        sigaction(CRASHES[i], &(struct sigaction){.sa_handler = find_culprit}, NULL);
}

static char *state_of(const char *output) {
    struct stat status;
    return output && stat(output, &status) == 0
               ? g_strdup_printf("%ju %jd %ld", (uintmax_t)status.st_ino, (intmax_t)status.st_mtim.tv_sec,
                                 status.st_mtim.tv_nsec)
               : NULL;
}

static void report_crash(int number, const char *written) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (*culprit)
        g_string_printf(text, "the plug-in %s crashed", (*culprit)->path);
    for (size_t i = 0; !*culprit && i < suspects->len; i++)
        g_string_append_printf(text, "%s %s", i ? " or" : "the run crashed, most likely in the plug-in",
                               ((const stp_plugin *)suspects->pdata[i])->path);
    if (isatty(STDERR_FILENO))
        progress_bar_clear(&(progress_bar){.shown = true});
    if (written)
        print_message("%s (%s); %s holds what was finished by then", text->str, g_strsignal(number), written);
    else
        print_message("%s (%s); nothing was written", text->str, g_strsignal(number));
}

static int wait_for(pid_t child, const char *output, const char *output_before) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    const int number = WTERMSIG(status);
    for (size_t i = 0; i < G_N_ELEMENTS(CRASHES); i++) {
        if (CRASHES[i] != number)
            continue;
        g_autofree char *output_now = state_of(output);
        report_crash(number, g_strcmp0(output_now, output_before) != 0 ? output : NULL);
        return EXIT_FAILED;
    }
    raise(number);
    return EXIT_FAILED;
}

void crash_guard_start(const run_arguments *given) {
    suspects = g_ptr_array_new();
    for (size_t i = 0; i < given->steps->len; i++) {
        const stp_plugin *plugin = catalog_owner(g_array_index(given->steps, step_arguments, i).algorithm);
        if (plugin && !g_ptr_array_find(suspects, plugin, NULL))
            g_ptr_array_add(suspects, (void *)plugin);
    }
    if (suspects->len == 0)
        return;
    culprit = mmap(NULL, sizeof *culprit, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    g_autofree char *output_before = state_of(given->output);
    signal(SIGCHLD, SIG_DFL); // were it ignored, the child's status would be lost
    fflush(NULL);
    const pid_t parent = getpid(), child = culprit == MAP_FAILED ? -1 : fork();
    if (child == 0)
        prepare_child(parent);
    else if (child > 0)
        _exit(wait_for(child, given->output, output_before));
}
