// `stippel convert` for a volume.
#include "cli/commands.h"
#include "cli/terminal.h"

#include <stdlib.h>

int convert_volume(const settings *chosen, char **paths, const char *output) {
    if (paths[1])
        return print_usage_error("volumes are converted one at a time; for DICOM slices, give their folder");
    if (settings_identify(chosen, paths[0]) != STP_FILE_VOLUME && g_file_test(paths[0], G_FILE_TEST_EXISTS)) {
        print_message("%s: it is no volume, so it cannot become %s; for a file without a header, give --raw",
                      paths[0], output);
        return EXIT_FAILED;
    }
    stp_error error;
    stp_context *context = settings_context(chosen, paths, &error);
    if (!context)
        return print_error(&error);
    stp_volume *volume = open_volume_and_warn(context, paths[0], &chosen->volume);
    int status = EXIT_FAILED;
    if (volume) {
        char note[512];
        progress_bar bar;
        progress_bar_start(&bar, "Converting");
        bool saved = stp_volume_save(context, volume, output, &bar.progress, note, &error);
        progress_bar_clear(&bar);
        status = saved ? EXIT_SUCCESS : print_error(&error);
        if (note[0])
            print_message("%s", note);
    }
    stp_volume_close(volume);
    stp_context_destroy(context);
    return status;
}
