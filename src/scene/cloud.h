// A layer of points: one file or many, as slots for their blocks. The scene's lock guards all that changes.
#pragma once

#include "scene/placement.h"
#include "stippel/scene.h"

typedef struct {
    stp_source *source;
    column_set kept;
    affine to_scene;
    const field *classes, *colors[3]; // NULL where the file has none, or they are not kept
    unsigned brightest;               // of all colour values read, which tells 8 bits from 16
} cloud_file;

typedef struct {
    cloud_file *file;
    size_t index;      // among the source's parts
    size_t first_slot; // it has one for each run
    bool busy;         // a thread is reading it
    bool seen;         // it has been read once
    bool lost;         // it is damaged, or its file has gone
} cloud_part;

typedef struct {
    cloud_part *part;
    uint32_t total;
    block *sample; // a small prefix that always stays; NULL until the part has been read
    block *points; // as long a prefix as memory allows, which may be the sample
    integer_box bounds;
    uint32_t wished;      // how many points the present picture needs
    uint64_t wish_number; // `wished` counts only while this is the scene's

    float area; // the surface that each point stands for, worked out for drawing
    uint64_t area_stamp;
} cloud_slot;

typedef struct survey survey;

typedef struct {
    atomic_int references;
    stp_layer_id id;
    char name[256];
    bool visible, paused, removed;

    cloud_file *files;
    cloud_part *parts;
    cloud_slot *slots;
    size_t file_count, part_count, slot_count;
    uint64_t points;
    uint64_t whole_bytes; // what all of its blocks would take

    size_t next_unread; // a position in the order of the first pass
    size_t parts_taken, parts_seen;
    uint64_t points_seen, points_read; // the first includes those that were lost
    uint64_t class_points[STP_CLASS_COUNT];
    stp_error problem;

    survey *overview; // NULL until some points have been read
    size_t parts_surveyed;
    bool surveying;
} cloud;

// Takes the sources, also on failure. With `only_style`, keeps just the columns that it needs.
cloud *cloud_create(const char *name, stp_source **sources, size_t count, const stp_style *only_style,
                    stp_error *error);

cloud *cloud_keep(cloud *points);
void cloud_release(cloud *points);

// The first problem stays, except that news of more damage in the same file replaces it.
void cloud_note_problem(cloud *points, const stp_error *problem, const stp_source *source);

// The field that a colour other than "rgb" and "auto" reads in this file, or NULL.
const field *color_field(const schema *layout, const char *color);

static inline size_t slot_bytes(const cloud_slot *slot) {
    return !slot->sample ? 0 : slot->sample->bytes + (slot->points == slot->sample ? 0 : slot->points->bytes);
}

static inline bool cloud_is_loading(const cloud *points) {
    return points->parts_surveyed < points->part_count;
}
