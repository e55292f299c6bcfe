// cmocka, with what it needs included first.
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

#define TEST(name) static void name(G_GNUC_UNUSED void **state)

// cmocka's own comparison is in single precision, and lets NAN pass.
#define assert_near(value, expected, tolerance)                                                              \
    check_near(value, expected, tolerance, #value, __FILE__, __LINE__)

static inline void check_near(double value, double expected, double tolerance, const char *text,
                              const char *file, int line) {
    if (fabs(value - expected) <= tolerance)
        return;
    print_error("%s is %.17g, not %.17g\n", text, value, expected);
    _fail(file, line);
}

#define assert_near_3(values, expected, tolerance)                                                           \
    for (int axis_ = 0; axis_ < 3; axis_++)                                                                  \
    assert_near((values)[axis_], (expected)[axis_], tolerance)

static inline void assert_same_bytes(GBytes *bytes, GBytes *expected) {
    assert_non_null(bytes);
    assert_int_equal(g_bytes_get_size(bytes), g_bytes_get_size(expected));
    assert_true(g_bytes_equal(bytes, expected));
}

#define XYZ(x, y, z) ((const double[3]){x, y, z})

// The program's one argument, if any, is a pattern for the names of the cases to run.
#define RUN_TESTS(...)                                                                                       \
    int main(int count, char **arguments) {                                                                  \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                                     \
        cmocka_set_test_filter(count > 1 ? arguments[1] : NULL);                                             \
        return cmocka_run_group_tests(tests, NULL, NULL) != 0;                                               \
    }
