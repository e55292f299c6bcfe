#include "cli/sources.h"

#include "cli/terminal.h"

int open_sources(stp_context *context, char **paths, GPtrArray *sources, const stp_progress *progress) {
    int status = EXIT_SUCCESS;
    for (; *paths; paths++) {
        stp_error error;
        g_auto(GStrv) files = stp_list_files(*paths, &error);
        if (!files)
            return print_error(&error);
        guint before = sources->len;
        for (char **file = files; *file; file++) {
            stp_source *source = stp_source_open(context, *file, progress, &error);
            if (source)
                g_ptr_array_add(sources, source);
            else
                status = print_error(&error) == EXIT_FAILED ? EXIT_DAMAGED : status;
        }
        if (sources->len == before)
            return EXIT_FAILED;
    }
    return status;
}

int report_damage(stp_source *const *sources, size_t count) {
    int status = EXIT_SUCCESS;
    stp_error error;
    for (size_t i = 0; i < count; i++) {
        if (stp_source_damage(sources[i], &error)) {
            print_error(&error);
            status = EXIT_DAMAGED;
        }
    }
    return status;
}
