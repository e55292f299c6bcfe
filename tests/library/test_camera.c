#include "stippel/camera.h"
#include "testing.h"

enum { WIDTH = 400, HEIGHT = 200 };

static stp_camera looking(const double eye[3], const double target[3], bool orthographic) {
    stp_camera camera = stp_camera_default();
    camera.fov_degrees = 90;
    camera.orthographic = orthographic;
    assert_true(stp_camera_look_at(&camera, eye, target));
    return camera;
}

static stp_camera oblique_on_a_map(bool orthographic) {
    return looking(XYZ(500030, 5999950, 140), XYZ(500000, 6000000, 100), orthographic);
}

static void assert_projects(const stp_camera *camera, const double position[3], double x, double y) {
    double seen[3];
    assert_true(stp_camera_project(camera, WIDTH, HEIGHT, position, seen));
    assert_near(seen[0], x, 1e-5);
    assert_near(seen[1], y, 1e-5);
}

static void assert_same_pixel(const stp_camera *before, const stp_camera *after, const double position[3]) {
    double seen[3];
    assert_true(stp_camera_project(before, WIDTH, HEIGHT, position, seen));
    assert_projects(after, position, seen[0], seen[1]);
}

TEST(standard_views_look_from_their_sides) {
    static const struct {
        const char *name;
        double back[3], up[3];
    } SIDES[] = {
        [STP_VIEW_TOP] = {"top", {0, 0, 1}, {0, 1, 0}},
        [STP_VIEW_BOTTOM] = {"bottom", {0, 0, -1}, {0, -1, 0}},
        [STP_VIEW_FRONT] = {"front", {0, -1, 0}, {0, 0, 1}},
        [STP_VIEW_BACK] = {"back", {0, 1, 0}, {0, 0, 1}},
        [STP_VIEW_LEFT] = {"left", {-1, 0, 0}, {0, 0, 1}},
        [STP_VIEW_RIGHT] = {"right", {1, 0, 0}, {0, 0, 1}},
    };
    for (stp_view view = 0; view < G_N_ELEMENTS(SIDES); view++) {
        stp_camera camera = oblique_on_a_map(false), before = camera;
        double right[3], up[3], back[3];
        stp_camera_set_view(&camera, view);
        stp_camera_axes(&camera, right, up, back);
        assert_string_equal(stp_view_name(view), SIDES[view].name);
        assert_near_3(back, SIDES[view].back, 1e-12);
        assert_near_3(up, SIDES[view].up, 1e-12);
        assert_near_3(camera.target, before.target, 0);
        assert_near(camera.distance, before.distance, 0);
    }
}

TEST(azimuth_goes_anticlockwise_from_the_south) {
    stp_camera camera = looking(XYZ(0, 0, 2), XYZ(0, 0, 0), false);
    double eye[3];
    stp_camera_set_angles(&camera, 90, 30);
    stp_camera_eye(&camera, eye);
    assert_near_3(eye, XYZ(sqrt(3), 0, 1), 1e-12);
}

TEST(look_at_puts_the_eye_there_and_refuses_the_target) {
    stp_camera camera = oblique_on_a_map(false);
    double eye[3];
    stp_camera_eye(&camera, eye);
    assert_near_3(eye, XYZ(500030, 5999950, 140), 1e-8);
    assert_false(stp_camera_look_at(&camera, eye, eye));
}

TEST(perspective_shrinks_with_depth) {
    stp_camera camera = looking(XYZ(0, -10, 0), XYZ(0, 0, 0), false);
    double seen[3];
    assert_projects(&camera, XYZ(5, 0, 2), 250, 80);
    assert_projects(&camera, XYZ(5, 10, 2), 225, 90);
    assert_true(stp_camera_project(&camera, WIDTH, HEIGHT, XYZ(5, 10, 2), seen));
    assert_near(seen[2], 20, 1e-12);
    assert_false(stp_camera_project(&camera, WIDTH, HEIGHT, XYZ(0, -11, 0), seen));
    assert_near(stp_camera_pixel_size(&camera, HEIGHT), 0.1, 1e-12);
}

TEST(orthographic_keeps_the_size_at_the_target) {
    stp_camera camera = looking(XYZ(0, -10, 0), XYZ(0, 0, 0), true);
    assert_projects(&camera, XYZ(5, 10, 2), 250, 80);
    assert_projects(&camera, XYZ(5, -30, 2), 250, 80);
}

TEST(a_ray_projects_to_its_pixel_and_depth) {
    for (int orthographic = 0; orthographic < 2; orthographic++) {
        stp_camera camera = oblique_on_a_map(orthographic);
        double origin[3], direction[3], position[3], seen[3];
        stp_camera_ray(&camera, WIDTH, HEIGHT, 31.5, 170.25, origin, direction);
        for (int axis = 0; axis < 3; axis++)
            position[axis] = origin[axis] + 17 * direction[axis];
        assert_true(stp_camera_project(&camera, WIDTH, HEIGHT, position, seen));
        assert_near_3(seen, XYZ(31.5, 170.25, 17), 1e-5);
    }
}

TEST(orbit_holds_the_pivot_and_stays_upright) {
    const double pivot[3] = {500010, 6000005, 97};
    for (int orthographic = 0; orthographic < 2; orthographic++) {
        stp_camera before = oblique_on_a_map(orthographic), after = before;
        double right[3], up[3], back[3];
        stp_camera_orbit(&after, pivot, 70, -20);
        assert_same_pixel(&before, &after, pivot);
        stp_camera_axes(&after, right, up, back);
        assert_near(right[2], 0, 1e-12);
        assert_near(atan2(back[0], -back[1]), atan2(30, 50) + 70 * G_PI / 180, 1e-9);
        assert_near(asin(back[2]), atan2(40, hypot(30, 50)) - 20 * G_PI / 180, 1e-9);
    }
}

TEST(orbit_stops_at_the_poles) {
    for (int sign = -1; sign <= 1; sign += 2) {
        stp_camera camera = oblique_on_a_map(false), before = camera;
        double right[3], up[3], back[3];
        stp_camera_orbit(&camera, before.target, 0, sign * 170);
        stp_camera_axes(&camera, right, up, back);
        assert_near_3(back, XYZ(0, 0, sign), 1e-6);
    }
}

TEST(zoom_magnifies_around_the_anchor) {
    for (int orthographic = 0; orthographic < 2; orthographic++) {
        stp_camera camera = looking(XYZ(0, -10, 0), XYZ(0, 0, 0), orthographic);
        stp_camera_zoom(&camera, XYZ(5, 0, 2), 2);
        assert_projects(&camera, XYZ(5, 0, 2), 250, 80);
        assert_projects(&camera, XYZ(6, 0, 2), 270, 80);
    }
}

TEST(move_follows_the_cameras_axes) {
    stp_camera camera = looking(XYZ(10, 0, 0), XYZ(0, 0, 0), false);
    double eye[3];
    stp_camera_move(&camera, 1, 2, 3);
    stp_camera_eye(&camera, eye);
    assert_near_3(eye, XYZ(7, 1, 2), 1e-12);
    assert_near_3(camera.target, XYZ(-3, 1, 2), 1e-12);
}

TEST(blend_joins_its_ends_by_the_short_way) {
    stp_camera from = oblique_on_a_map(false), to = from;
    stp_camera_set_angles(&from, 170, 0);
    stp_camera_set_angles(&to, -170, 0);
    to.target[2] += 8;
    to.distance *= 3;
    stp_camera start = stp_camera_blend(&from, &to, 0), middle = stp_camera_blend(&from, &to, 0.5),
               end = stp_camera_blend(&from, &to, 1);
    assert_same_pixel(&from, &start, XYZ(500010, 6000005, 97));
    assert_same_pixel(&to, &end, XYZ(500010, 6000005, 97));
    double right[3], up[3], back[3];
    stp_camera_axes(&middle, right, up, back);
    assert_near_3(back, XYZ(0, 1, 0), 1e-9);
    assert_true(middle.distance > from.distance && middle.distance < to.distance);
}

TEST(angles_undo_set_angles_and_roll) {
    stp_camera camera = stp_camera_default();
    stp_camera_set_angles(&camera, 130, -20);
    stp_camera_roll(&camera, 75);
    double angles[3];
    stp_camera_angles(&camera, &angles[0], &angles[1], &angles[2]);
    assert_near_3(angles, XYZ(130, -20, 75), 1e-9);
    stp_camera_set_angles(&camera, 10, 90);
    stp_camera_roll(&camera, 30);
    stp_camera_angles(&camera, &angles[0], &angles[1], &angles[2]);
    assert_near_3(angles, XYZ(40, 90, 0), 1e-6);
}

TEST(the_matrix_puts_the_target_before_the_eye) {
    stp_camera camera = stp_camera_default();
    assert_true(stp_camera_look_at(&camera, XYZ(5, 2, 7), XYZ(5, 6, 4)));
    double matrix[4][4], seen[3];
    stp_camera_matrix(&camera, matrix);
    for (int row = 0; row < 3; row++)
        seen[row] = matrix[row][0] * 6 + matrix[row][1] * 6 + matrix[row][2] * 4 + matrix[row][3];
    assert_near_3(seen, XYZ(1, 0, -5), 1e-12);
}

TEST(the_trackball_follows_the_pointer_over_the_poles) {
    stp_camera camera = stp_camera_default();
    stp_camera_set_view(&camera, STP_VIEW_FRONT);
    double seen[3], right[3], up[3], back[3];
    stp_camera_tumble(&camera, XYZ(0, 0, 0), 400, 400, (double[2]){200, 200}, (double[2]){200, 220});
    assert_true(stp_camera_project(&camera, 400, 400, XYZ(0, -1, 0), seen));
    assert_near(seen[0], 200, 1e-9);
    assert_true(seen[1] > 210);
    for (int drag = 1; drag < 14; drag++)
        stp_camera_tumble(&camera, XYZ(0, 0, 0), 400, 400, (double[2]){200, 200}, (double[2]){200, 220});
    stp_camera_axes(&camera, right, up, back);
    assert_true(up[2] < -0.99);
    assert_near_3(camera.target, XYZ(0, 0, 0), 1e-12);
}

TEST(a_path_meets_its_cameras_level_and_without_corners) {
    enum { STEPS = 600 };
    stp_camera stops[3] = {stp_camera_default(), stp_camera_default(), stp_camera_default()};
    assert_true(stp_camera_look_at(&stops[0], XYZ(0, -50, 10), XYZ(0, 0, 0)));
    assert_true(stp_camera_look_at(&stops[1], XYZ(90, 10, 60), XYZ(20, 5, 0)));
    assert_true(stp_camera_look_at(&stops[2], XYZ(40, 30, 5), XYZ(45, 10, 2)));
    double eyes[STEPS + 1][3], wanted[3], right[3], up[3], back[3];
    for (int i = 0; i <= STEPS; i++) {
        stp_camera camera = stp_camera_along(stops, 3, (double)i / STEPS);
        stp_camera_eye(&camera, eyes[i]);
        stp_camera_axes(&camera, right, up, back);
        assert_near(right[2], 0, 1e-9);
        for (int axis = 0; i >= 2 && axis < 3; axis++)
            assert_near(eyes[i][axis] - 2 * eyes[i - 1][axis] + eyes[i - 2][axis], 0, 0.02);
    }
    for (size_t stop = 0; stop < 3; stop++) {
        stp_camera_eye(&stops[stop], wanted);
        assert_near_3(eyes[stop * STEPS / 2], wanted, 1e-9);
    }
}

RUN_TESTS(cmocka_unit_test(angles_undo_set_angles_and_roll),
          cmocka_unit_test(the_matrix_puts_the_target_before_the_eye),
          cmocka_unit_test(the_trackball_follows_the_pointer_over_the_poles),
          cmocka_unit_test(a_path_meets_its_cameras_level_and_without_corners),
          cmocka_unit_test(standard_views_look_from_their_sides),
          cmocka_unit_test(azimuth_goes_anticlockwise_from_the_south),
          cmocka_unit_test(look_at_puts_the_eye_there_and_refuses_the_target),
          cmocka_unit_test(perspective_shrinks_with_depth),
          cmocka_unit_test(orthographic_keeps_the_size_at_the_target),
          cmocka_unit_test(a_ray_projects_to_its_pixel_and_depth),
          cmocka_unit_test(orbit_holds_the_pivot_and_stays_upright),
          cmocka_unit_test(orbit_stops_at_the_poles), cmocka_unit_test(zoom_magnifies_around_the_anchor),
          cmocka_unit_test(move_follows_the_cameras_axes),
          cmocka_unit_test(blend_joins_its_ends_by_the_short_way))
