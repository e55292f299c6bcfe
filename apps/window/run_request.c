#include "window/run_request.h"

#include "stippel/run.h"
#include "window/volume_text.h"

#include <string.h>

const char *shown_points_filter(const viewer *model) {
    const stp_style *style = &model->chosen.style;
    g_autoptr(GString) filter = g_string_new(NULL);
    for (unsigned code = 0; code < STP_CLASS_COUNT; code++) {
        if (style->hidden_classes[code / 64] >> code % 64 & 1)
            g_string_append_printf(filter, "%s%u", filter->len > 0 ? ", " : "class not in (", code);
    }
    if (filter->len > 0)
        g_string_append_c(filter, ')');
    if (style->where[0])
        g_string_append_printf(filter, filter->len > 0 ? " && (%s)" : "%s", style->where);
    return filter->len > 0 ? g_intern_string(filter->str) : NULL;
}

bool can_be_reference(const algorithm_entry *algorithm, const stp_layer_info *layer) {
    return algorithm->takes_reference && layer->path[0] &&
           (layer->kind == STP_LAYER_POINTS || layer->kind == STP_LAYER_MESH);
}

static bool is_turned_or_scaled(const viewer *model, const stp_layer_info *layer) {
    stp_pose pose;
    stp_layer_style style;
    if (!stp_layer_get_pose(model->scene, layer->id, &pose) ||
        !stp_layer_get_style(model->scene, layer->id, &style))
        return false;
    bool changed = strcmp(style.spin, "none") != 0 || strcmp(style.up, "auto") != 0;
    for (int axis = 0; axis < 3; axis++)
        changed |= pose.rotation[axis] != 0 || pose.scale[axis] != 1;
    return changed;
}

// The child reads files, which know nothing of poses. A layer on its own may be moved without harm.
static char *pose_obstacle(const run_request *self, const viewer *model, const stp_layer_info *layer) {
    bool turned = is_turned_or_scaled(model, layer);
    if (!turned && !(layer->posed && self->reference.id))
        return NULL;
    return g_strdup_printf("%s has been %s, but algorithms see it as it lies in its file. Reset its "
                           "placement on the Layer page first.",
                           layer->name, turned ? "turned or scaled" : "moved");
}

// A mesh states no system: the view takes it to be in the scene's, and the child in the input's.
static bool may_misplace_mesh(const run_request *self, const viewer *model) {
    if (!(self->algorithm.effects & STP_MAKES_MESH) && self->reference.kind != STP_LAYER_MESH)
        return false;
    for (guint i = 0; self->input.crs[0] && i < model->layers->len; i++) {
        const stp_layer_info *other = viewer_layer(model, i);
        if (other->kind == STP_LAYER_POINTS && other->crs[0] && strcmp(other->crs, self->input.crs) != 0)
            return true;
    }
    return false;
}

static const char *input_obstacle(const run_request *self, const viewer *model) {
    // A volume has no points to write to, so only what makes something new can take one.
    if (self->input.kind == STP_LAYER_VOLUME && self->algorithm.effects & STP_MAKES_PRODUCT)
        return g_hash_table_contains(model->readings, GUINT_TO_POINTER(self->input.id))
                   ? NULL
                   : "This volume came with a scene or a demo. Open its own file to run on it.";
    if (!self->input.id || self->input.kind != STP_LAYER_POINTS)
        return "Select a point cloud in the list of layers.";
    if (may_misplace_mesh(self, model))
        return "The clouds are in different coordinate systems, and a mesh states none. Open this cloud "
               "without the others.";
    return NULL;
}

char *run_request_obstacle(const run_request *self, const viewer *model) {
    if (input_obstacle(self, model))
        return g_strdup(input_obstacle(self, model));
    if (self->algorithm.needs_reference && !self->reference.id)
        return g_strdup("Choose a reference layer.");
    for (size_t i = 0; self->algorithm.parameters[i].name; i++) {
        const stp_parameter *parameter = &self->algorithm.parameters[i];
        g_autofree char *name = readable_name(parameter->name);
        if (self->texts[i] && !stp_parameter_read(parameter, self->texts[i], NULL, NULL))
            return g_strdup_printf("Correct %s first.", name);
    }
    char *obstacle = pose_obstacle(self, model, &self->input);
    return obstacle ? obstacle : pose_obstacle(self, model, &self->reference);
}

static void add_flag(GStrvBuilder *words, const char *name, const char *value) {
    g_autofree char *word = value ? g_strconcat("--", name, "=", value, NULL) : NULL;
    if (word)
        g_strv_builder_add(words, word);
}

static void add_parameter(GStrvBuilder *words, const stp_parameter *parameter, const char *text) {
    if (!text || parameter->kind != STP_SWITCH) {
        add_flag(words, parameter->name, text);
        return;
    }
    bool on = strcmp(text, "true") == 0;
    g_autofree char *word = g_strconcat(on ? "--" : "--no-", parameter->name, NULL);
    if (on != (g_strcmp0(parameter->usual, "true") == 0))
        g_strv_builder_add(words, word);
}

static char *describe_system(stp_context *context, const char *path) {
    char **files = path[0] && context ? stp_list_files(path, NULL) : NULL;
    stp_source *source = files && files[0] ? stp_source_open(context, files[0], NULL, NULL) : NULL;
    stp_free_list(files);
    if (!source)
        return NULL;
    stp_crs_info system = stp_source_crs(source);
    char *text = g_strjoin("\n", system.name, system.vertical_unit, NULL);
    stp_source_close(source);
    return text;
}

// On its own, a file would have its system replaced by --crs even where the window has left it alone.
static bool has_assigned_system(const viewer *model, const char *path) {
    if (!model->given.crs && !model->given.height_unit)
        return false;
    stp_context *plain = stp_context_create(&(stp_context_options){.threads = 1});
    g_autofree char *stated = describe_system(plain, path), *used = describe_system(model->context, path);
    g_clear_pointer(&plain, stp_context_destroy);
    return g_strcmp0(stated, used) != 0;
}

static void add_machine_options(GStrvBuilder *words, const stp_context_options *options) {
    g_autofree char *threads = g_strdup_printf("%d", options->threads);
    g_autofree char *memory = g_strdup_printf("%" G_GUINT64_FORMAT "K", options->memory_bytes >> 10);
    add_flag(words, "threads", options->threads > 0 ? threads : NULL);
    add_flag(words, "memory", options->memory_bytes > 0 ? memory : NULL);
    add_flag(words, "scratch", options->scratch_folder);
}

char **run_request_arguments(const run_request *self, const viewer *model, const char *input,
                             const char *output) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "run", algorithm_word(&self->algorithm), input, "-o", output, "--json",
                            NULL);
    for (size_t i = 0; self->algorithm.parameters[i].name; i++)
        add_parameter(words, &self->algorithm.parameters[i], self->texts[i]);
    add_reading_flags(words, &self->reading);
    add_flag(words, "where", self->where);
    add_flag(words, "reference", self->reference.id ? self->reference.path : NULL);
    add_flag(words, "reference-where", self->reference_where);
    if (has_assigned_system(model, input) || has_assigned_system(model, self->reference.path)) {
        add_flag(words, "crs", model->given.crs);
        add_flag(words, "z-unit", model->given.height_unit);
    }
    add_machine_options(words, &model->given.context);
    return g_strv_builder_end(words);
}
