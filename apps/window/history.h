// Undo and redo. Each change brings what it has replaced, and a way to exchange that with what is there now.
#pragma once

#include "window/viewer.h"

typedef struct {
    // Undoes the change, and redoes it when called again.
    void (*exchange)(viewer *model, void *replaced);
    // Called when it can be neither undone nor redone any more. It may be NULL.
    void (*forget)(viewer *model, void *replaced);
} change_kind;

typedef struct {
    const change_kind *kind;
    const char *name;     // follows "Undid", and is not copied
    stp_layer_id subject; // changes of one kind to it within one gesture are one step; with 0 none are
    void *replaced;       // from g_malloc; the history takes it
    uint64_t held_bytes;  // that only the history keeps from being freed
} history_step;

// For a change that has been made.
void history_record(viewer *model, history_step step);

// At each press of a key or a button.
void history_begin_gesture(viewer *model);

bool history_can_undo(const viewer *model);
bool history_can_redo(const viewer *model);
void history_undo(viewer *model);
void history_redo(viewer *model);
void history_clear(viewer *model);
