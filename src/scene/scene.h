#pragma once

#include "base/context.h"
#include "scene/survey.h"

// A block that the present picture needs more of.
typedef struct {
    cloud *layer;
    cloud_slot *slot;
    float urgency;
} wish;

struct stp_scene {
    stp_context *context;
    stp_scene_options options;
    stp_style only_style;

    // Held for a whole frame, since blocks keep what was worked out for drawing. Taken before `lock`.
    pthread_mutex_t drawing;

    pthread_mutex_t lock; // for all that follows, and the clouds
    pthread_cond_t work_changed;
    GPtrArray *layers; // of cloud
    stp_layer_id last_id;
    scene_frame frame;

    GArray *wishes; // most urgent first
    size_t first_open_wish;
    uint64_t wish_number;

    uint64_t used_bytes; // by blocks
    double spare_share;  // of each block that stays in memory when no picture needs it
    uint64_t spare_bytes, total_points;
    size_t sweep_layer, sweep_slot; // where eviction goes on

    pthread_t *loaders;
    int loader_count;
    int reading; // threads at work on a task
    bool stopping;
};

static inline cloud *scene_layer(const stp_scene *scene, size_t index) {
    return g_ptr_array_index(scene->layers, index);
}

// Whether a layer has anything to draw.
static inline bool layer_shows(const cloud *layer) {
    return layer->visible && layer->overview && layer->overview->sample_count > 0;
}

// As stp_scene_summarize and stp_scene_resolve_color, with the lock held.
void scene_summarize(const stp_scene *scene, stp_scene_summary *out);
void scene_resolve_color(const stp_scene *scene, const stp_style *style, char out[STP_NAME_SIZE]);
