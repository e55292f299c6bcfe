// `stippel render`, and `stippel demo`, which is the same with a generated scene.
#include "cli/commands.h"
#include "cli/film.h"
#include "cli/interrupt.h"
#include "cli/render_tiles.h"
#include "cli/tracing.h"
#include "common/output_name.h"

#include <math.h>
#include <string.h>

enum { DEFAULT_WIDTH = 1920, DEFAULT_HEIGHT = 1080 };

typedef struct {
    settings chosen;
    char *output;
    film motion;
    tracing rays;
    batch tiles;
    gboolean timings, replace;
    char **files;
    const char *demo;

    gint64 start;
    progress_bar bar;
    opened_inputs inputs;
    stp_renderer *renderer;
    stp_picture picture;

    int frames_drawn;
    stp_frame_result first, last;
    double complete_s, later_ms; // until the first frame was drawn, and for all the others
} render_job;

static double seconds_since(gint64 start) {
    return (double)(g_get_monotonic_time() - start) / 1e6;
}

static bool draw_frame(render_job *job, int number, stp_error *error) {
    stp_frame frame = {.camera = film_camera(&job->motion, number),
                       .style = job->chosen.style,
                       .scale = job->chosen.scale,
                       .trace_seconds = job->rays.seconds,
                       .progress = number == 0 ? &job->bar.progress : NULL};
    if (stp_style_uses_rays(&frame.style))
        frame.progress = tracing_begin_frame(&job->rays, &job->bar, number, job->motion.frames);
    else if (number > 0)
        job->bar.label = "Drawing";
    if (number > 0)
        stp_scene_advance(job->inputs.scene, 1 / job->motion.rate);
    stp_frame_result result;
    if (!stp_renderer_draw(job->renderer, &frame, &job->picture, &result, error))
        return false;
    job->last = result;
    if (number == 0) {
        job->first = result;
        job->complete_s = seconds_since(job->start);
    } else {
        job->later_ms += result.milliseconds;
    }
    return true;
}

// The name is checked first, since tracing may take hours.
static bool draw_and_save(render_job *job, int number, stp_error *error) {
    bool is_kept = job->output && number < MAX(job->motion.frames, 1);
    g_autofree char *path = is_kept ? film_frame_name(&job->motion, job->output, number) : NULL;
    return (!path || (stp_scene_check_output(job->inputs.scene, path, error) &&
                      film_prepare(&job->motion, path, &job->picture, error))) &&
           draw_frame(job, number, error) &&
           (!path || film_save(&job->motion, path, job->renderer, &job->picture, error));
}

static void report_idle_options(render_job *job) {
    const stp_style *style = &job->chosen.style;
    progress_bar_clear(&job->bar);
    if (job->first.filtered_out)
        print_message("no point in the picture passes the filter");
    stp_scene_summary summary;
    stp_scene_summarize(job->inputs.scene, &summary);
    if (summary.points == 0 && summary.triangles > 0 &&
        (style->where[0] || strcmp(style->color, "auto") != 0))
        print_message("--color and --where work on points, and there are none; a mesh takes --solid-color");
    if (summary.points == 0 && summary.has_volumes &&
        (strcmp(style->colormap, "auto") != 0 ||
         (!isnan(style->range[0]) && strcmp(style->shade, "depth") != 0)))
        print_message("--colormap and --range work on points, and there are none; a volume takes "
                      "--color-curve and --window");
    if (!stp_style_uses_rays(style))
        tracing_report_idle_options(&job->rays, &job->chosen);
    else
        tracing_report_frame(style, &job->first, &summary);
    if (job->output && stp_names_float_picture(job->output) && strcmp(style->shade, "depth") == 0 &&
        job->motion.frames == 0) {
        const stp_camera camera = film_camera(&job->motion, 0);
        tracing_report_depths(job->inputs.scene, style, &camera, &job->picture);
    }
}

static void report_stop(const render_job *job) {
    g_autoptr(GString) news = g_string_new("stopped");
    if (job->motion.frames > 0)
        g_string_append_printf(news, " with frame %d of %d", job->frames_drawn, job->motion.frames);
    g_string_append_printf(news, " at %d", job->last.samples);
    if (!job->rays.time_text)
        g_string_append_printf(news, " of %d", job->last.samples_wanted);
    g_string_append(news, " samples");
    g_autofree char *path =
        job->output ? film_frame_name(&job->motion, job->output, job->frames_drawn - 1) : NULL;
    print_message("%s%s%s", news->str, path ? "; saved " : "", path ? path : "");
}

static void print_timings(const render_job *job) {
    int later_frames = job->frames_drawn - 1;
    print_json_line(
        json_pack("{sf sf sf sI ss so*}", "first_picture_s", job->complete_s, "complete_s", job->complete_s,
                  "frame_ms", later_frames > 0 ? job->later_ms / later_frames : job->first.milliseconds,
                  "points_drawn", (json_int_t)job->first.points_drawn, "renderer",
                  stp_renderer_name(job->renderer), "samples",
                  stp_style_uses_rays(&job->chosen.style) ? json_integer(job->first.samples) : NULL),
        5);
}

static bool plan_frames(render_job *job, stp_error *error) {
    stp_camera camera;
    stp_scene_summary summary;
    stp_scene_summarize(job->inputs.scene, &summary);
    if (summary.sliced && job->output && stp_names_float_picture(job->output))
        return refuse_usage(error, "%s: slices have no depth or light to save as floats", job->output);
    double aspect = (double)job->picture.width / job->picture.height;
    settings_camera(&job->chosen, job->inputs.scene, aspect, &camera);
    if (film_turns(&job->motion, &job->inputs.shown) && !settings_place_camera(&job->chosen))
        stp_scene_frame_turn(job->inputs.scene, &job->chosen.style, &camera, aspect);
    return film_plan(&job->motion, &job->chosen, &job->inputs.shown, &camera, error);
}

// To time a film without rays, the first view is drawn once more after the others, so that the time of a
// frame holds no loading.
static bool draw_frames(render_job *job, stp_error *error) {
    if (!plan_frames(job, error))
        return false;
    const bool uses_rays = stp_style_uses_rays(&job->chosen.style);
    const int frames = MAX(job->motion.frames + (job->timings && !uses_rays), 1);
    if (uses_rays)
        interrupt_catch();
    do {
        if (!draw_and_save(job, job->frames_drawn, error)) {
            if (error->code == STP_ERROR_CANCELLED && job->frames_drawn > 0)
                break;
            return false;
        }
        if (++job->frames_drawn == 1)
            report_idle_options(job);
        if (frames > 1)
            progress_bar_show(&job->bar, (double)job->frames_drawn / frames);
    } while (job->frames_drawn < frames && !interrupt_came());
    progress_bar_clear(&job->bar);
    if (!film_finish(&job->motion, error))
        return false;
    if (interrupt_came())
        report_stop(job);
    else
        film_report_leftovers(&job->motion, job->output);
    if (job->timings)
        print_timings(job);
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

static int draw_tiles(render_job *job) {
    stp_frame frame = {
        .style = job->chosen.style, .scale = job->chosen.scale, .trace_seconds = job->rays.seconds};
    const int size[2] = {job->picture.width, job->picture.height};
    settings_camera(&job->chosen, job->inputs.scene, (double)size[0] / size[1], &frame.camera);
    return render_tile_by_tile(&job->tiles, job->files, job->output, &job->inputs, job->renderer, frame,
                               size);
}

static bool names_result(const char *output) {
    return stp_names_picture(output) || stp_names_float_picture(output) || stp_names_video(output) ||
           has_extension(output, ".stippel");
}

static bool names_tiles(const char *output) {
    return names_folder(output) && (g_str_has_suffix(output, "/") || !names_result(output));
}

static bool leaves_top_view(const settings *chosen) {
    return chosen->has_camera || chosen->roll_degrees != 0 || !isnan(chosen->style.grids[0]) ||
           (chosen->view != STP_VIEW_COUNT && chosen->view != STP_VIEW_TOP);
}

// Returns an exit status.
static int check_output_name(const render_job *job) {
    const char *output = job->output;
    if (names_tiles(output))
        return job->demo || film_is_wanted(&job->motion) || leaves_top_view(&job->chosen)
                   ? print_usage_error("%s: a folder gets a map of each tile from above, so it takes no "
                                       "demo, film or camera",
                                       output)
                   : EXIT_SUCCESS;
    if (output && !names_result(output))
        return print_usage_error(
            "%s: the name has to end in .png, .jpg or .ppm for pictures, .tif, .exr, .pfm or .hdr for "
            "floats, .mp4, .mov, .mkv, .webm or .gif for a video, .stippel for the scene, or / for tiles",
            output);
    return batch_check_unused(&job->tiles);
}

static int run(render_job *job) {
    const bool tiled = names_tiles(job->output),
               saves_scene = !tiled && job->output && has_extension(job->output, ".stippel");
    int status = check_output_name(job);
    if (status != EXIT_SUCCESS)
        return status;
    if (!film_check(&job->motion, job->output))
        return EXIT_USAGE;
    settings *chosen = &job->chosen;
    status = tracing_check(&job->rays, chosen, job->demo, job->files, job->output);
    if (status != EXIT_SUCCESS)
        return status;
    stp_error error;
    for (char **file = job->files; saves_scene && *file; file++)
        if (is_same_file(*file, job->output))
            return print_usage_error("%s: it is one of the inputs, and will not be replaced", job->output);
    if (job->output && !tiled && !check_folder_exists(job->output, &error))
        return print_error(&error);
    progress_bar_start(&job->bar, "Reading");
    bool ready = inputs_open(&job->inputs, chosen, job->demo, job->files, true, &job->bar.progress, &error) &&
                 stp_picture_create(&job->picture, chosen->width ? chosen->width : DEFAULT_WIDTH,
                                    chosen->height ? chosen->height : DEFAULT_HEIGHT, &error) &&
                 stp_scene_check_style(job->inputs.scene, &chosen->style, &error) &&
                 (job->renderer = stp_renderer_create(job->inputs.scene, chosen->backend, &error)) &&
                 stp_scene_load(job->inputs.scene, &job->bar.progress, &error);
    bool empty = ready && !saves_scene && nothing_is_whole(job->inputs.scene),
         done = ready && !empty && (tiled || (saves_scene ? save_scene : draw_frames)(job, &error));
    progress_bar_clear(&job->bar);
    status = ready ? inputs_report(&job->inputs) : EXIT_SUCCESS;
    if (done && tiled)
        status = worse_status(status, draw_tiles(job));
    // A still that was stopped is a result, but half a film is not.
    if (interrupt_came() &&
        (done ? job->frames_drawn < job->motion.frames : error.code == STP_ERROR_CANCELLED))
        interrupt_obey();
    if (!done)
        status = empty ? EXIT_FAILED : print_filter_error(&error, chosen->style.where);
    stp_renderer_destroy(job->renderer);
    stp_picture_free(&job->picture);
    inputs_close(&job->inputs);
    return status;
}

static bool parse(render_job *job, const char *parameters, const char *summary, char ***arguments) {
    *job = (render_job){.chosen = settings_default(), .start = g_get_monotonic_time()};
    batch_init(&job->tiles, *arguments);
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &job->output,
         "The picture to write (default size: 1920x1080) as .png, .jpg or .ppm, or with rays as floats in "
         ".tif, "
         ".exr, .pfm or .hdr; a video such as OUT.mp4; the scene as OUT.stippel; or a map of each tile into "
         "OUT/",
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
    tracing_add_options(parser, &job->rays);
    g_option_context_add_main_entries(parser, entries, NULL);
    g_option_context_add_main_entries(parser, batch_options(&job->tiles, (GOptionEntry[2]){0}), NULL);
    bool parsed = settings_parse(parser, &job->chosen, arguments);
    job->files = *arguments + 1;
    return parsed;
}

static void free_options(render_job *job) {
    film_free(&job->motion);
    tracing_free(&job->rays);
    batch_free(&job->tiles);
    g_free(job->output);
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
    free_options(&job);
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

static int save_demo_volume(render_job *job) {
    stp_error error;
    stp_layer_info layer;
    bool opened = inputs_open(&job->inputs, &job->chosen, job->demo, job->files, false, NULL, &error);
    stp_volume *volume = opened && stp_scene_layer(job->inputs.scene, 0, &layer)
                             ? stp_layer_volume(job->inputs.scene, layer.id)
                             : NULL;
    int status = volume   ? save_volume_and_report(job->inputs.context, volume, job->output)
                 : opened ? print_usage_error("%s: the demo \"%s\" is not a volume", job->output, job->demo)
                          : print_error(&error);
    stp_volume_close(volume);
    inputs_close(&job->inputs);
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
    if (job->output && stp_names_volume_output(job->output))
        return save_demo_volume(job);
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
    free_options(&job);
    return status;
}
