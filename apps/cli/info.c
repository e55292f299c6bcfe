#include "cli/info.h"

#include "cli/commands.h"
#include "cli/terminal.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    const settings *chosen;
    stp_context *context;
    gboolean json, stats;
    char *where;
    int described;
} info_job;

static void adopt_statistics(file_report *report) {
    stp_source_info *info = &report->info;
    info->points = report->statistics->points;
    for (int axis = 0; axis < 3; axis++) {
        const double *range = report->statistics->ranges[axis];
        double slack = fabs(info->scale[axis]);
        report->outside_header_bounds |=
            range[0] < info->min[axis] - slack || range[1] > info->max[axis] + slack;
        info->min[axis] = range[0];
        info->max[axis] = range[1];
    }
}

static int describe_points(info_job *job, const char *path) {
    stp_error error;
    progress_bar bar;
    progress_bar_start(&bar, "Reading");
    stp_source *source = stp_source_open(job->context, path, &bar.progress, &error);
    stp_statistics *statistics =
        source && job->stats ? stp_source_statistics(source, job->where, &bar.progress, &error) : NULL;
    progress_bar_clear(&bar);
    if (!source || (job->stats && !statistics)) {
        stp_source_close(source);
        return print_filter_error(&error, job->where);
    }
    bool damaged = stp_source_damage(source, &error);
    file_report report = {source, stp_source_describe(source),   stp_source_crs(source), statistics,
                          false,  damaged ? error.message : NULL};
    bool nothing_whole =
        damaged && !job->where && statistics && statistics->points == 0 && report.info.points > 0;
    if (statistics)
        adopt_statistics(&report);
    if (!nothing_whole) {
        if (!job->json && job->described++ > 0)
            putchar('\n');
        (job->json ? print_report_json : print_report_text)(&report);
    }
    if (damaged)
        print_error(&error);
    stp_statistics_free(statistics);
    stp_source_close(source);
    return nothing_whole ? EXIT_FAILED : damaged ? EXIT_DAMAGED : EXIT_SUCCESS;
}

static int describe(info_job *job, const char *path) {
    stp_file_kind kind = settings_identify(job->chosen, path);
    if (kind == STP_FILE_POINTS || kind == STP_FILE_SCENE)
        return describe_points(job, path);
    if (job->where)
        return print_usage_error("%s: --where works on points, and it holds none", path);
    if (!job->json && job->described++ > 0)
        putchar('\n');
    if (kind == STP_FILE_VOLUME)
        return describe_volume(job->context, path, &job->chosen->volume, job->json);
    return (kind == STP_FILE_MESH ? describe_mesh : describe_overlay)(job->context, path, job->json);
}

// A scene file stands for the files that it names.
static int describe_all(info_job *job, char *const *paths, bool in_scene) {
    int status = EXIT_SUCCESS;
    for (; *paths; paths++) {
        stp_error error;
        bool is_scene = !in_scene && stp_identify(*paths) == STP_FILE_SCENE;
        stp_scene_file *scene = is_scene ? stp_scene_file_read(*paths, &error) : NULL;
        g_auto(GStrv) files = scene      ? stp_scene_file_inputs(scene)
                              : is_scene ? NULL
                                         : stp_list_files(*paths, &error);
        stp_scene_file_free(scene);
        if (!files)
            status = worse_status(status, print_error(&error));
        else if (is_scene && !files[0])
            print_message("%s: the scene names no data file", *paths);
        else if (is_scene)
            status = worse_status(status, describe_all(job, files, true));
        for (char **file = files; !is_scene && file && *file; file++)
            status = worse_status(status, describe(job, *file));
    }
    return status;
}

int command_info(char ***arguments) {
    settings chosen = settings_default();
    info_job job = {.chosen = &chosen};
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &job.json, "Print one JSON object for each file, on one line",
         NULL},
        {"stats", 0, 0, G_OPTION_ARG_NONE, &job.stats,
         "Read every field of every point, for ranges and counts", NULL},
        {"where", 0, 0, G_OPTION_ARG_FILENAME, &job.where,
         "As --stats, for the points for which this holds, such as 'class == 2'", "EXPR"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) parser = g_option_context_new("FILE...");
    g_option_context_set_summary(parser, "Describes files, or every file in a folder.");
    settings_add_machine_options(parser, &chosen);
    g_option_context_add_main_entries(parser, entries, NULL);
    bool parsed = settings_parse(parser, &chosen, arguments);
    g_autofree char *where = job.where;
    stp_error error;
    if (!parsed)
        return EXIT_USAGE;
    if (where && !stp_style_set(&chosen.style, "where", where, &error))
        return print_filter_error(&error, where);
    if (!(*arguments)[1])
        return print_usage_error("info needs a file");
    job.stats |= where != NULL;
    job.context = settings_context(&chosen, *arguments + 1, &error);
    if (!job.context)
        return print_error(&error);
    int status = describe_all(&job, *arguments + 1, false);
    stp_context_destroy(job.context);
    return status;
}
