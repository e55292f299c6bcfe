// The scene as a piece of work: the file that it belongs to, and whether it holds anything that is not saved.
#pragma once

#include "window/view.h"

// Takes a scene file's style, view and viewpoints, under the command line's options. A demo has no `path`
// and no `fingerprint`.
void document_adopt(viewer *model, const stp_presentation *stored, const char *path, const char *fingerprint);
void document_take_viewpoints(viewer *model, const stp_presentation *stored);

// The first is for work that no file holds, such as a shape or a pose. The second is for opening, hiding and
// removing, which count only once there is a scene file to differ from.
void document_layers_edited(viewer *model);
void document_layers_listed(viewer *model);

// Before something is opened in an empty window, so that it is not saved over the old scene.
void document_start_afresh(viewer *model);

// Stands for a file's content; NULL if it cannot be read. For any thread. Free it with g_free.
char *file_fingerprint(const char *path);

// Whether the scene's file holds something other than what was last read from it or written to it.
bool document_changed_on_disk(const viewer *model);

bool document_is_unsaved(const viewer *model);

// Writes all that the view shows. The second also makes `path` the scene's file.
bool document_write(const view *shown, const char *path, stp_error *error);
bool document_save(const view *shown, const char *path, stp_error *error);

// Of the scene's file, or else of its first layer. Free it with g_free.
char *document_name(const viewer *model);

// So that the file dialogs start beside that file.
void document_remember_folder(viewer *model, const char *path);
