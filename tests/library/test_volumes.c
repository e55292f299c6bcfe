// A volume as a caller of the library has it: picking, its values, and previews.
#include "stippel/stippel.h"
#include "testing.h"

#include <glib/gstdio.h>

enum { VOXELS = 41, MIDDLE = 20, RADIUS = 15, SIDE = 100 };

typedef struct {
    stp_context *context;
    stp_scene *scene;
    stp_layer_id ball;
    stp_frame frame; // from above, with two pixels for each voxel
    stp_picture picture;
} fixture;

// The values fall by 1 for each millimetre from the middle, and are 0 at the radius.
static int set_up(void **state) {
    fixture *self = *state = g_new0(fixture, 1);
    static float values[VOXELS][VOXELS][VOXELS];
    for (int z = 0; z < VOXELS; z++)
        for (int y = 0; y < VOXELS; y++)
            for (int x = 0; x < VOXELS; x++)
                values[z][y][x] = (float)(RADIUS - hypot(hypot(x - MIDDLE, y - MIDDLE), z - MIDDLE));
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp("ball-XXXXXX", &path, NULL), NULL);
    g_file_set_contents(path, (const char *)values, sizeof values, NULL);
    self->context = stp_context_create(NULL);
    self->scene = stp_scene_create(self->context, NULL);
    self->ball =
        stp_scene_open_volume(self->scene, path, &(stp_volume_options){.raw = "41x41x41:f32"}, NULL, NULL);
    g_unlink(path);
    self->frame =
        (stp_frame){.camera = {.fov_degrees = 90, .orthographic = true}, .style = stp_style_default()};
    self->frame.style.bare = true;
    stp_camera_look_at(&self->frame.camera, XYZ(MIDDLE, MIDDLE, MIDDLE + SIDE / 4.0),
                       XYZ(MIDDLE, MIDDLE, MIDDLE));
    return !self->ball || !stp_picture_create(&self->picture, SIDE, SIDE, NULL);
}

static int tear_down(void **state) {
    fixture *self = *state;
    stp_picture_free(&self->picture);
    stp_scene_destroy(self->scene);
    stp_context_destroy(self->context);
    g_free(self);
    return 0;
}

static void set_option(const fixture *self, const char *name, const char *value) {
    stp_layer_style style = stp_layer_style_default();
    assert_true(stp_option_set(stp_option_find(stp_layer_options(), name), &style, value, NULL));
    assert_true(stp_layer_set_style(self->scene, self->ball, &style, NULL));
}

TEST(a_pick_finds_the_surface_a_faint_shell_and_a_slice) {
    fixture *self = *state;
    stp_renderer *renderer = stp_renderer_create(self->scene, STP_BACKEND_CPU, NULL);
    stp_pick pick;
    stp_voxel voxel;
    for (int faint = 0; faint < 2; faint++) {
        set_option(self, faint ? "opacity-curve" : "threshold", faint ? "-1:0,0:0.05,1:0" : "0");
        assert_true(stp_renderer_draw(renderer, &self->frame, &self->picture, NULL, NULL));
        assert_true(stp_renderer_pick(renderer, 67, 50, 0, &pick));
        assert_int_equal(pick.layer, self->ball);
        assert_near(pick.world[0], MIDDLE + 8.75, 1e-3);
        assert_near(fabs(pick.world[2] - MIDDLE), 12.18, faint ? 2 : 0.03);
        assert_false(stp_renderer_pick(renderer, 90, 50, 4, &pick));
    }
    set_option(self, "volume-mode", "slices");
    assert_true(stp_renderer_draw(renderer, &self->frame, &self->picture, NULL, NULL));
    assert_true(stp_renderer_pick(renderer, 75, 15, 0, &pick));
    assert_near_3(pick.world, XYZ(MIDDLE - 0.5, MIDDLE, MIDDLE + 9.5), 1e-6);
    assert_true(stp_layer_voxel_at(self->scene, self->ball, XYZ(MIDDLE, MIDDLE, 29.2), &voxel));
    assert_int_equal(voxel.index[2], 29);
    assert_near(voxel.values[0], RADIUS - 9, 1e-6);
    stp_renderer_destroy(renderer);
}

TEST(a_preview_is_a_softer_picture_of_the_same) {
    fixture *self = *state;
    set_option(self, "opacity-curve", "0:0,15:0.1");
    for (stp_backend kind = STP_BACKEND_CPU; kind <= STP_BACKEND_GPU; kind++) {
        stp_renderer *renderer = stp_renderer_create(self->scene, kind, NULL);
        stp_frame_result result;
        self->frame.detail = STP_DETAIL_COMPLETE;
        assert_true(renderer && stp_renderer_draw(renderer, &self->frame, &self->picture, &result, NULL) &&
                    result.complete);
        g_autofree uint32_t *sharp = g_memdup2(self->picture.pixels, sizeof *sharp * SIDE * SIDE);
        self->frame.detail = STP_DETAIL_PREVIEW;
        assert_true(stp_renderer_draw(renderer, &self->frame, &self->picture, &result, NULL) &&
                    !result.complete);
        int brightest = 0, worst = 0;
        for (int i = 0; i < SIDE * SIDE; i++) {
            brightest = MAX(brightest, (int)(sharp[i] >> 8 & 255));
            worst = MAX(worst, abs((int)(sharp[i] >> 8 & 255) - (int)(self->picture.pixels[i] >> 8 & 255)));
        }
        assert_true(brightest > 100);
        assert_in_range(worst, 1, 20);
        stp_renderer_destroy(renderer);
    }
}

#define WITH_BALL(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

RUN_TESTS(WITH_BALL(a_pick_finds_the_surface_a_faint_shell_and_a_slice),
          WITH_BALL(a_preview_is_a_softer_picture_of_the_same))
