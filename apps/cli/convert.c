#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/sources.h"
#include "cli/terminal.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    char *output, *where, *crop, *to_crs, *tile, *scale;
    gboolean replace_tiles;
} convert_arguments;

// Both lead to points that count twice, now or when the folder is next opened.
static void warn_of_doubles(char **paths, const char *output) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    g_autofree char *whole_output = g_canonicalize_filename(output, NULL);
    for (bool warned = false; *paths; paths++) {
        g_autofree char *whole = g_canonicalize_filename(*paths, NULL),
                        *inside = g_strconcat(whole, "/", NULL);
        if (g_str_has_prefix(whole_output, inside) ||
            (strcmp(whole_output, whole) == 0 && g_file_test(whole, G_FILE_TEST_IS_DIR)))
            print_message("%s lies in the input folder %s, which now holds its points twice", output, *paths);
        g_auto(GStrv) files = stp_list_files(*paths, NULL);
        for (char **file = files; !warned && file && *file; file++) {
            char *real = realpath(*file, NULL);
            if ((warned = real && !g_hash_table_add(seen, real)))
                print_message("%s is among the inputs twice, and so are its points in the output", *file);
        }
    }
}

int convert_and_report(stp_source *const *sources, size_t count, const char *output,
                       stp_convert_options options) {
    progress_bar bar;
    progress_bar_start(&bar, "Converting");
    options.progress = &bar.progress;
    stp_convert_result result;
    stp_error error;
    bool done = stp_convert(sources, count, output, &options, &result, &error);
    progress_bar_clear(&bar);
    if (!done)
        return print_filter_error(&error, options.where);
    int status = report_damage(sources, count);
    if (result.note[0])
        print_message("%s", result.note);
    char points[STP_COUNT_TEXT_SIZE], files[STP_COUNT_TEXT_SIZE];
    stp_format_count(points, result.points);
    if (options.tile_size > 0)
        print_message("wrote %s points in %s tile%s", points, stp_format_count(files, result.files),
                      result.files == 1 ? "" : "s");
    else if (result.points == 0 || options.where || options.crop)
        print_message("wrote %s point%s", points, result.points == 1 ? "" : "s");
    return status;
}

static int run(settings *chosen, const convert_arguments *given, char **paths) {
    stp_convert_options options = {.where = given->where,
                                   .crop = given->crop,
                                   .to_crs = given->to_crs,
                                   .replace_tiles = given->replace_tiles};
    if (!paths[0] || !given->output)
        return print_usage_error("convert needs %s", paths[0] ? "-o OUT" : "a file");
    const bool to_volume = stp_names_volume_output(given->output),
               to_mesh = stp_names_mesh_output(given->output);
    if ((to_volume || to_mesh) &&
        (given->where || given->crop || given->to_crs || given->tile || given->scale))
        return print_usage_error("--where, --crop, --to-crs, --tile and --scale work on points, not on %s",
                                 to_mesh ? "meshes" : "volumes");
    if (to_volume)
        return convert_volume(chosen, paths, given->output);
    if (settings_identify(chosen, paths[0]) == STP_FILE_VOLUME) {
        print_message("%s: it is a volume, which converts only to .nii, .nii.gz or .nrrd", paths[0]);
        return EXIT_FAILED;
    }
    if (to_mesh)
        return inputs_export_meshes(chosen, NULL, paths, given->output);
    if (!parse_positive("--tile", given->tile, &options.tile_size) ||
        !parse_positive("--scale", given->scale, &options.scale))
        return EXIT_USAGE;
    stp_error error;
    stp_context *context = settings_context(chosen, paths, &error);
    if (!context)
        return print_error(&error);
    GPtrArray *sources = g_ptr_array_new_with_free_func((GDestroyNotify)stp_source_close);
    progress_bar bar;
    progress_bar_start(&bar, "Opening");
    int status = open_sources(context, paths, sources, &bar.progress);
    progress_bar_clear(&bar);
    if (status == EXIT_SUCCESS || status == EXIT_DAMAGED)
        status = worse_status(
            status, convert_and_report((stp_source **)sources->pdata, sources->len, given->output, options));
    if (status == EXIT_SUCCESS || status == EXIT_DAMAGED)
        warn_of_doubles(paths, given->output);
    g_ptr_array_unref(sources);
    stp_context_destroy(context);
    return status;
}

int command_convert(char ***arguments) {
    settings chosen = settings_default();
    convert_arguments given = {0};
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &given.output,
         "The file to write: .las, .laz or .copc.laz; for meshes .ply, .obj or .stl; for a volume .nii, "
         ".nii.gz or .nrrd",
         "OUT"},
        {"where", 0, 0, G_OPTION_ARG_FILENAME, &given.where, stp_style_option("where")->help, "EXPR"},
        {"crop", 0, 0, G_OPTION_ARG_FILENAME, &given.crop,
         "Only the points in XMIN,YMIN,XMAX,YMAX, in XMIN,YMIN,ZMIN,XMAX,YMAX,ZMAX or in a GeoJSON file's "
         "polygons",
         "AREA"},
        {"to-crs", 0, 0, G_OPTION_ARG_FILENAME, &given.to_crs,
         "Reproject into this system, such as EPSG:25832", "CRS"},
        {"tile", 0, 0, G_OPTION_ARG_FILENAME, &given.tile,
         "Write square tiles of this size, named OUT_X_Y; OUT may also be a folder", "SIZE"},
        {"replace-tiles", 0, 0, G_OPTION_ARG_NONE, &given.replace_tiles,
         "Replace existing tiles that hold other points", NULL},
        {"scale", 0, 0, G_OPTION_ARG_FILENAME, &given.scale,
         "Round coordinates to this step (default: lose nothing)", "STEP"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) parser = g_option_context_new("FILE... -o OUT");
    g_option_context_set_summary(
        parser, "Writes the points of all files into one or into tiles, their meshes into one, or a volume.");
    settings_add_machine_options(parser, &chosen);
    settings_add_layer_options(parser, &chosen, (const char *[]){"solid-color", "texture", "up", NULL});
    g_option_context_add_main_entries(parser, entries, NULL);
    int status =
        settings_parse(parser, &chosen, arguments) ? run(&chosen, &given, *arguments + 1) : EXIT_USAGE;
    for (const GOptionEntry *entry = entries; entry->long_name; entry++)
        if (entry->arg == G_OPTION_ARG_FILENAME)
            g_free(*(char **)entry->arg_data);
    return status;
}
