// A layer of points: one file or many, as slots for their blocks. The scene's lock guards all that changes.
#pragma once

#include "data/block_store.h"
#include "scene/placement.h"
#include "stippel/scene.h"

// A file that is to be part of a cloud. It owns all three.
typedef struct {
    stp_source *source;
    block_store *store; // its blocks from the cache or from a sort, or NULL
    placement *way;
    bool unsorted;   // it is to be replaced by a sorted copy
    bool shun_cache; // it should have been, so a store of it as it is would only be in the way
} cloud_input;

void cloud_input_free(cloud_input *input);

// A store being written during the first pass.
typedef struct {
    store_writer writer;
    store_entry *entries; // one for each of the file's slots
    atomic_bool failed;
} store_draft;

void store_draft_free(store_draft *draft);

typedef struct cloud_part cloud_part;

typedef struct {
    cloud_input input;
    schema layout;
    column_set kept;
    const field *classes, *colors[3]; // NULL where the file has none, or they are not kept
    affine to_scene;                  // at its first point

    cloud_part *parts;
    size_t part_count, first_slot, slot_count;
    size_t next_unread, parts_unseen; // of the first pass
    point_tally tally;
    bool store_failed, wants_store;
    bool copy_failed;  // its sorted copy is damaged, and a new one is to be made
    column_set stored; // the columns for a new store
    store_draft *draft;
} cloud_file;

struct cloud_part {
    cloud_file *file;
    size_t index; // among the source's parts, unless the file is a sorted copy
    size_t first_slot, slot_count;
    uint64_t points;
    bool on_demand; // deep in a hierarchy: no first pass reads it
    bool busy;      // a thread is reading it
    bool seen;      // it has been read once
    bool lost;      // it is damaged, or its file has gone
};

typedef struct {
    cloud_part *part;
    uint32_t total;
    block *sample; // a small prefix that always stays; NULL until it is read, or if it is read on demand
    block *points; // as long a prefix as memory allows, which may be the sample
    bool placed;   // it has bounds and `to_scene`
    bool outline;  // the sample is only the run's first point, and the bounds are a guess
    integer_box bounds;
    affine to_scene;
    float detail[2];      // as in source_part
    uint32_t wished;      // how many points the present picture needs
    uint64_t wish_number; // `wished` counts only while this is the scene's

    float area; // the surface that each point stands for, worked out for drawing
    uint64_t area_stamp;
} cloud_slot;

typedef struct survey survey;

typedef struct {
    atomic_int references;
    stp_layer_id id;
    char name[256], note[512];
    bool visible, paused, aside, removed;
    affine pose;      // applied in drawing; everything else here is where the files say
    float area_scale; // what the pose does to surfaces

    cloud_file *files;
    cloud_part *parts;
    cloud_slot *slots;
    size_t file_count, part_count, slot_count;
    uint64_t points;
    uint64_t whole_bytes; // what all of its blocks would take

    // The first pass.
    size_t pass_parts, parts_seen, parts_busy, next_file;
    uint64_t pass_points, points_seen, points_read; // the second includes those that were lost
    uint64_t class_points[STP_CLASS_COUNT];
    stp_error problem;
    bool wants_outline, wants_sort, sorting;
    bool sorted_again; // after damage to its copy; if the new one fails too, the disk is at fault
    double sort_fraction;

    survey *overview; // NULL until some points have been read
    size_t parts_surveyed;
    bool surveying, survey_stale;
    gint64 next_survey_time;
} cloud;

// Takes the inputs, also on failure. With `only_style`, keeps just the columns that it needs.
cloud *cloud_create(const char *name, cloud_input *inputs, size_t count, const stp_style *only_style,
                    stp_error *error);

cloud *cloud_keep(cloud *points);
void cloud_release(cloud *points);

// The first problem stays, except that news of more damage in the same file replaces it.
void cloud_note_problem(cloud *points, const stp_error *problem, const stp_source *source);

// The field that a colour other than "rgb" and "auto" reads in this file, or NULL.
const field *color_field(const schema *layout, const char *color);

// The share of each block that an overview needs at most. The cache holds this much, and a filter draws on
// it.
double cloud_overview_share(const cloud *points);

// From a block's integers to the scene. It may take a moment, and needs no lock.
affine file_place(const cloud_file *file, const integer_box *bounds);

static inline bool file_is_sorted_copy(const cloud_file *file) {
    return file->input.store && file->input.store->header.sorted;
}

static inline uint32_t slot_count_held(const cloud_slot *slot) {
    return slot->points ? slot->points->count : 0;
}

static inline size_t slot_bytes(const cloud_slot *slot) {
    return (slot->sample ? slot->sample->bytes : 0) +
           (slot->points && slot->points != slot->sample ? slot->points->bytes : 0);
}

static inline bool cloud_is_loading(const cloud *points) {
    return points->parts_surveyed < points->pass_parts || points->wants_sort;
}
