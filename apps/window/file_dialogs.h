// How files reach the window and leave it: the open and save dialogs, and drag and drop.
#pragma once

#include "window/window.h"

// These return at once. `action` is for files or for a folder.
void ask_to_open(window *owner, GtkFileChooserAction action);
void ask_to_save_picture(window *owner);
void ask_to_save_scene(window *owner);
void save_scene_or_ask(window *owner); // it asks while the scene has no file
void ask_to_save_result(window *owner);
void ask_to_open_plugin(window *owner);
void ask_for_new_plugin(window *owner);

void accept_dropped_files(window *owner);
