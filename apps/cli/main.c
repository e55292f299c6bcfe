#include "cli/commands.h"
#include "cli/terminal.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name, *usage, *help;
    int (*run)(char ***arguments);
} COMMANDS[] = {
    {"info", "FILE... [--json] [--stats]", "describe files", command_info},
    {"render", "FILE... -o OUT.png", "write a picture or a video; needs no display or GPU", command_render},
    {"convert", "FILE... -o OUT [options]", "merge, filter, crop, reproject or tile points; convert meshes",
     command_convert},
    {"run", "ALGORITHM FILE... -o OUT [options]", "run an algorithm; alone, list them", command_run_or_list},
    {"plugin", "[new NAME]", "list your plug-ins, or write a new one", command_plugin},
    {"demo", "[NAME] [-o OUT]", "open generated data, or write it out", command_demo},
    {"cache", "[clear]", "show or empty the cache", command_cache},
};

static int print_help(void) {
    puts("stippel shows 3D scans of any size.\n\nUsage:");
    printf("  stippel %-36s %s\n", "[FILE...] [options]", "open the window");
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        g_autofree char *call = g_strconcat(COMMANDS[i].name, " ", COMMANDS[i].usage, NULL);
        printf("  stippel %-36s %s\n", call, COMMANDS[i].help);
    }
    puts("\nA FILE holds points (LAS, LAZ, COPC), a mesh (PLY, OBJ, STL, OFF, glTF, FBX, COLLADA, 3MF), "
         "GeoJSON\n"
         "or a .stippel scene. It may also be a folder, or an http or https URL.\n"
         "\"stippel COMMAND --help\" lists a command's options. The window takes those of render.\n"
         "Exit status: 0 done, 1 failed, 2 wrong usage, 3 done but damaged data was left out.");
    return EXIT_SUCCESS;
}

int start_window(char **arguments) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : ".");
    g_autofree char *window = g_build_filename(folder, "stippel-window", NULL);
    execv(window, arguments);
    print_message("cannot start the window, %s: %s", window, g_strerror(errno));
    return EXIT_FAILED;
}

static int run(char **arguments) {
    const char *first = arguments[1] ? arguments[1] : "";
    if (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 || strcmp(first, "help") == 0)
        return print_help();
    if (strcmp(first, "--version") == 0) {
        puts("stippel " STP_VERSION);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        if (strcmp(first, COMMANDS[i].name) != 0)
            continue;
        g_autofree char *name = g_strconcat("stippel ", first, NULL);
        g_set_prgname(name);
        g_auto(GStrv) own = g_strdupv(arguments + 1);
        return COMMANDS[i].run(&own);
    }
    g_set_prgname("stippel");
    // A bare word that names nothing is more likely a mistyped command than a file.
    if (first[0] && first[0] != '-' && !strpbrk(first, "./") && !g_file_test(first, G_FILE_TEST_EXISTS))
        return print_usage_error("\"%s\" is neither a command nor a file", first);
    return start_window(arguments);
}

int main(int count, char **arguments) {
    (void)count;
    setlocale(LC_CTYPE, "");  // numbers keep their decimal point, whatever the user's locale
    signal(SIGXFSZ, SIG_IGN); // so that a limit on the size of files is an error like a full disk
    int status = run(arguments);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    print_message("cannot write to standard output: %s", g_strerror(errno));
    return EXIT_FAILED;
}
