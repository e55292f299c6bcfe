#pragma once

#include "base/context.h"
#include "scene/globe.h"
#include "scene/layer.h"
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
    GPtrArray *layers; // of layer_entry
    GPtrArray *clouds; // of the layers that have one
    GPtrArray *aside;  // of layer_entry, which are in neither of those
    _Atomic stp_layer_id last_id;
    _Atomic uint64_t replacements; // of a layer by its sorted successor
    scene_frame frame;
    globe_link globe;
    int layers_coming; // they have been placed in the frame, but not yet added

    GArray *wishes; // most urgent first
    size_t first_open_wish;
    uint64_t wish_number;

    uint64_t used_bytes; // by blocks
    uint64_t held_bytes; // by the layers that are held whole
    uint64_t lent_bytes; // to renderers, for tracing
    double spare_share;  // of each block that stays in memory when no picture needs it
    uint64_t spare_bytes, total_points, pass_points;
    size_t sweep_layer, sweep_slot; // where eviction goes on

    pthread_t *loaders;
    int loader_count;
    int open_drafts;
    int reading; // threads at work on a task
    bool stopping;
};

static inline layer_entry *scene_layer(const stp_scene *scene, size_t index) {
    return g_ptr_array_index(scene->layers, index);
}

static inline cloud *scene_cloud(const stp_scene *scene, size_t index) {
    return g_ptr_array_index(scene->clouds, index);
}

// Whether a layer has anything to draw.
static inline bool layer_shows(const cloud *layer) {
    return layer->visible && layer->overview && layer->overview->sample_count > 0;
}

// The first that has points, if any has.
static inline const cloud_file *first_file(const cloud *layer) {
    const cloud_file *file = layer->files;
    while (file->input.source->points == 0 && file + 1 < layer->files + layer->file_count)
        file++;
    return file;
}

// Changes whenever the surveys of the layers that show do.
static inline uint64_t scene_surveys_stamp(const stp_scene *scene) {
    uint64_t stamp = 0;
    for (size_t i = 0; i < scene->clouds->len; i++)
        if (layer_shows(scene_cloud(scene, i)))
            stamp = stamp * 1000003 + scene_cloud(scene, i)->overview->stamp;
    return stamp;
}

// The surveys of the layers that show, with the lock held. Free it with g_ptr_array_unref.
GPtrArray *scene_surveys(const stp_scene *scene);

// With the lock held. Without a successor, the layer is removed. The scene's reference to the old one
// passes to the caller.
void scene_replace_cloud(stp_scene *scene, cloud *old, cloud *successor);

// The local files that the layers were read from. It takes the lock. Free it with g_strfreev.
char **scene_inputs(stp_scene *scene);

void layer_note_unsorted(cloud *layer, const stp_error *excuse);

// As stp_scene_summarize and stp_scene_resolve_color, with the lock held.
void scene_summarize(const stp_scene *scene, stp_scene_summary *out);
void scene_resolve_color(const stp_scene *scene, const stp_style *style, char out[STP_NAME_SIZE]);
