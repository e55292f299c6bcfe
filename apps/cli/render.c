// `stippel render`, and `stippel demo`, which is the same with generated data.
#include "cli/commands.h"
#include "cli/output_name.h"
#include "cli/terminal.h"

#include <string.h>

enum { DEFAULT_WIDTH = 1920, DEFAULT_HEIGHT = 1080, MOST_FRAMES = 100000 };

typedef struct {
    settings chosen;
    char *output;
    int turntable;
    gboolean timings;
    char **files;
    const char *demo;

    gint64 start;
    progress_bar bar;
    stp_scene *scene;
    stp_renderer *renderer;
    stp_picture picture;
} render_job;

static double seconds_since(gint64 start) {
    return (double)(g_get_monotonic_time() - start) / 1e6;
}

static bool open_inputs(render_job *job, stp_context *context, stp_error *error) {
    if (job->demo) {
        stp_source *source = stp_source_open_demo(context, job->demo, error);
        return source && stp_scene_add(job->scene, source, error);
    }
    for (char **file = job->files; *file; file++)
        if (!stp_scene_open(job->scene, *file, &job->bar.progress, error))
            return false;
    return true;
}

static bool save_frame(const render_job *job, int frame, stp_error *error) {
    if (!job->output)
        return true;
    g_autofree char *path =
        job->turntable > 0 ? numbered_name(job->output, frame, job->turntable) : g_strdup(job->output);
    return check_not_an_input(path, job->files, error) && stp_picture_save_png(&job->picture, path, error);
}

// The first view is drawn once before the turn, so that the time of a frame holds no loading.
static bool draw_frames(render_job *job, stp_error *error) {
    stp_frame frame = {.style = job->chosen.style, .progress = &job->bar.progress};
    settings_camera(&job->chosen, job->scene, (double)job->picture.width / job->picture.height,
                    &frame.camera);
    stp_frame_result first, result;
    if (!stp_renderer_draw(job->renderer, &frame, &job->picture, &first, error))
        return false;
    double complete_s = seconds_since(job->start), total_ms = 0;
    if (first.filtered_out) {
        progress_bar_clear(&job->bar);
        print_message("no point in the picture passes the filter");
    }
    if (!save_frame(job, 0, error))
        return false;
    const stp_camera start = frame.camera;
    int frames = job->timings ? job->turntable : job->turntable - 1;
    frame.progress = NULL;
    job->bar.label = "Drawing";
    for (int i = 1; i <= frames; i++) {
        frame.camera = start;
        stp_camera_orbit(&frame.camera, start.target, 360.0 * i / job->turntable, 0);
        if (!stp_renderer_draw(job->renderer, &frame, &job->picture, &result, error) ||
            (i < job->turntable && !save_frame(job, i, error)))
            return false;
        total_ms += result.milliseconds;
        if (job->bar.progress.report)
            job->bar.progress.report(&job->bar, (double)i / frames);
    }
    progress_bar_clear(&job->bar);
    if (job->timings) {
        print_json_line(json_pack("{sf sf sf sI ss}", "first_picture_s", complete_s, "complete_s", complete_s,
                                  "frame_ms", frames > 0 ? total_ms / frames : first.milliseconds,
                                  "points_drawn", (json_int_t)first.points_drawn, "renderer",
                                  stp_renderer_name(job->renderer)),
                        5);
    }
    return true;
}

static int report_layers(stp_scene *scene) {
    int status = EXIT_SUCCESS;
    stp_layer_info layer;
    for (size_t i = 0; stp_scene_layer(scene, i, &layer); i++) {
        if (layer.note[0])
            print_message("%s: %s", layer.name, layer.note);
        if (layer.problem.code != STP_OK)
            print_error(&layer.problem);
        else if (layer.points == 0)
            print_message("%s: 0 points", layer.name);
        if (layer.problem.code != STP_OK)
            status =
                worse_status(status, layer.problem.code == STP_ERROR_FORMAT ? EXIT_DAMAGED : EXIT_FAILED);
    }
    return status;
}

static bool nothing_is_whole(stp_scene *scene) {
    stp_scene_summary summary;
    stp_scene_summarize(scene, &summary);
    return summary.points > 0 && summary.points_read == 0;
}

static int run(render_job *job) {
    if (job->output && !has_extension(job->output, ".png"))
        return print_usage_error("%s: pictures are written as PNG, so the name has to end in .png",
                                 job->output);
    if (job->turntable < 0 || job->turntable > MOST_FRAMES)
        return print_usage_error("--turntable takes up to %d frames", MOST_FRAMES);
    settings *chosen = &job->chosen;
    stp_error error;
    stp_context *context = settings_context(chosen, job->demo ? NULL : job->files, &error);
    if (!context)
        return print_error(&error);
    job->scene = stp_scene_create(context, &(stp_scene_options){.only_style = &chosen->style});
    progress_bar_start(&job->bar, "Reading");
    bool ready = (!job->output || check_folder_exists(job->output, &error)) &&
                 stp_picture_create(&job->picture, chosen->width ? chosen->width : DEFAULT_WIDTH,
                                    chosen->height ? chosen->height : DEFAULT_HEIGHT, &error) &&
                 open_inputs(job, context, &error) &&
                 stp_scene_check_style(job->scene, &chosen->style, &error) &&
                 (job->renderer = stp_renderer_create(job->scene, chosen->backend, &error)) &&
                 stp_scene_load(job->scene, &job->bar.progress, &error);
    bool empty = ready && nothing_is_whole(job->scene), done = ready && !empty && draw_frames(job, &error);
    progress_bar_clear(&job->bar);
    int status = ready ? report_layers(job->scene) : EXIT_SUCCESS;
    if (!done)
        status = empty ? EXIT_FAILED : print_filter_error(&error, chosen->style.where);
    stp_renderer_destroy(job->renderer);
    stp_picture_free(&job->picture);
    stp_scene_destroy(job->scene);
    stp_context_destroy(context);
    return status;
}

static bool parse(render_job *job, const char *parameters, const char *summary, char ***arguments) {
    *job = (render_job){.chosen = settings_default(), .start = g_get_monotonic_time()};
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &job->output,
         "The picture to write (default size: 1920x1080)", "OUT.png"},
        {"turntable", 0, 0, G_OPTION_ARG_INT, &job->turntable,
         "N numbered frames around the target; without -o they are drawn and dropped", "N"},
        {"timings", 0, 0, G_OPTION_ARG_NONE, &job->timings, "Print how long things took, as JSON", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) parser = g_option_context_new(parameters);
    g_option_context_set_summary(parser, summary);
    settings_add_view_options(parser, &job->chosen);
    settings_add_machine_options(parser, &job->chosen);
    g_option_context_add_main_entries(parser, entries, NULL);
    bool parsed = settings_parse(parser, &job->chosen, arguments);
    job->files = *arguments + 1;
    return parsed;
}

int command_render(char ***arguments) {
    render_job job;
    int status = !parse(&job, "FILE... -o OUT.png",
                        "Draws files into a picture, with no display or GPU needed.", arguments)
                     ? EXIT_USAGE
                 : !job.files[0] ? print_usage_error("render needs a file")
                 : !job.output && job.turntable == 0 && !job.timings
                     ? print_usage_error("render needs -o OUT.png")
                     : run(&job);
    g_free(job.output);
    return status;
}

static int save_demo(const render_job *job) {
    stp_error error;
    stp_context *context = settings_context(&job->chosen, NULL, &error);
    stp_source *source = context ? stp_source_open_demo(context, job->demo, &error) : NULL;
    const char *where = job->chosen.style.where;
    int status = source ? convert_and_report(&source, 1, job->output,
                                             (stp_convert_options){.where = where[0] ? where : NULL})
                        : print_error(&error);
    stp_source_close(source);
    stp_context_destroy(context);
    return status;
}

// The window takes the demo's name as an option, and the other options as they were given.
static int open_demo(const char *name, char **given) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "stippel", "--demo", name, NULL);
    for (; *given; given++)
        if (strcmp(*given, name) != 0)
            g_strv_builder_add(builder, *given);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return start_window(arguments);
}

static int run_demo(render_job *job, const char *names, char **given) {
    job->demo = job->files[0] ? job->files[0] : stp_demo_names()[0];
    if (job->files[0] && job->files[1])
        return print_usage_error("demo takes one name");
    if (!g_strv_contains(stp_demo_names(), job->demo))
        return print_usage_error("there is no demo \"%s\"; there is: %s", job->demo, names);
    if (job->output && (has_extension(job->output, ".las") || has_extension(job->output, ".laz")))
        return save_demo(job);
    if (job->output && !has_extension(job->output, ".png"))
        return print_usage_error("%s: the name has to end in .png, .las, .laz or .copc.laz", job->output);
    return job->output || job->turntable != 0 ? run(job) : open_demo(job->demo, given);
}

int command_demo(char ***arguments) {
    g_auto(GStrv) given = g_strdupv(*arguments + 1);
    g_autofree char *names = g_strjoinv(", ", (char **)stp_demo_names());
    g_autofree char *summary = g_strdup_printf("Opens generated data in the window, or writes it with -o as "
                                               ".png, .las, .laz or .copc.laz.\nNAME is one of: %s.",
                                               names);
    render_job job;
    int status =
        parse(&job, "[NAME] [-o OUT]", summary, arguments) ? run_demo(&job, names, given) : EXIT_USAGE;
    g_free(job.output);
    return status;
}
