// What only a caller of the library can reach: picking, layers, cancelling and styles.
#include "stippel/stippel.h"
#include "testing.h"

#include <glib/gstdio.h>

// From above, one pixel is one unit, and the picture's top left corner is at (0, SIDE).
enum { SIDE = 400, HEADER_BYTES = 227, RECORD_BYTES = 20 };
static const double ORIGIN[3] = {500000.5, 6000000.5, 100};

typedef struct {
    stp_context *context;
    stp_scene *scene;
    stp_renderer *renderer;
    stp_picture picture;
    char *folder;
    stp_layer_id ground, mast;
} fixture;

// LAS 1.2 in format 0: `count` points in rows of SIDE, one unit apart.
static stp_layer_id add_grid(fixture *self, const char *name, uint32_t count, int32_t x, int32_t y,
                             int32_t z) {
    size_t size = HEADER_BYTES + (size_t)count * RECORD_BYTES;
    g_autofree char *bytes = g_malloc0(size);
    g_strlcpy(bytes, "LASF", size);
    bytes[24] = 1;
    bytes[25] = 2;
    bytes[94] = bytes[96] = (char)HEADER_BYTES;
    bytes[105] = RECORD_BYTES;
    memcpy(bytes + 107, &count, sizeof count);
    memcpy(bytes + 131, XYZ(1, 1, 1), sizeof ORIGIN);
    memcpy(bytes + 155, ORIGIN, sizeof ORIGIN);
    for (int32_t i = 0; i < (int32_t)count; i++) {
        const int32_t position[3] = {x + i % SIDE, y + i / SIDE, z};
        memcpy(bytes + HEADER_BYTES + (size_t)i * RECORD_BYTES, position, sizeof position);
    }
    g_autofree char *path = g_build_filename(self->folder, name, NULL);
    assert_true(g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    stp_layer_id layer = stp_scene_open(self->scene, path, NULL, NULL);
    assert_int_not_equal(layer, 0);
    return layer;
}

// The ground fills all but the top 20 rows, in four chunks. The mast is one point above it.
static int set_up(void **state) {
    fixture *self = *state = g_new0(fixture, 1);
    self->folder = g_dir_make_tmp("stippel-test-XXXXXX", NULL);
    self->context = stp_context_create(&(stp_context_options){0});
    self->scene = stp_scene_create(self->context, &(stp_scene_options){0});
    self->ground = add_grid(self, "ground.las", SIDE * (SIDE - 20), 0, 0, 0);
    self->mast = add_grid(self, "mast.las", 1, 30, 40, 9);
    return !stp_picture_create(&self->picture, SIDE, SIDE, NULL);
}

static int tear_down(void **state) {
    fixture *self = *state;
    stp_renderer_destroy(self->renderer);
    stp_picture_free(&self->picture);
    stp_scene_destroy(self->scene);
    stp_context_destroy(self->context);
    g_auto(GStrv) files = stp_list_files(self->folder, NULL);
    for (char **file = files; *file; file++)
        g_remove(*file);
    int status = g_rmdir(self->folder);
    g_free(self->folder);
    g_free(self);
    return status;
}

static stp_frame_result draw_from_above(fixture *self, stp_backend backend) {
    stp_frame frame = {.camera = stp_camera_default(), .style = stp_style_default()};
    double x = ORIGIN[0] - 0.5 + SIDE / 2.0, y = ORIGIN[1] - 0.5 + SIDE / 2.0;
    stp_camera_look_at(&frame.camera, XYZ(x, y, ORIGIN[2] + SIDE / 2.0), XYZ(x, y, ORIGIN[2]));
    frame.camera.fov_degrees = 90;
    frame.camera.orthographic = true;
    frame.style.point_size = 1;
    stp_error error;
    stp_frame_result result = {0};
    if (!self->renderer)
        self->renderer = stp_renderer_create(self->scene, backend, &error);
    if (!self->renderer || !stp_scene_load(self->scene, NULL, &error) ||
        !stp_renderer_draw(self->renderer, &frame, &self->picture, &result, &error))
        fail_msg("%s", error.message);
    assert_true(result.complete);
    return result;
}

static stp_pick pick_above(fixture *self, int x, int y, int radius) {
    stp_pick pick;
    assert_true(stp_renderer_pick(self->renderer, x, SIDE - 1 - y, radius, &pick));
    return pick;
}

static void check_picking(fixture *self, stp_backend backend) {
    draw_from_above(self, backend);
    for (int y = 0; y < SIDE - 20; y += 37) {
        int x = y * 7 % SIDE;
        stp_pick pick = pick_above(self, x, y, 3);
        assert_int_equal(pick.layer, self->ground);
        assert_int_equal(pick.record, y * SIDE + x);
        assert_near_3(pick.world, XYZ(ORIGIN[0] + x, ORIGIN[1] + y, ORIGIN[2]), 0);
    }
    assert_int_equal(pick_above(self, 30, 40, 0).layer, self->mast);
    assert_int_equal(pick_above(self, 50, SIDE - 16, 6).record, (SIDE - 21) * SIDE + 50);
    stp_pick pick;
    assert_false(stp_renderer_pick(self->renderer, 50, 15, 4, &pick));
    assert_false(stp_renderer_pick(self->renderer, -100, 10 * SIDE, 32, &pick));
}

TEST(picking_on_the_cpu) {
    check_picking(*state, STP_BACKEND_CPU);
}

TEST(picking_through_opengl) {
    check_picking(*state, STP_BACKEND_GPU);
}

TEST(hidden_and_removed_layers_are_not_drawn) {
    fixture *self = *state;
    stp_scene_set_visible(self->scene, self->mast, false);
    draw_from_above(self, STP_BACKEND_CPU);
    assert_int_equal(pick_above(self, 30, 40, 0).layer, self->ground);

    stp_scene_set_visible(self->scene, self->mast, true);
    stp_scene_remove(self->scene, self->ground);
    assert_int_equal(draw_from_above(self, STP_BACKEND_CPU).points_drawn, 1);
    stp_layer_info layer;
    assert_true(stp_scene_layer(self->scene, 0, &layer));
    assert_int_equal(layer.id, self->mast);
    assert_false(stp_scene_layer(self->scene, 1, &layer));
}

static bool refuse(G_GNUC_UNUSED void *user, G_GNUC_UNUSED double fraction) {
    return false;
}

TEST(a_cancelled_load_can_be_finished) {
    fixture *self = *state;
    stp_error error;
    assert_false(stp_scene_load(self->scene, &(stp_progress){refuse, NULL}, &error));
    assert_int_equal(error.code, STP_ERROR_CANCELLED);
    assert_true(stp_scene_load(self->scene, NULL, NULL));
    stp_scene_summary summary;
    stp_scene_summarize(self->scene, &summary);
    assert_int_equal(summary.points_read, SIDE * (SIDE - 20) + 1);
}

TEST(a_refused_value_leaves_the_style_alone) {
    stp_style style = stp_style_default();
    stp_error error;
    assert_true(stp_style_set(&style, "range", "2,4.5", NULL));
    assert_false(stp_style_set(&style, "range", "7,x", &error));
    assert_int_equal(error.code, STP_ERROR_ARGUMENT);
    assert_near(style.range[0], 2, 0);
    assert_near(style.range[1], 4.5, 0);
    for (const stp_option *option = stp_style_options(); option->name; option++)
        assert_true(stp_style_set(&style, option->name, option->default_value, NULL));
    assert_true(isnan(style.range[0]));
}

#define WITH_SCENE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

RUN_TESTS(WITH_SCENE(picking_on_the_cpu), WITH_SCENE(picking_through_opengl),
          WITH_SCENE(hidden_and_removed_layers_are_not_drawn), WITH_SCENE(a_cancelled_load_can_be_finished),
          cmocka_unit_test(a_refused_value_leaves_the_style_alone))
