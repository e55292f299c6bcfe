// Layers as a caller of the library has them: poses, matrices, options, and picking on meshes.
#include "stippel/stippel.h"
#include "testing.h"

enum { SIDE = 200 };

typedef struct {
    stp_context *context;
    stp_scene *scene;
    stp_layer_id box;
} fixture;

static int set_up(void **state) {
    fixture *self = *state = g_new0(fixture, 1);
    self->context = stp_context_create(NULL);
    self->scene = stp_scene_create(self->context, NULL);
    self->box = stp_scene_add_shape(
        self->scene, &(stp_shape){.kind = STP_SHAPE_BOX},
        &(stp_pose){.position = {500000, 6000000, 10}, .rotation = {0, 0, 0, 1}, .scale = {40, 20, 6}}, NULL);
    return self->box == 0;
}

static int tear_down(void **state) {
    fixture *self = *state;
    stp_scene_destroy(self->scene);
    stp_context_destroy(self->context);
    g_free(self);
    return 0;
}

TEST(the_matrix_scales_then_turns_then_moves) {
    const fixture *self = *state;
    stp_pose pose;
    double matrix[4][4];
    assert_true(stp_layer_get_pose(self->scene, self->box, &pose));
    stp_rotation_from_angles(pose.rotation, XYZ(0, 0, 90));
    assert_true(stp_layer_set_pose(self->scene, self->box, &pose, NULL));
    assert_true(stp_layer_matrix(self->scene, self->box, matrix));
    const double wanted[4][4] = {{0, -20, 0, 500000}, {40, 0, 0, 6000000}, {0, 0, 6, 10}, {0, 0, 0, 1}};
    for (int i = 0; i < 16; i++)
        assert_near(matrix[i / 4][i % 4], wanted[i / 4][i % 4], 1e-9);
    pose.scale[1] = 0;
    assert_false(stp_layer_set_pose(self->scene, self->box, &pose, NULL));
}

TEST(a_layer_spins_about_its_own_axis) {
    const fixture *self = *state;
    stp_pose pose;
    stp_layer_style style = stp_layer_style_default();
    double matrix[4][4];
    assert_false(stp_scene_advance(self->scene, 1));
    assert_true(stp_layer_get_pose(self->scene, self->box, &pose));
    stp_rotation_from_angles(pose.rotation, XYZ(0, 0, 90));
    assert_true(stp_layer_set_pose(self->scene, self->box, &pose, NULL));
    assert_true(stp_option_set(stp_option_find(stp_layer_options(), "spin"), &style, "x", NULL));
    assert_true(stp_layer_set_style(self->scene, self->box, &style, NULL));
    assert_true(stp_scene_advance(self->scene, 3));
    assert_true(stp_layer_matrix(self->scene, self->box, matrix));
    assert_near_3(XYZ(matrix[0][0], matrix[1][0], matrix[2][0]), XYZ(0, 40, 0), 1e-9);
    assert_near_3(XYZ(matrix[0][1], matrix[1][1], matrix[2][1]), XYZ(0, 0, 20), 1e-9);

    stp_pose spun;
    assert_true(stp_layer_get_pose(self->scene, self->box, &spun));
    assert_memory_equal(&spun, &pose, sizeof pose);
    style = stp_layer_style_default();
    assert_true(stp_layer_set_style(self->scene, self->box, &style, NULL));
    assert_true(stp_layer_matrix(self->scene, self->box, matrix));
    assert_near_3(XYZ(matrix[0][1], matrix[1][1], matrix[2][1]), XYZ(-20, 0, 0), 1e-9);
}

TEST(the_camera_fits_around_one_layer) {
    const fixture *self = *state;
    stp_camera camera = stp_camera_default();
    assert_false(stp_layer_frame(self->scene, self->box + 1, &camera, 1));
    assert_true(stp_layer_frame(self->scene, self->box, &camera, 1));
    assert_near_3(camera.target, XYZ(500000, 6000000, 10), 5);
}

TEST(angles_and_quaternions_agree) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 200; i++) {
        double angles[3] = {g_rand_double_range(random, -179, 179), g_rand_double_range(random, -89, 89),
                            g_rand_double_range(random, -179, 179)},
               rotation[4], again[3];
        stp_rotation_from_angles(rotation, angles);
        stp_rotation_to_angles(rotation, again);
        assert_near_3(again, angles, 1e-9);
    }
}

TEST(a_pick_finds_the_place_on_a_mesh) {
    const fixture *self = *state;
    stp_renderer *renderer = stp_renderer_create(self->scene, STP_BACKEND_CPU, NULL);
    stp_picture picture;
    assert_true(stp_picture_create(&picture, SIDE, SIDE, NULL));
    for (int orthographic = 0; orthographic < 2; orthographic++) {
        stp_frame frame = {.camera = {.fov_degrees = 90, .orthographic = orthographic},
                           .style = stp_style_default()};
        assert_true(stp_camera_look_at(&frame.camera, XYZ(500000, 6000000, 113), XYZ(500000, 6000000, 13)));
        assert_true(stp_renderer_draw(renderer, &frame, &picture, NULL, NULL));
        stp_pick pick;
        assert_true(stp_renderer_pick(renderer, 125, 95, 8, &pick));
        assert_int_equal(pick.layer, self->box);
        assert_near_3(pick.world, XYZ(500019.5, 6000004.5, 13), 1e-3);
        assert_false(stp_renderer_pick(renderer, 150, 95, 8, &pick));
    }
    stp_picture_free(&picture);
    stp_renderer_destroy(renderer);
}

TEST(every_option_reads_back_what_it_writes) {
    static const char *const VALUES[] = {[STP_OPTION_SWITCH] = "true",
                                         [STP_OPTION_NUMBER] = "1",
                                         [STP_OPTION_RANGE] = "-0.1,1e+20",
                                         [STP_OPTION_NAME] = "Höhe",
                                         [STP_OPTION_COLOR] = "#0102ff",
                                         [STP_OPTION_CLASSES] = "7,200",
                                         [STP_OPTION_FILTER] = "z > 1",
                                         [STP_OPTION_FILE] = "a b.png",
                                         [STP_OPTION_OPACITIES] = "-5:0,0.1:0.25",
                                         [STP_OPTION_COLORS] = "1:red,1:#0102ff"};
    static const char *const NUMBERS[] = {[1] = "0", [3] = "1,-2,0.3", [4] = "1,0,0,5", [6] = "1,2,3,4,5,6"};
    stp_style whole = stp_style_default();
    stp_layer_style own = stp_layer_style_default();
    for (int table = 0; table < 2; table++) {
        void *style = table ? (void *)&own : &whole;
        for (const stp_option *option = table ? stp_layer_options() : stp_style_options(); option->name;
             option++) {
            char text[STP_FILTER_SIZE];
            const char *value = option->type == STP_OPTION_CHOICE || option->type == STP_OPTION_TEXT
                                    ? option->choices[1]
                                : option->count > 0 ? NUMBERS[option->count]
                                                    : VALUES[option->type];
            assert_string_equal(stp_option_text(option, style, text), option->default_value);
            assert_true(stp_option_set(option, style, value, NULL));
            assert_string_equal(stp_option_text(option, style, text), value);
        }
    }
}

TEST(a_layer_that_was_set_aside_comes_back_in_its_place) {
    const fixture *self = *state;
    stp_layer_info first;
    stp_pose pose;
    assert_true(stp_layer_get_pose(self->scene, self->box, &pose));
    stp_layer_id ball = stp_scene_add_shape(self->scene, &(stp_shape){.kind = STP_SHAPE_SPHERE}, &pose, NULL);
    stp_scene_set_aside(self->scene, self->box);
    assert_true(stp_scene_layer(self->scene, 0, &first) && first.id == ball);
    stp_scene_put_back(self->scene, self->box);
    assert_true(stp_scene_layer(self->scene, 0, &first) && first.id == self->box);
    stp_scene_set_aside(self->scene, self->box);
    stp_scene_set_aside(self->scene, ball);
    stp_scene_remove(self->scene, ball);
    stp_scene_put_back(self->scene, ball);
    assert_false(stp_scene_layer(self->scene, 0, &first));
}

#define WITH_BOX(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

RUN_TESTS(WITH_BOX(the_matrix_scales_then_turns_then_moves), WITH_BOX(a_layer_spins_about_its_own_axis),
          WITH_BOX(the_camera_fits_around_one_layer), cmocka_unit_test(angles_and_quaternions_agree),
          WITH_BOX(a_pick_finds_the_place_on_a_mesh),
          WITH_BOX(a_layer_that_was_set_aside_comes_back_in_its_place),
          cmocka_unit_test(every_option_reads_back_what_it_writes))
