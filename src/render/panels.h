// What is written over a slice and around a volume: the crosshair, and which way the patient lies.
#pragma once

#include "scene/slices.h"
#include "stippel/render.h"

typedef struct {
    slice_frame slices;
    bool anatomical;
    char captions[3][160]; // for the panels of the slices
} panel_notes;

// With the scene's lock held.
void panel_notes_make(panel_notes *out, const stp_scene *scene, const stp_style *style);

void panel_annotate(const panel_notes *notes, stp_panel panel, const stp_camera *camera, double scale,
                    stp_picture *picture);

void outline_slices(const slice_frame *slices, const stp_camera *camera, double scale, stp_picture *picture);

// Letters at the picture's edges.
void draw_directions(const stp_camera *camera, double scale, stp_picture *picture);

// Copies a panel to its place, with lines between the panels unless it is `bare`.
void panel_place(const stp_picture *part, stp_panel panel, bool bare, stp_picture *whole);
