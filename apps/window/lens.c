#include "window/lens.h"

#include "window/focus.h"
#include "window/numbers.h"
#include "window/style_editing.h"

enum { PICK_RADIUS = 8 };
static const double APERTURE_PER_DEPTH = 0.025;

static double shortened(double length) {
    return round_to(length, step_for_span(length));
}

static void focus_at(steering *camera, const double place[3], int unused) {
    (void)unused;
    viewer *model = camera->model;
    view_part part = view_part_3d(camera->view);
    double seen[3];
    if (!view_part_project(&part, place, seen) || seen[2] <= 0)
        return;
    stp_style style = model->chosen.style;
    style.tracing.focus = shortened(seen[2]);
    if (style.tracing.aperture == 0)
        style.tracing.aperture = shortened(seen[2] * APERTURE_PER_DEPTH);
    edit_style(model, &style);
    g_autofree char *news = g_strdup_printf("Focused at %g %s", style.tracing.focus, model->summary.unit);
    viewer_set_news(model, news);
}

static void on_picked(void *user, const stp_pick *pick) {
    steering *camera = user;
    if (pick)
        focus_at(camera, pick->position, 0);
    else
        viewer_set_news(camera->model, "Nothing is under the cursor to focus on");
}

static bool find_pointer(const view *shown, int *x, int *y) {
    GdkWindow *window = gtk_widget_get_window(shown->widget);
    GdkDevice *pointer = gdk_seat_get_pointer(gdk_display_get_default_seat(gdk_window_get_display(window)));
    g_autoptr(GdkEvent) event = gtk_get_current_event();
    gdk_window_get_device_position(window, pointer, x, y, NULL);
    // After a click, the pointer is on a menu that may lie over the view.
    return event && event->type == GDK_KEY_PRESS && *x >= 0 && *y >= 0 && *x < shown->width &&
           *y < shown->height;
}

void lens_focus(steering *camera) {
    int x = 0, y = 0;
    if (find_pointer(camera->view, &x, &y))
        view_pick(camera->view, x, y, PICK_RADIUS, on_picked, camera);
    else
        find_focus(camera, focus_at, 0);
}
