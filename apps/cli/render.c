// `stippel render`, and `stippel demo`, which is the same with a generated scene.
#include "cli/commands.h"
#include "cli/film.h"
#include "cli/output_name.h"
#include "cli/terminal.h"

#include <string.h>

enum { DEFAULT_WIDTH = 1920, DEFAULT_HEIGHT = 1080 };

typedef struct {
    settings chosen;
    char *output;
    film motion;
    gboolean timings, replace;
    char **files;
    const char *demo;

    gint64 start;
    progress_bar bar;
    opened_inputs inputs;
    stp_renderer *renderer;
    stp_picture picture;
} render_job;

static double seconds_since(gint64 start) {
    return (double)(g_get_monotonic_time() - start) / 1e6;
}

static bool draw_frame(render_job *job, int number, stp_frame_result *result, stp_error *error) {
    stp_frame frame = {.camera = film_camera(&job->motion, number),
                       .style = job->chosen.style,
                       .scale = job->chosen.scale,
                       .progress = number == 0 ? &job->bar.progress : NULL};
    if (number > 0)
        stp_scene_advance(job->inputs.scene, 1 / job->motion.rate);
    return stp_renderer_draw(job->renderer, &frame, &job->picture, result, error);
}

// For timing, the first view is drawn once more after the others, so that the time of a frame holds no
// loading.
static bool draw_frames(render_job *job, stp_error *error) {
    film *motion = &job->motion;
    stp_camera camera;
    stp_frame_result first, result;
    double aspect = (double)job->picture.width / job->picture.height;
    settings_camera(&job->chosen, job->inputs.scene, aspect, &camera);
    if (film_turns(motion, &job->inputs.shown) && !settings_place_camera(&job->chosen))
        stp_scene_frame_turn(job->inputs.scene, &job->chosen.style, &camera, aspect);
    if (!film_plan(motion, &job->chosen, &job->inputs.shown, &camera, error) ||
        !draw_frame(job, 0, &first, error))
        return false;
    double complete_s = seconds_since(job->start), total_ms = 0;
    if (first.filtered_out) {
        progress_bar_clear(&job->bar);
        print_message("no point in the picture passes the filter");
    }
    stp_scene_summary summary;
    stp_scene_summarize(job->inputs.scene, &summary);
    if (summary.points == 0 && summary.triangles > 0 &&
        (job->chosen.style.where[0] || strcmp(job->chosen.style.color, "auto") != 0))
        print_message("--color and --where work on points, and there are none; a mesh takes --solid-color");
    if (!film_save(motion, job->inputs.scene, job->output, 0, &job->picture, error))
        return false;
    int frames = job->timings ? motion->frames : motion->frames - 1;
    job->bar.label = "Drawing";
    for (int i = 1; i <= frames; i++) {
        if (!draw_frame(job, i, &result, error) ||
            (i < motion->frames &&
             !film_save(motion, job->inputs.scene, job->output, i, &job->picture, error)))
            return false;
        total_ms += result.milliseconds;
        if (job->bar.progress.report)
            job->bar.progress.report(&job->bar, (double)i / frames);
    }
    progress_bar_clear(&job->bar);
    film_report_leftovers(motion, job->output);
    if (job->timings) {
        print_json_line(json_pack("{sf sf sf sI ss}", "first_picture_s", complete_s, "complete_s", complete_s,
                                  "frame_ms", frames > 0 ? total_ms / frames : first.milliseconds,
                                  "points_drawn", (json_int_t)first.points_drawn, "renderer",
                                  stp_renderer_name(job->renderer)),
                        5);
    }
    return true;
}

static bool nothing_is_whole(stp_scene *scene) {
    stp_scene_summary summary;
    stp_scene_summarize(scene, &summary);
    stp_layer_info layer;
    bool lost = summary.points > 0 && summary.points_read == 0;
    for (size_t i = 0; !lost && stp_scene_layer(scene, i, &layer); i++)
        lost = layer.kind == STP_LAYER_MISSING;
    return lost && !summary.has_content;
}

// The scene as the options have made it, with the camera that a picture would have.
static bool save_scene(render_job *job, stp_error *error) {
    stp_presentation *shown = &job->inputs.shown;
    const settings *chosen = &job->chosen;
    shown->style = chosen->style;
    shown->width = chosen->width;
    shown->height = chosen->height;
    shown->scale = chosen->scale;
    shown->has_camera = settings_camera(chosen, job->inputs.scene,
                                        (double)job->picture.width / job->picture.height, &shown->camera);
    return (job->replace || stp_scene_check_save(job->inputs.scene, shown, job->output, error)) &&
           stp_scene_save(job->inputs.scene, shown, job->output, error);
}

static int run(render_job *job) {
    bool saves_scene = job->output && has_extension(job->output, ".stippel");
    if (job->output && !has_extension(job->output, ".png") && !stp_names_video(job->output) && !saves_scene)
        return print_usage_error("%s: the name has to end in .png for pictures, .mp4, .mov, .mkv, .webm or "
                                 ".gif for a video, or .stippel for the scene",
                                 job->output);
    if (!film_check(&job->motion, job->output))
        return EXIT_USAGE;
    settings *chosen = &job->chosen;
    stp_error error;
    for (char **file = job->files; saves_scene && *file; file++)
        if (is_same_file(*file, job->output))
            return print_usage_error("%s: it is one of the inputs, and will not be replaced", job->output);
    if (job->output && !check_folder_exists(job->output, &error))
        return print_error(&error);
    progress_bar_start(&job->bar, "Reading");
    bool ready = inputs_open(&job->inputs, chosen, job->demo, job->files, true, &job->bar.progress, &error) &&
                 stp_picture_create(&job->picture, chosen->width ? chosen->width : DEFAULT_WIDTH,
                                    chosen->height ? chosen->height : DEFAULT_HEIGHT, &error) &&
                 stp_scene_check_style(job->inputs.scene, &chosen->style, &error) &&
                 (job->renderer = stp_renderer_create(job->inputs.scene, chosen->backend, &error)) &&
                 stp_scene_load(job->inputs.scene, &job->bar.progress, &error);
    bool empty = ready && !saves_scene && nothing_is_whole(job->inputs.scene),
         done = ready && !empty && (saves_scene ? save_scene : draw_frames)(job, &error);
    progress_bar_clear(&job->bar);
    int status = ready ? inputs_report(&job->inputs) : EXIT_SUCCESS;
    if (!done)
        status = empty ? EXIT_FAILED : print_filter_error(&error, chosen->style.where);
    stp_renderer_destroy(job->renderer);
    stp_picture_free(&job->picture);
    inputs_close(&job->inputs);
    return status;
}

static bool parse(render_job *job, const char *parameters, const char *summary, char ***arguments) {
    *job = (render_job){.chosen = settings_default(), .start = g_get_monotonic_time()};
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &job->output,
         "The picture to write (default size: 1920x1080), a video such as OUT.mp4, or the scene as "
         "OUT.stippel",
         "OUT.png"},
        {"replace", 0, 0, G_OPTION_ARG_NONE, &job->replace,
         "Replace OUT.stippel even if something in it is lost", NULL},
        {"timings", 0, 0, G_OPTION_ARG_NONE, &job->timings, "Print how long things took, as JSON", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) parser = g_option_context_new(parameters);
    g_option_context_set_summary(parser, summary);
    settings_add_view_options(parser, &job->chosen);
    settings_add_machine_options(parser, &job->chosen);
    film_add_options(parser, &job->motion);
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
                 : !job.output && !film_is_wanted(&job.motion) && !job.timings
                     ? print_usage_error("render needs -o OUT.png")
                     : run(&job);
    film_free(&job.motion);
    g_free(job.output);
    return status;
}

static int save_demo_points(const render_job *job) {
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
    job->demo = job->files[0] ? *job->files++ : stp_demo_names()[0];
    if (job->files[0])
        return print_usage_error("demo takes one name");
    if (!g_strv_contains(stp_demo_names(), job->demo))
        return print_usage_error("there is no demo \"%s\"; there is: %s", job->demo, names);
    if (job->output && (has_extension(job->output, ".las") || has_extension(job->output, ".laz")))
        return save_demo_points(job);
    if (job->output && stp_names_mesh_output(job->output))
        return inputs_export_meshes(&job->chosen, job->demo, job->files, job->output);
    return job->output || film_is_wanted(&job->motion) ? run(job) : open_demo(job->demo, given);
}

int command_demo(char ***arguments) {
    g_auto(GStrv) given = g_strdupv(*arguments + 1);
    g_autofree char *names = g_strjoinv(", ", (char **)stp_demo_names());
    g_autofree char *summary = g_strdup_printf("Opens generated data in the window, or writes it with -o as "
                                               "render or convert would.\nNAME is one of: %s.",
                                               names);
    render_job job;
    int status =
        parse(&job, "[NAME] [-o OUT]", summary, arguments) ? run_demo(&job, names, given) : EXIT_USAGE;
    film_free(&job.motion);
    g_free(job.output);
    return status;
}
