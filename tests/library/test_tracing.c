// Tracing as a window does it: a few samples at a time.
#include "stippel/stippel.h"
#include "testing.h"

#include <string.h>

enum { WIDTH = 48, HEIGHT = 32, SAMPLES = 6 };

typedef struct {
    stp_context *context;
    stp_scene *scene;
    stp_renderer *renderer;
    stp_layer_id ball;
    stp_frame frame;
    stp_picture picture;
} fixture;

static fixture set_up(void) {
    fixture self = {.context = stp_context_create(NULL),
                    .frame = {stp_camera_default(), stp_style_default(), STP_DETAIL_LOADED}};
    self.scene = stp_scene_create(self.context, NULL);
    self.ball = stp_scene_add_shape(self.scene, &(stp_shape){.kind = STP_SHAPE_SPHERE},
                                    &(stp_pose){.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}}, NULL);
    self.renderer = stp_renderer_create(self.scene, STP_BACKEND_CPU, NULL);
    self.frame.style.trace = true;
    self.frame.style.tracing.samples = SAMPLES;
    stp_camera_look_at(&self.frame.camera, XYZ(0, -3, 0), XYZ(0, 0, 0));
    assert_true(stp_picture_create(&self.picture, WIDTH, HEIGHT, NULL));
    return self;
}

static void tear_down(fixture *self) {
    stp_picture_free(&self->picture);
    stp_renderer_destroy(self->renderer);
    stp_scene_destroy(self->scene);
    stp_context_destroy(self->context);
}

static stp_frame_result draw(fixture *self) {
    stp_frame_result result;
    assert_true(stp_renderer_draw(self->renderer, &self->frame, &self->picture, &result, NULL));
    return result;
}

static void refine(fixture *self) {
    for (int frames = 0; !draw(self).complete; frames++)
        assert_in_range(frames, 0, SAMPLES);
}

TEST(refining_ends_in_the_complete_picture) {
    fixture window = set_up(), script = set_up();
    refine(&window);
    script.frame.detail = STP_DETAIL_COMPLETE;
    assert_int_equal(draw(&script).samples, SAMPLES);
    assert_memory_equal(window.picture.pixels, script.picture.pixels, sizeof(uint32_t) * WIDTH * HEIGHT);
    stp_pick pick;
    assert_true(stp_renderer_pick(window.renderer, WIDTH / 2, HEIGHT / 2, 1, &pick));
    assert_near(pick.position[1], -0.5, 0.01);
    tear_down(&window);
    tear_down(&script);
}

TEST(only_what_changes_the_light_starts_anew) {
    fixture self = set_up();
    refine(&self);
    self.frame.style.tracing.exposure = 1;
    self.frame.style.bare = true;
    assert_true(draw(&self).complete);
    static const char *const CHANGES[][2] = {
        {"sun", "10,10"},      {"sky", "red"},       {"bounces", "2"},        {"aperture", "0.1"},
        {"material", "metal"}, {"roughness", "0.5"}, {"solid-color", "blue"}, {"opacity", "0.5"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CHANGES); i++) {
        stp_layer_style style;
        assert_true(stp_layer_get_style(self.scene, self.ball, &style));
        assert_true(
            stp_style_set(&self.frame.style, CHANGES[i][0], CHANGES[i][1], NULL) ||
            stp_option_set(stp_option_find(stp_layer_options(), CHANGES[i][0]), &style, CHANGES[i][1], NULL));
        assert_true(stp_layer_set_style(self.scene, self.ball, &style, NULL));
        assert_in_range(draw(&self).samples, 0, 1);
        refine(&self);
    }
    self.frame.style.trace = false;
    stp_float_picture values;
    assert_int_equal(draw(&self).samples, 0);
    assert_false(stp_renderer_read_values(self.renderer, &values, NULL));
    tear_down(&self);
}

RUN_TESTS(cmocka_unit_test(refining_ends_in_the_complete_picture),
          cmocka_unit_test(only_what_changes_the_light_starts_anew))
