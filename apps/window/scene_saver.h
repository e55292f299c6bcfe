// Saves the scene as soon as every layer that is being opened is in it.
#pragma once

#include "window/view.h"

typedef struct scene_saver scene_saver;

// It lives as long as the view's widget.
scene_saver *scene_saver_attach(view *shown);

void scene_saver_save(scene_saver *self, const char *path);
bool scene_saver_is_waiting(const scene_saver *self);

// Ends the program after the next save, unless that fails or is cancelled.
void scene_saver_quit_afterwards(scene_saver *self);
void scene_saver_cancel(scene_saver *self);
