#include "window/mouse.h"

#include "window/layer_drag.h"
#include "window/pivot_marker.h"
#include "window/slice_pointer.h"
#include "window/widgets.h"

#include <math.h>

enum {
    GRIP_RADIUS = 16,
    DRAG_THRESHOLD = 3, // so that the tremble in a double-click does not orbit
    ANCHOR_KEPT_MS = 400,
};
static const double ORBIT_DEGREES_PER_UNIT = 0.3, ZOOM_PER_NOTCH = 1.25;

// The place in the scene that a pan or a zoom holds on to. The render thread knows it a moment after the
// gesture has begun, and the gesture then catches up.
typedef struct {
    double x, y;
    double place[3];
    unsigned awaited_picks;
} grip;

typedef struct {
    steering *camera;
    const flight *flying;
    animation *motion;
    pivot_marker *marker;

    enum { DRAG_NONE, DRAG_ORBIT, DRAG_PAN, DRAG_LAYER, DRAG_SLICE } drag;
    bool dragged;
    double offset_x, offset_y;
    grip pan;
    layer_drag layer;
    slice_pointer slices;

    grip zoom;
    double pending_notches;
    gint64 last_scroll;
} mouse;

static void reach_for(mouse *self, grip *held, double x, double y, pick_receiver *receive) {
    held->x = x;
    held->y = y;
    held->awaited_picks++;
    view_pick(self->camera->view, x, y, GRIP_RADIUS, receive, self);
}

static void take_hold(mouse *self, grip *held, const stp_pick *pick) {
    held->awaited_picks--;
    steering_place_under(self->camera, held->x, held->y, pick, held->place);
}

static void pan(mouse *self) {
    if (self->drag == DRAG_PAN && self->dragged && self->pan.awaited_picks == 0)
        steering_drag(self->camera, self->pan.place, self->pan.x + self->offset_x,
                      self->pan.y + self->offset_y);
}

static void on_pan_picked(void *user, const stp_pick *pick) {
    mouse *self = user;
    take_hold(self, &self->pan, pick);
    pan(self);
}

static bool is_on_a_slice(const mouse *self, double x, double y) {
    return view_part_at(self->camera->view, x, y).panel != STP_PANEL_3D;
}

static slice_gesture slice_gesture_of(guint button, GdkModifierType modifiers) {
    if (button == GDK_BUTTON_MIDDLE || modifiers & GDK_SHIFT_MASK)
        return SLICE_PAN;
    return button == GDK_BUTTON_PRIMARY ? SLICE_CROSSHAIR : SLICE_WINDOW;
}

static void on_drag_begin(GtkGestureSingle *gesture, double x, double y, mouse *self) {
    gtk_widget_grab_focus(self->camera->view->widget);
    GdkModifierType modifiers = 0;
    gtk_get_current_event_state(&modifiers);
    guint button = gtk_gesture_single_get_current_button(gesture);
    self->dragged = false;
    self->offset_x = self->offset_y = 0;
    drag_tool tool = modifiers & GDK_CONTROL_MASK ? TOOL_MOVE : self->camera->model->tool;
    animation_hold(self->motion, true);
    if (flight_is_on(self->flying) || button > GDK_BUTTON_SECONDARY) {
        self->drag = DRAG_NONE;
    } else if (is_on_a_slice(self, x, y)) {
        self->drag = DRAG_SLICE;
        slice_drag_begin(&self->slices, slice_gesture_of(button, modifiers), x, y);
    } else if (button == GDK_BUTTON_PRIMARY && tool != TOOL_ORBIT) {
        self->drag = DRAG_LAYER;
        layer_drag_begin(&self->layer, tool, modifiers & GDK_SHIFT_MASK, x, y);
    } else if (button == GDK_BUTTON_PRIMARY && !(modifiers & GDK_SHIFT_MASK)) {
        self->drag = DRAG_ORBIT;
    } else {
        self->drag = DRAG_PAN;
        reach_for(self, &self->pan, x, y, on_pan_picked);
    }
}

static void turn(mouse *self, GtkGestureDrag *gesture, double offset_x, double offset_y) {
    double x = 0, y = 0;
    gtk_gesture_drag_get_start_point(gesture, &x, &y);
    if (self->camera->model->trackball)
        steering_tumble(self->camera, (double[2]){x + self->offset_x, y + self->offset_y},
                        (double[2]){x + offset_x, y + offset_y});
    else
        steering_orbit(self->camera, (offset_x - self->offset_x) * ORBIT_DEGREES_PER_UNIT,
                       (offset_y - self->offset_y) * ORBIT_DEGREES_PER_UNIT);
    pivot_marker_flash(self->marker);
}

static void on_drag_update(GtkGestureDrag *gesture, double offset_x, double offset_y, mouse *self) {
    self->dragged = self->dragged || hypot(offset_x, offset_y) >= DRAG_THRESHOLD;
    if (!self->dragged || flight_is_on(self->flying))
        return;
    if (self->drag == DRAG_ORBIT)
        turn(self, gesture, offset_x, offset_y);
    if (self->drag == DRAG_LAYER)
        layer_drag_update(&self->layer, offset_x, offset_y);
    if (self->drag == DRAG_SLICE)
        slice_drag_update(&self->slices, offset_x, offset_y);
    self->offset_x = offset_x;
    self->offset_y = offset_y;
    pan(self);
}

static void on_drag_end(mouse *self) {
    animation_hold(self->motion, false);
}

static void on_pivot_picked(void *user, const stp_pick *pick) {
    mouse *self = user;
    if (!pick)
        return;
    steering_set_pivot(self->camera, pick->position);
    pivot_marker_flash(self->marker);
}

static void on_pressed(GtkGesture *gesture, int clicks, double x, double y, mouse *self) {
    (void)gesture;
    if (clicks == 2 && !flight_is_on(self->flying) && !is_on_a_slice(self, x, y))
        view_pick(self->camera->view, x, y, GRIP_RADIUS, on_pivot_picked, self);
}

static void zoom(mouse *self) {
    if (self->zoom.awaited_picks > 0)
        return;
    steering_zoom(self->camera, self->zoom.place, pow(ZOOM_PER_NOTCH, self->pending_notches));
    self->pending_notches = 0;
}

static void on_zoom_picked(void *user, const stp_pick *pick) {
    mouse *self = user;
    take_hold(self, &self->zoom, pick);
    zoom(self);
}

static void on_scroll(GtkEventController *controller, double across, double down, mouse *self) {
    (void)controller, (void)across;
    g_autoptr(GdkEvent) event = gtk_get_current_event();
    double x = 0, y = 0;
    if (down == 0 || !event || !gdk_event_get_coords(event, &x, &y))
        return;
    if (flight_is_on(self->flying)) {
        steering_change_pace(self->camera, pow(ZOOM_PER_NOTCH, -down));
        return;
    }
    if (is_on_a_slice(self, x, y)) {
        GdkModifierType modifiers = 0;
        gdk_event_get_state(event, &modifiers);
        if (modifiers & GDK_CONTROL_MASK)
            slice_zoom(&self->slices, x, y, pow(ZOOM_PER_NOTCH, -down));
        else
            slice_step(&self->slices, x, y, -down);
        return;
    }
    // One turn of the wheel keeps one anchor, since the picture lags behind the camera meanwhile.
    gint64 now = g_get_monotonic_time();
    if (hypot(x - self->zoom.x, y - self->zoom.y) >= DRAG_THRESHOLD ||
        (now - self->last_scroll) / 1000 > ANCHOR_KEPT_MS)
        reach_for(self, &self->zoom, x, y, on_zoom_picked);
    self->last_scroll = now;
    self->pending_notches -= down;
    zoom(self);
}

// After a click in the side panel, the arrows and Tab work again as soon as the pointer is back.
static void on_enter(GtkWidget *widget) {
    if (!is_typing(widget))
        gtk_widget_grab_focus(widget);
}

static void show_tool(void *user) {
    static const char *const CURSORS[] = {
        [TOOL_MOVE] = "move", [TOOL_ROTATE] = "grab", [TOOL_SCALE] = "nesw-resize"};
    const view *shown = ((mouse *)user)->camera->view;
    const char *name = CURSORS[shown->model->tool];
    GdkWindow *window = gtk_widget_get_window(shown->widget);
    if (!window)
        return;
    g_autoptr(GdkCursor) cursor =
        name ? gdk_cursor_new_from_name(gdk_window_get_display(window), name) : NULL;
    gdk_window_set_cursor(window, cursor);
}

void mouse_attach(steering *camera, const flight *flying, animation *motion) {
    GtkWidget *widget = camera->view->widget;
    mouse *self = widget_state(widget, sizeof *self);
    self->camera = camera;
    self->flying = flying;
    self->motion = motion;
    self->layer.camera = self->slices.camera = camera;
    viewer_listen(camera->model, CHANGED_SELECTION | CHANGED_SCENE, show_tool, self);
    self->marker = pivot_marker_attach(camera);

    GtkGestureSingle *drag = widget_keep(widget, gtk_gesture_drag_new(widget));
    gtk_gesture_single_set_button(drag, 0);
    g_signal_connect(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
    g_signal_connect(drag, "drag-update", G_CALLBACK(on_drag_update), self);
    g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_drag_end), self);
    g_signal_connect(widget_keep(widget, gtk_gesture_multi_press_new(widget)), "pressed",
                     G_CALLBACK(on_pressed), self);
    g_signal_connect(
        widget_keep(widget, gtk_event_controller_scroll_new(widget, GTK_EVENT_CONTROLLER_SCROLL_VERTICAL)),
        "scroll", G_CALLBACK(on_scroll), self);
    g_signal_connect_swapped(widget_keep(widget, gtk_event_controller_motion_new(widget)), "enter",
                             G_CALLBACK(on_enter), widget);
}
