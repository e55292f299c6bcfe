// Reading a few parts of one file into their slots, from the file itself or from its store.
#pragma once

#include "scene/scene.h"

// One for each thread. All zeros is empty.
typedef struct {
    arena reading, building;
} read_scratch;

void read_scratch_free(read_scratch *scratch);

enum { STORED_PARTS_AT_A_TIME = 48 };

typedef struct {
    stp_scene *scene;
    cloud *layer;
    cloud_part *parts[STORED_PARTS_AT_A_TIME]; // marked as busy
    size_t count;
    bool from_store;
} read_task;

// Whether the file's store holds as much of the part as is wished for.
bool store_suffices(const stp_scene *scene, const cloud *layer, const cloud_part *part);

// The scene's lock is held on entry and on return, but not meanwhile. Parts that cannot be read are marked
// as lost, and the layer gets the reason as its problem.
void read_task_run(const read_task *task, read_scratch *scratch);
