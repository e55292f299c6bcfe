"""Stands in for a file manager: a small window from which the URIs given as arguments can be dragged.

Prints the place to drag from, then "dragging", and "accepted" once a window would take the drop.
"""
import sys

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, GLib, Gtk  # noqa: E402

LIFETIME_S = 60


def say_place(window, _event):
    print(*window.get_window().get_root_coords(20, 20), flush=True)


def watch(context):
    if context.get_selected_action():
        print("accepted", flush=True)
    return not context.get_selected_action()


def begin(_window, context):
    print("dragging", flush=True)
    GLib.timeout_add(10, watch, context)


def hand_over(_window, _context, data, _info, _time):
    data.set_uris(sys.argv[1:])


def main():
    window = Gtk.Window(title="drag source", default_width=100, default_height=60)
    window.move(10, 700)
    window.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
    window.drag_source_add_uri_targets()
    window.connect("map-event", say_place)
    window.connect("drag-begin", begin)
    window.connect("drag-data-get", hand_over)
    window.show_all()
    GLib.timeout_add_seconds(LIFETIME_S, Gtk.main_quit)
    Gtk.main()


main()
