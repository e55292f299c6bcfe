#include "jobs/run/step.h"

#include "jobs/run/host.h"
#include "jobs/run/pass.h"
#include "jobs/run/patched_source.h"
#include "jobs/run/voxel_input.h"

static bool read_parameters(step *self, const stp_step *given) {
    const stp_algorithm *algorithm = self->algorithm;
    size_t count = 0, fields = 0;
    while (algorithm->parameters && algorithm->parameters[count].name)
        count++;
    while (algorithm->fields && algorithm->fields[fields].name)
        fields++;
    if (count > STP_MOST_PARAMETERS || fields > STP_MOST_FIELDS)
        return workshop_fail_with(self->shop, STP_ERROR_FORMAT,
                                  "%s: an algorithm has at most %d parameters and %d fields", algorithm->name,
                                  STP_MOST_PARAMETERS, STP_MOST_FIELDS);
    for (size_t i = 0; i < count; i++) {
        const char *text = given->texts[i] ? given->texts[i] : algorithm->parameters[i].usual;
        stp_error error;
        self->run.texts[i] = text ? text : "";
        self->run.values[i] = algorithm->parameters[i].kind == STP_SWITCH ? 0 : NAN;
        if (text && !stp_parameter_read(&algorithm->parameters[i], text, &self->run.values[i], &error))
            return workshop_fail_with(self->shop, error.code, "%s: %s", algorithm->name, error.message);
    }
    return true;
}

static bool compute_before(void *before, size_t file) {
    return !before || step_compute(before, file);
}

static bool open_mesh(step *self, const stp_step *given) {
    const char *name = self->algorithm->name;
    if (!(self->algorithm->reference & STP_TAKES_MESH))
        return workshop_fail_with(self->shop, STP_ERROR_ARGUMENT, "%s takes no mesh as a reference", name);
    if (given->reference_count > 0 || given->reference_where)
        return workshop_fail_with(self->shop, STP_ERROR_ARGUMENT,
                                  "%s: a mesh as the reference goes with no points and no filter", name);
    self->run.has_reference = self->run.reference_is_mesh = true;
    const affine to_metres = workshop_to_metres(self->shop);
    stp_error error;
    return (self->mesh = mesh_search_create(given->reference_mesh, &to_metres, &error)) ||
           workshop_fail(self->shop, &error);
}

static bool open_inputs(step *self, const stp_step *given, stp_source *const *sources) {
    const stp_algorithm *algorithm = self->algorithm;
    const char *where = given->where ? given->where : algorithm->usual_where;
    const dataset_request own = {sources, self->file_count, where,       given->crop, algorithm->fields,
                                 false,   compute_before,   self->before};
    dataset_request other = own;
    other.where = given->reference_where   ? given->reference_where
                  : given->reference_count ? NULL
                                           : algorithm->own_reference;
    other.crop = NULL;
    other.is_reference = true;
    if (given->reference_count > 0)
        other = (dataset_request){given->references,
                                  given->reference_count,
                                  given->reference_where ? given->reference_where : algorithm->own_reference,
                                  NULL,
                                  algorithm->fields,
                                  true,
                                  NULL,
                                  NULL};
    const bool has_points = !given->reference_mesh && (given->reference_count > 0 || other.where);
    self->run.has_reference = has_points;
    if (given->reference_mesh && !open_mesh(self, given))
        return false;
    if (has_points && !(algorithm->reference & STP_TAKES_CLOUD))
        return workshop_fail_with(self->shop, STP_ERROR_ARGUMENT, "%s takes no points as a reference",
                                  algorithm->name);
    if (!self->run.has_reference && algorithm->reference & STP_NEEDS_REFERENCE)
        return workshop_fail_with(self->shop, STP_ERROR_ARGUMENT, "%s needs a reference", algorithm->name);
    other.count = has_points ? other.count : 0;
    return dataset_init(&self->inputs[STP_INPUT], self->shop, &own) &&
           dataset_init(&self->inputs[STP_REFERENCE], self->shop, &other);
}

static bool reduce_file(step *self, step_file *file) {
    g_autofree char *partials = g_steal_pointer(&file->partials);
    for (size_t i = 0; self->algorithm->reduce && i < file->partial_count; i++)
        if (!host_check(self,
                        self->algorithm->reduce(&self->run, partials + i * partial_stride(self->algorithm))))
            return false;
    return true;
}

static bool end_pass(step *self) {
    self->run.needs_all = self->run.again = false;
    return !self->algorithm->end_pass || host_check(self, self->algorithm->end_pass(&self->run));
}

// Tile by tile, a file is let go once no later one lies beside it.
static bool pass_over_all(step *self) {
    self->block_owner = ++self->shop->made.last_owner;
    g_autofree bool *to_come = g_new(bool, self->file_count);
    memset(to_come, true, self->file_count);
    for (size_t i = 0; i < self->file_count; i++) {
        if (!pass_over_file(self, i) || !reduce_file(self, &self->files[i]))
            return false;
        to_come[i] = false;
        if (self->shop->options.tile_by_tile)
            step_keep_for(self, to_come);
    }
    return end_pass(self);
}

static bool make_outputs(step *self, stp_source *const *sources) {
    affine motion;
    memcpy(motion.rows, self->run.motion, sizeof motion.rows);
    bool moves = self->run.moves;
    for (size_t i = 0; i < self->layout.field_count; i++)
        moves |= strlen(self->layout.fields[i].name) == 1 && strchr("xyzXYZ", self->layout.fields[i].name[0]);
    for (size_t i = 0; i < self->file_count; i++) {
        if (moves && self->inputs[STP_INPUT].files[i].moved)
            return workshop_fail_with(
                self->shop, STP_ERROR_FORMAT,
                "%s: it is in another coordinate system than %s, so they cannot be moved together",
                sources[i]->name, self->shop->first->name);
        if (!(self->outputs[i] =
                  patched_source_create(sources[i], self->shop, &self->layout, &self->files[i].results,
                                        self->run.moves ? &motion : NULL)))
            return false;
    }
    return true;
}

bool step_start(step *self, workshop *shop, const stp_step *given, step *before, stp_source *const *sources,
                size_t count) {
    const stp_algorithm *algorithm = given->algorithm;
    *self =
        (step){{&HOST, .state = g_malloc0(algorithm->state_bytes + 1), .motion = {{1}, {0, 1}, {0, 0, 1}}},
               shop,
               algorithm,
               before ? before->number + 1 : 0,
               before,
               .files = g_new0(step_file, count),
               .outputs = g_new0(stp_source *, count),
               .file_count = count,
               .given = given};
    product_init(&self->made, shop, algorithm);
    memcpy(self->run.origin, shop->origin, sizeof shop->origin);
    memcpy(self->run.factor, shop->factor, sizeof shop->factor);
    for (size_t i = 0; i < count; i++) {
        pthread_mutex_init(&self->files[i].lock, NULL);
        self->run.input_points += sources[i]->points;
    }
    if (!read_parameters(self, given) || (given->volume && !voxel_input_open(self)) ||
        !open_inputs(self, given, sources) ||
        !result_layout_init(&self->layout, shop, algorithm, sources, count) ||
        (algorithm->begin && !host_check(self, algorithm->begin(&self->run))))
        return false;
    for (self->run.again = true; self->run.again && self->run.needs_all; self->run.pass += self->run.again)
        if (!pass_over_all(self))
            return false;
    self->has_last_pass = self->run.again;
    self->block_owner = ++shop->made.last_owner;
    return make_outputs(self, sources);
}

void step_free(step *self) {
    if (self->algorithm->end)
        self->algorithm->end(&self->run);
    for (size_t i = 0; i < self->file_count; i++) {
        stp_source_close(self->outputs[i]);
        results_free(&self->files[i].results, self->shop);
        g_free(self->files[i].partials);
    }
    dataset_free(&self->inputs[STP_INPUT]);
    dataset_free(&self->inputs[STP_REFERENCE]);
    mesh_search_destroy(self->mesh);
    stp_volume_close(self->volume);
    product_free(&self->made);
    g_free(self->files);
    g_free(self->outputs);
    g_free(self->run.state);
}

bool step_compute(step *self, size_t index) {
    step_file *file = &self->files[index];
    pthread_mutex_lock(&file->lock);
    const bool done = compute_before(self->before, index) &&
                      (file->done || !self->has_last_pass || pass_over_file(self, index));
    file->done = done;
    pthread_mutex_unlock(&file->lock);
    return done;
}

bool step_reduce(step *self, size_t index) {
    step_file *file = &self->files[index];
    if (!step_compute(self, index))
        return false;
    const bool due = self->has_last_pass && !file->reduced;
    file->reduced = true;
    return !due || reduce_file(self, file);
}

bool step_finish(step *self) {
    const bool due = self->has_last_pass && !self->finished;
    self->finished = true;
    return !due || end_pass(self);
}

static bool lies_beside_any(const dataset *inputs, const bool *to_come, const box *bounds, double margin) {
    const box near = box_grown(bounds, margin);
    for (size_t i = 0; i < inputs->file_count; i++)
        if (to_come[i] && boxes_meet(&inputs->files[i].bounds, &near))
            return true;
    return false;
}

// A step needs its neighbours' results of the step before, and so those need their own neighbours.
void step_keep_for(step *self, const bool *to_come) {
    const dataset *tiles = &self->inputs[STP_INPUT];
    for (int rings = 0; self; self = self->before, rings++) {
        for (dataset *data = self->inputs; data < self->inputs + 2; data++) {
            for (size_t i = 0; i < data->file_count; i++) {
                const box *bounds = &data->files[i].bounds;
                const double side = fmax(bounds->max[0] - bounds->min[0], bounds->max[1] - bounds->min[1]);
                if (data->files[i].ready &&
                    !lies_beside_any(tiles, to_come, bounds,
                                     pass_margin(self, bounds) + (rings ? rings * side : 0)))
                    dataset_forget(data, i);
            }
        }
        // What an earlier pass has written cannot be made again.
        for (size_t i = 0; self->has_last_pass && self->run.pass == 0 && i < self->file_count; i++) {
            if (self->files[i].done && !self->inputs[STP_INPUT].files[i].ready) {
                results_free(&self->files[i].results, self->shop);
                self->files[i].done = false;
            }
        }
    }
}
