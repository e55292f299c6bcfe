#include "window/keyboard.h"

#include "window/history.h"
#include "window/widgets.h"

// In distances to the target per second.
static const double PACE = 0.25, HURRY_FACTOR = 4;

static const struct {
    guint key;
    bool needs_view_focus; // other widgets have a use for it
    double right, forward, rise;
} MOVES[] = {
    {GDK_KEY_w, false, 0, 1, 0},    {GDK_KEY_s, false, 0, -1, 0},        {GDK_KEY_a, false, -1, 0, 0},
    {GDK_KEY_d, false, 1, 0, 0},    {GDK_KEY_q, false, 0, 0, -1},        {GDK_KEY_e, false, 0, 0, 1},
    {GDK_KEY_Up, true, 0, 1, 0},    {GDK_KEY_Down, true, 0, -1, 0},      {GDK_KEY_Left, true, -1, 0, 0},
    {GDK_KEY_Right, true, 1, 0, 0}, {GDK_KEY_Page_Down, true, 0, 0, -1}, {GDK_KEY_Page_Up, true, 0, 0, 1},
};
enum { MOVE_COUNT = G_N_ELEMENTS(MOVES) };

typedef struct {
    GtkWindow *toplevel;
    steering *camera;
    flight *flying;
    guint held[MOVE_COUNT]; // the hardware code, which Shift does not alter; 0 when up
    guint flight_key;       // the code of the key that began or ended the flight, until it is let go
    guint tick;
    gint64 walked_until;
} keyboard;

static GdkKeymap *keymap_of(const keyboard *self) {
    return gdk_keymap_get_for_display(gtk_widget_get_display(GTK_WIDGET(self->toplevel)));
}

// Called for each frame and at each press and release, so the way covered depends on time alone.
static bool walk_until(keyboard *self, gint64 time) {
    double right = 0, forward = 0, rise = 0;
    bool any = false;
    for (int i = 0; i < MOVE_COUNT; i++) {
        if (self->held[i]) {
            right += MOVES[i].right;
            forward += MOVES[i].forward;
            rise += MOVES[i].rise;
            any = true;
        }
    }
    if (time <= self->walked_until)
        return any;
    bool hurried = gdk_keymap_get_modifier_state(keymap_of(self)) & GDK_SHIFT_MASK;
    double step = (double)(time - self->walked_until) / G_USEC_PER_SEC * PACE * (hurried ? HURRY_FACTOR : 1);
    self->walked_until = time;
    if (any)
        steering_walk(self->camera, right * step, forward * step, rise * step);
    return any;
}

static gboolean on_tick(GtkWidget *widget, GdkFrameClock *clock, void *user) {
    (void)widget;
    keyboard *self = user;
    if (walk_until(self, gdk_frame_clock_get_frame_time(clock)))
        return G_SOURCE_CONTINUE;
    self->tick = 0;
    return G_SOURCE_REMOVE;
}

// Under a layout without Latin letters, the key is known by what it types in another of the user's layouts.
static guint latin_key(const keyboard *self, guint key, guint code) {
    if (gdk_keyval_to_unicode(key) < 0x250)
        return gdk_keyval_to_lower(key);
    g_autofree guint *keys = NULL;
    int count = 0;
    gdk_keymap_get_entries_for_keycode(keymap_of(self), code, NULL, &keys, &count);
    for (int i = 0; i < count; i++) {
        if (keys[i] >= GDK_KEY_a && keys[i] <= GDK_KEY_z)
            return keys[i];
    }
    return key;
}

static bool press_move(keyboard *self, guint key, guint code, bool view_has_focus) {
    for (int i = 0; i < MOVE_COUNT; i++) {
        if (MOVES[i].key != key || (MOVES[i].needs_view_focus && !view_has_focus))
            continue;
        if (!self->held[i])
            walk_until(self, g_get_monotonic_time());
        self->held[i] = code;
        if (!self->tick)
            self->tick = gtk_widget_add_tick_callback(self->camera->view->widget, on_tick, self, NULL);
        return true;
    }
    return false;
}

// An entry comes before the accelerators, many of which are plain letters and digits.
static bool type(keyboard *self, guint key) {
    if (key == GDK_KEY_Escape) {
        gtk_widget_grab_focus(self->camera->view->widget);
        return true;
    }
    g_autoptr(GdkEvent) event = gtk_get_current_event();
    return gtk_window_propagate_key_event(self->toplevel, &event->key);
}

// One that is pressed or repeats during a drag does not start another gesture.
static bool is_modifier(guint key) {
    return key >= GDK_KEY_Shift_L && key <= GDK_KEY_Hyper_R;
}

static gboolean on_key_pressed(GtkEventController *controller, guint key, guint code,
                               GdkModifierType modifiers, keyboard *self) {
    (void)controller;
    GtkWidget *shown = self->camera->view->widget;
    if (!is_modifier(key))
        history_begin_gesture(self->camera->model);
    if (is_typing(shown))
        return type(self, key);
    if (!gtk_widget_get_mapped(shown) || modifiers & (GDK_CONTROL_MASK | GDK_MOD1_MASK | GDK_SUPER_MASK))
        return GDK_EVENT_PROPAGATE;
    if (code == self->flight_key)
        return GDK_EVENT_STOP;
    bool flying = flight_is_on(self->flying),
         view_has_focus = gtk_widget_is_focus(shown) || !gtk_window_get_focus(self->toplevel);
    // Shift+Tab leaves the view for the other controls, but in flight Shift is the key for speed.
    if (flying ? key == GDK_KEY_Tab || key == GDK_KEY_ISO_Left_Tab || key == GDK_KEY_Escape
               : key == GDK_KEY_Tab && view_has_focus && self->camera->model->summary.has_content) {
        self->flight_key = code;
        flight_set(self->flying, !flying);
        return GDK_EVENT_STOP;
    }
    if (key == GDK_KEY_Escape && self->camera->model->tool != TOOL_ORBIT) {
        viewer_set_tool(self->camera->model, TOOL_ORBIT);
        return GDK_EVENT_STOP;
    }
    return press_move(self, latin_key(self, key, code), code, view_has_focus);
}

static void on_key_released(GtkEventController *controller, guint key, guint code, GdkModifierType modifiers,
                            keyboard *self) {
    (void)controller, (void)key, (void)modifiers;
    if (code == self->flight_key)
        self->flight_key = 0;
    walk_until(self, g_get_monotonic_time());
    for (int i = 0; i < MOVE_COUNT; i++) {
        if (self->held[i] == code)
            self->held[i] = 0;
    }
}

// When another window or a menu takes the keyboard, the releases go there.
static void release_all(keyboard *self) {
    self->flight_key = 0;
    for (int i = 0; i < MOVE_COUNT; i++)
        self->held[i] = 0;
}

void keyboard_attach(GtkWindow *toplevel, steering *camera, flight *flying) {
    GtkWidget *widget = GTK_WIDGET(toplevel);
    keyboard *self = widget_state(widget, sizeof *self);
    *self = (keyboard){.toplevel = toplevel, .camera = camera, .flying = flying};
    GtkEventController *keys = widget_keep(widget, gtk_event_controller_key_new(widget));
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    g_signal_connect(keys, "key-pressed", G_CALLBACK(on_key_pressed), self);
    g_signal_connect(keys, "key-released", G_CALLBACK(on_key_released), self);
    g_signal_connect_swapped(toplevel, "notify::is-active", G_CALLBACK(release_all), self);
    g_signal_connect_swapped(toplevel, "grab-notify", G_CALLBACK(release_all), self);
}
