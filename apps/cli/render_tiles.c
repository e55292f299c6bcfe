#include "cli/render_tiles.h"

#include "cli/sources.h"
#include "cli/terminal.h"
#include "common/output_name.h"

#include <math.h>
#include <string.h>

// Each picture is drawn this much larger, so that shading and filters see its neighbours.
enum { MARGIN = 32 };

typedef struct {
    stp_scene *scene;
    stp_renderer *renderer;
    stp_frame frame;
    double pixel; // in the scene
} map;

// In the scene: west, south, east and north.
static void find_extent(const map *whole, const stp_source *source, double out[4]) {
    const stp_source_info info = stp_source_describe(source);
    double low[3], high[3];
    stp_scene_from_world(whole->scene, info.min, low);
    stp_scene_from_world(whole->scene, info.max, high);
    memcpy(out, (double[4]){low[0], low[1], high[0], high[1]}, 4 * sizeof *out);
}

// Two digits, so that tiles of a round size often end between pixels.
static double choose_pixel(const map *whole, const GPtrArray *sources, const int largest[2]) {
    double pixel = 0, extent[4];
    for (size_t i = 0; i < sources->len; i++) {
        find_extent(whole, sources->pdata[i], extent);
        for (int axis = 0; axis < 2 && stp_source_describe(sources->pdata[i]).points > 0; axis++)
            pixel = fmax(pixel, (extent[2 + axis] - extent[axis]) /
                                    MIN(largest[axis], STP_PICTURE_MAX_SIDE - 2 * MARGIN - 1));
    }
    const double unit = pow(10, floor(log10(pixel)) - 1);
    return pixel > 0 && isfinite(pixel) ? ceil(pixel / unit) * unit : 1;
}

// The six numbers by which a GIS places a picture.
static bool save_world_file(const map *whole, const char *path, const double corner[2], stp_error *error) {
    double first[3], next[3];
    stp_scene_to_world(whole->scene, (double[3]){corner[0] + whole->pixel / 2, corner[1] - whole->pixel / 2},
                       first);
    stp_scene_to_world(whole->scene,
                       (double[3]){corner[0] + whole->pixel * 1000.5, corner[1] - whole->pixel * 1000.5},
                       next);
    g_autofree char *name = g_strdup_printf("%.*spgw", (int)(strlen(path) - strlen("png")), path),
                    *text = g_strdup_printf("%.10g\n0\n0\n%.10g\n%.15g\n%.15g\n", (next[0] - first[0]) / 1000,
                                            (next[1] - first[1]) / 1000, first[0], first[1]);
    g_autoptr(GError) failure = NULL;
    return g_file_set_contents(name, text, -1, &failure) || fail_to_write(error, name, failure->message);
}

static bool draw_tile(const map *whole, const stp_source *source, const char *path, stp_error *error) {
    double extent[4];
    int sides[2];
    find_extent(whole, source, extent);
    stp_frame frame = whole->frame;
    for (int axis = 0; axis < 2; axis++) {
        const double first = isfinite(extent[axis]) ? floor(extent[axis] / whole->pixel) : 0,
                     count = ceil(extent[2 + axis] / whole->pixel) - first;
        sides[axis] = (int)(count >= 1 ? fmin(count, STP_PICTURE_MAX_SIDE - 2 * MARGIN) : 1);
        frame.camera.target[axis] = (first + sides[axis] / 2.0) * whole->pixel;
    }
    frame.camera.distance *= whole->pixel / stp_camera_pixel_size(&frame.camera, sides[1] + 2 * MARGIN);
    stp_picture wide = {0}, own = {0};
    bool done = stp_picture_create(&wide, sides[0] + 2 * MARGIN, sides[1] + 2 * MARGIN, error) &&
                stp_picture_create(&own, sides[0], sides[1], error) &&
                stp_scene_check_output(whole->scene, path, error) &&
                stp_renderer_draw(whole->renderer, &frame, &wide, NULL, error);
    for (size_t y = 0; done && y < (size_t)own.height; y++)
        memcpy(own.pixels + y * (size_t)own.width, wide.pixels + (y + MARGIN) * (size_t)wide.width + MARGIN,
               (size_t)own.width * sizeof *own.pixels);
    const double corner[2] = {frame.camera.target[0] - sides[0] * whole->pixel / 2,
                              frame.camera.target[1] + sides[1] * whole->pixel / 2};
    done = done && save_world_file(whole, path, corner, error) && stp_picture_save(&own, path, error);
    stp_picture_free(&wide);
    stp_picture_free(&own);
    return done;
}

static int check_one_system(const GPtrArray *sources) {
    const char *first = "";
    for (size_t i = 0; i < sources->len; i++) {
        const char *own = stp_source_crs(sources->pdata[i]).name;
        if (own[0] && first[0] && strcmp(own, first) != 0)
            return print_usage_error("%s: it is in %s and another tile in %s; a map needs one system",
                                     stp_source_describe(sources->pdata[i]).name, own, first);
        first = own[0] ? own : first;
    }
    return EXIT_SUCCESS;
}

int render_tile_by_tile(batch *tiles, char **paths, const char *folder, const opened_inputs *inputs,
                        stp_renderer *renderer, stp_frame frame, const int largest[2]) {
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func((GDestroyNotify)stp_source_close);
    int status = open_sources(inputs->context, paths, sources, NULL);
    status = status == EXIT_SUCCESS || status == EXIT_DAMAGED ? check_one_system(sources) : status;
    status = status == EXIT_SUCCESS
                 ? batch_plan(tiles, paths, (stp_source **)sources->pdata, sources->len, folder, ".png")
                 : status;
    if (status != EXIT_SUCCESS)
        return status;
    map whole = {inputs->scene, renderer, frame, 0};
    whole.pixel = choose_pixel(&whole, sources, largest);
    whole.frame.style.bare = whole.frame.camera.orthographic = true;
    whole.frame.scale = frame.scale > 0 ? frame.scale : 1;
    stp_camera_set_view(&whole.frame.camera, STP_VIEW_TOP);
    progress_bar bar;
    progress_bar_start(&bar, "Tiles");
    stp_error error;
    bool done = true;
    for (size_t turn = 0; done && turn < tiles->turns->len; turn++) {
        progress_bar_show(&bar, (double)turn / tiles->turns->len);
        g_autofree char *path = batch_begin_tile(tiles, batch_tile(tiles, turn), &error);
        done = path && draw_tile(&whole, sources->pdata[batch_tile(tiles, turn)], path, &error) &&
               batch_finish_tile(tiles, batch_tile(tiles, turn), path, &error);
    }
    progress_bar_clear(&bar);
    if (!done)
        return print_error(&error);
    batch_report(tiles);
    return EXIT_SUCCESS;
}
