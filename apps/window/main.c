// stippel-window: reads the options, finds the display, and runs one window.
#include "window/opening.h"
#include "window/window.h"

#include <glib-unix.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { SERVER_GRACE_S = 2 };

typedef struct {
    settings chosen;
    char **arguments; // the program's name, then the files
    char *demo;
    gboolean print_timings;
    stp_context *context;
    timings times;
    window *shown;
} program;

static bool parse(program *self) {
    const GOptionEntry entries[] = {
        {"demo", 0, 0, G_OPTION_ARG_FILENAME, &self->demo,
         "Open generated data: town, shapes, phantom, spheres or rays", "NAME"},
        {"timings", 0, 0, G_OPTION_ARG_NONE, &self->print_timings,
         "On exit, print how long things took, as JSON", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) parser = g_option_context_new("[FILE...]");
    g_option_context_set_summary(parser, "Shows point clouds, meshes, volumes, GeoJSON and scene files in a "
                                         "window. A FILE may be a folder or a URL.");
    settings_add_view_options(parser, &self->chosen);
    settings_add_machine_options(parser, &self->chosen);
    g_option_context_add_main_entries(parser, entries, NULL);
    if (!settings_parse(parser, &self->chosen, &self->arguments))
        return false;
    if (self->demo && !g_strv_contains(stp_demo_names(), self->demo)) {
        g_autofree char *names = g_strjoinv(", ", (char **)stp_demo_names());
        g_printerr("stippel: there is no demo \"%s\"; choose from: %s\n", self->demo, names);
        return false;
    }
    return true;
}

static void on_activate(GtkApplication *application, program *self) {
    if (self->shown)
        return;
    self->shown = window_create(application, &self->chosen, self->context, &self->times);
    if (!self->shown)
        return;
    open_demo_and_paths(self->shown->model, self->demo, (const char *const *)self->arguments + 1,
                        &self->chosen.volume);
    window_present(self->shown);
}

static gboolean on_signal(void *application) {
    g_application_quit(application);
    return G_SOURCE_CONTINUE;
}

static void leave(int signal_number) {
    (void)signal_number;
    _exit(EXIT_SUCCESS);
}

// Not every wait for a server can be cancelled. Leaving is safe, since files appear only when complete.
static void leave_soon(void) {
    (void)fflush(stdout);
    (void)signal(SIGALRM, leave);
    alarm(SERVER_GRACE_S);
}

static int run(program *self) {
    if (!parse(self))
        return EXIT_USAGE;
    stp_error error;
    self->context = settings_context(&self->chosen, self->arguments + 1, &error);
    if (!self->context) {
        g_printerr("stippel: %s\n", error.message);
        return error.code == STP_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILED;
    }
    if (!gtk_init_check(NULL, NULL)) {
        g_printerr("stippel: there is no display to open a window on; \"stippel render FILE -o OUT.png\" "
                   "draws a picture without one\n");
        return EXIT_FAILED;
    }
    g_autoptr(GtkApplication) application = gtk_application_new(NULL, G_APPLICATION_NON_UNIQUE);
    g_signal_connect(application, "activate", G_CALLBACK(on_activate), self);
    guint interrupt = g_unix_signal_add(SIGINT, on_signal, application);
    guint terminate = g_unix_signal_add(SIGTERM, on_signal, application);
    g_application_run(G_APPLICATION(application), 0, NULL);
    // From here on a second signal ends the program, should a dead network drive hold up a thread.
    g_source_remove(interrupt);
    g_source_remove(terminate);
    if (!self->shown) {
        g_printerr("stippel: the system has no threads or memory left for a window\n");
        return EXIT_FAILED;
    }
    if (self->print_timings)
        timings_print(&self->times);
    if (self->shown->model->used_network)
        leave_soon();
    window_destroy(self->shown);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    (void)argc;
    program self = {.chosen = settings_default(), .times.started = g_get_monotonic_time()};
    // Numbers keep their decimal point, as on the command line and in the files.
    (void)setlocale(LC_ALL, "");
    (void)setlocale(LC_NUMERIC, "C");
    gtk_disable_setlocale();
    g_set_prgname("stippel");
    self.arguments = g_strdupv(argv);
    int status = run(&self);
    g_clear_pointer(&self.context, stp_context_destroy);
    g_strfreev(self.arguments);
    g_free(self.demo);
    return status;
}
