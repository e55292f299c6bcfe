// The sun's direction. Expected angles are PyEphem's without refraction, turned to grid north with GDAL.
#include "scene/scene.h"
#include "scene/sun.h"
#include "testing.h"

#include <string.h>

static const double DEGREE = M_PI / 180, TOLERANCE = 0.02 * M_PI / 180;

static void assert_sun(stp_scene *scene, const char *text, const double world[3], double azimuth,
                       double elevation) {
    double position[3], found[3];
    stp_scene_from_world(scene, world, position);
    assert_true(sun_text_is_valid(text));
    assert_true(sun_direction(scene, text, position, found, NULL));
    const double level = cos(elevation * DEGREE);
    assert_near_3(found,
                  XYZ(sin(azimuth * DEGREE) * level, cos(azimuth * DEGREE) * level, sin(elevation * DEGREE)),
                  TOLERANCE);
}

static void set_system(stp_scene *scene, const char *name, const double place[3]) {
    crs system = {0};
    assert_true(crs_from_user(&system, name, NULL));
    frame_suggest(&scene->frame, &system, place);
    crs_free(&system);
}

static int set_up(void **state) {
    *state = stp_scene_create(stp_context_create(&(stp_context_options){.threads = 1}), NULL);
    return 0;
}

static int tear_down(void **state) {
    stp_context *context = ((stp_scene *)*state)->context;
    stp_scene_destroy(*state);
    stp_context_destroy(context);
    return 0;
}

TEST(texts_that_are_refused) {
    static const char *const TEXTS[] = {"",
                                        "225",
                                        "225,",
                                        ",30",
                                        "225,91",
                                        "225,30,1",
                                        "nan,0",
                                        "0,nan",
                                        "2026-06-21",
                                        "2026-06-21T15:30",
                                        "2026-02-30T15:30Z",
                                        "2026-06-21T25:30Z",
                                        "2026-06-21T15:30+02:60",
                                        "2026-06-21T15:30Z!",
                                        "\xFF"};
    for (size_t i = 0; i < G_N_ELEMENTS(TEXTS); i++)
        if (sun_text_is_valid(TEXTS[i]))
            fail_msg("\"%s\" is accepted", TEXTS[i]);
}

TEST(a_direction_needs_no_system_but_a_date_does) {
    assert_sun(*state, "225.5, -30", XYZ(1, 2, 3), 225.5, -30);
    stp_error error;
    assert_false(sun_direction(*state, "2026-06-21T13:30Z", XYZ(0, 0, 0), (double[3]){0}, &error));
    assert_int_equal(error.code, STP_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, "--crs"));
}

TEST(one_moment_in_many_spellings) {
    static const char *const TEXTS[] = {"2026-06-21T13:30Z", "2026-06-21 15:30+02:00",
                                        "2026-06-21T15:30:00.0+02", "2026-06-21T10:00:00-0330",
                                        "2026-06-22 02:30 +13:00"};
    stp_scene *scene = *state;
    assert_true(stp_context_assign(scene->context, "EPSG:32631", NULL, (char *[]){NULL}, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(TEXTS); i++)
        assert_sun(scene, TEXTS[i], XYZ(500000, 5761038, 0), 223.437, 55.607);
    stp_error error;
    assert_false(sun_direction(scene, TEXTS[0], XYZ(1e12, 0, 0), (double[3]){0}, &error));
    assert_non_null(strstr(error.message, "not defined"));
}

// One scene serves them all, so what it remembers of the last system must go each time.
TEST(places_around_the_earth) {
    static const struct {
        const char *system, *time;
        double world[3], azimuth, elevation;
    } CASES[] = {
        {"EPSG:32633", "2026-03-01T09:00Z", {300000, 7700000}, 146.454, 8.775}, // north is 4.8 degrees off
        {"EPSG:4326", "2026-03-01T09:00Z", {9.916952, 69.334781}, 141.696, 8.775},
        {"EPSG:2263", "2031-12-21T15:15:30-05:00", {988000, 212000}, 225.946, 10.594}, // in feet
        {"EPSG:32756", "2026-01-11T01:00+11:00", {334900, 6252300}, 179.757, -34.242},
        {"EPSG:3031", "2026-12-21T00:00Z", {0, 0}, 179.454, 23.432},             // the South Pole
        {"EPSG:27572", "1999-08-11T10:20Z", {600000, 2428000}, 141.317, 51.167}, // in grads from Paris
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        set_system(*state, CASES[i].system, CASES[i].world);
        assert_sun(*state, CASES[i].time, CASES[i].world, CASES[i].azimuth, CASES[i].elevation);
    }
}

#define WITH_SCENE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

RUN_TESTS(cmocka_unit_test(texts_that_are_refused), WITH_SCENE(a_direction_needs_no_system_but_a_date_does),
          WITH_SCENE(one_moment_in_many_spellings), WITH_SCENE(places_around_the_earth))
