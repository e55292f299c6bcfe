#include "cli/run_inputs.h"

#include "cli/commands.h"
#include "cli/sources.h"
#include "cli/terminal.h"

int open_run_input(stp_context *context, const run_arguments *given, stp_step *first, GPtrArray *sources,
                   const stp_progress *progress) {
    char **paths = (char **)given->files->pdata;
    if (settings_identify(&given->chosen, paths[0]) != STP_FILE_VOLUME)
        return open_sources(context, paths, sources, progress);
    if (paths[1])
        return print_usage_error("a volume must be the only input; for DICOM slices, give their folder");
    first->volume = open_volume_and_warn(context, paths[0], &given->chosen.volume);
    return first->volume ? EXIT_SUCCESS : EXIT_FAILED;
}

int open_run_reference(stp_context *context, char **paths, stp_step *step, GPtrArray *sources,
                       const stp_progress *progress) {
    if (stp_identify(paths[0]) != STP_FILE_MESH)
        return open_sources(context, paths, sources, progress);
    if (paths[1])
        return print_usage_error("a mesh must be the only reference; \"stippel convert\" joins meshes");
    stp_error error;
    step->reference_mesh = stp_mesh_open(context, paths[0], progress, &error);
    return step->reference_mesh ? EXIT_SUCCESS : print_error(&error);
}

void close_run_inputs(stp_step *steps, size_t count) {
    for (size_t i = 0; i < count; i++) {
        stp_mesh_close((stp_mesh *)steps[i].reference_mesh);
        stp_volume_close((stp_volume *)steps[i].volume);
    }
}
