#include "window/runner.h"

#include "common/output_name.h"
#include "window/result_editing.h"
#include "window/results.h"

#include <errno.h>
#include <string.h>

runner *runner_create(viewer *model) {
    runner *self = g_new0(runner, 1);
    self->model = model;
    self->algorithms = g_array_new(FALSE, FALSE, sizeof(algorithm_entry));
    self->texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return self;
}

void runner_destroy(runner *self) {
    g_clear_pointer(&self->watch, source_watch_destroy);
    g_array_unref(self->algorithms);
    g_hash_table_unref(self->texts);
    g_free(self->unshown_result);
    g_free(self->report);
    g_free(self);
}

static algorithm_entry *entry_at(const runner *self, guint index) {
    return index < self->algorithms->len ? &g_array_index(self->algorithms, algorithm_entry, index) : NULL;
}

const algorithm_entry *runner_algorithm(const runner *self) {
    return entry_at(self, self->chosen);
}

static void tell(runner *self, const char *verdict, const char *report, bool failed) {
    self->verdict = g_intern_string(verdict);
    g_free(self->report);
    self->report = g_strdup(report);
    self->failed = failed;
    viewer_announce(self->model, CHANGED_RUN);
}

// The page may be out of sight, so the status line has it too.
static void conclude(runner *self, const char *how, const char *report, bool failed) {
    g_autofree char *name = readable_name(self->last.algorithm.name);
    g_autofree char *verdict = g_strjoin(": ", name, how, NULL);
    tell(self, verdict, report, failed);
    viewer_set_news(self->model, verdict);
}

static char *text_key(const runner *self, const stp_parameter *parameter) {
    return g_strjoin("\n", algorithm_word(runner_algorithm(self)), parameter->name, NULL);
}

const char *runner_text(const runner *self, const stp_parameter *parameter) {
    g_autofree char *key = text_key(self, parameter);
    return g_hash_table_lookup(self->texts, key);
}

void runner_set_text(runner *self, const stp_parameter *parameter, const char *text) {
    g_hash_table_insert(self->texts, text_key(self, parameter),
                        (void *)g_intern_string(text && text[0] ? text : NULL));
    viewer_announce(self->model, CHANGED_RUN);
}

static run_request present_request(const runner *self) {
    run_request request = {.algorithm = *runner_algorithm(self),
                           .where = self->only_shown_points ? shown_points_filter(self->model) : NULL};
    for (size_t i = 0; request.algorithm.parameters[i].name; i++)
        request.texts[i] = runner_text(self, &request.algorithm.parameters[i]);
    const stp_layer_info *input = viewer_selected(self->model),
                         *reference = viewer_find(self->model, self->reference);
    if (input)
        request.input = *input;
    request.reading = viewer_reading(self->model, request.input.id);
    request.where = request.input.kind == STP_LAYER_POINTS ? request.where : NULL;
    if (reference && can_be_reference(&request.algorithm, reference))
        request.reference = *reference;
    request.reference_where = request.algorithm.takes_reference ? self->reference_where : NULL;
    return request;
}

char *runner_obstacle(const runner *self) {
    run_request request = present_request(self);
    return run_request_obstacle(&request, self->model);
}

// False if the layer that it was to replace has gone.
static bool show_result(runner *self, const run_task *task) {
    viewer *model = self->model;
    const algorithm_entry *algorithm = &task->request.algorithm;
    const stp_layer_info *input = viewer_find(model, task->request.input.id);
    bool replaces = algorithm_product_of(algorithm).use == PRODUCT_REPLACES_LAYER;
    // A plug-in may have been changed to make something else.
    const stp_layer_info *earlier =
        replaces == self->last_replaced ? viewer_find(model, self->last_result) : NULL;
    if (replaces && !earlier && !input)
        return false;
    if (!earlier && !replaces) {
        g_autofree char *name = g_strdup_printf("%s of %s", algorithm->name, task->request.input.name);
        edit_add_result(model, task->layer, task->request.input.id, name, algorithm->color);
    } else {
        stp_layer_id old = earlier ? earlier->id : input->id;
        edit_replace_by_result(model, old, task->layer, algorithm->color, earlier != NULL);
        self->reference = self->reference == old ? task->layer : self->reference;
    }
    self->last_result = task->layer;
    self->last_replaced = replaces;
    return true;
}

static void repeat(runner *self);

static void on_ended(void *user, run_task *task) {
    runner *self = user;
    self->running = NULL;
    g_autofree char *report = run_task_report(task);
    if (task->outcome.end == CHILD_CANCELLED) {
        conclude(self, "cancelled", "", false);
    } else if (task->outcome.end == CHILD_FAILED) {
        conclude(self, "failed", task->outcome.messages, true);
    } else if (task->layer && !show_result(self, task)) {
        conclude(self, "not shown", "Its layer is no longer in the scene.", true);
    } else {
        task->taken = true;
        self->unshown_result = task->layer ? NULL : g_strdup(task->path);
        conclude(self, task->layer ? "done" : "done; save its result to use it", report, false);
    }
    if (self->repeats_next)
        repeat(self);
}

static void launch(runner *self, const run_request *request, bool repeating) {
    self->last = *request;
    self->last_result = repeating ? self->last_result : 0;
    g_clear_pointer(&self->unshown_result, g_free);
    g_autofree char *obstacle = run_request_obstacle(request, self->model);
    char *path = obstacle ? NULL
                          : result_new_path(self->model, request->input.name, request->algorithm.name,
                                            algorithm_product_of(&request->algorithm).extension);
    if (!obstacle && !path)
        obstacle = g_strdup_printf("No folder for results can be made in %s: %s", g_get_user_data_dir(),
                                   g_strerror(errno));
    if (obstacle) {
        conclude(self, "not run", obstacle, true);
        return;
    }
    self->running = run_task_start(self->model, request, path, on_ended, self);
    tell(self, NULL, NULL, false);
}

void runner_start(runner *self) {
    run_request request = present_request(self);
    if (!self->running)
        launch(self, &request, false);
}

void runner_cancel(runner *self) {
    if (self->running)
        atomic_store(&self->running->cancelled, true);
}

// With the form's present values, if the chosen plug-in is the one that ran last.
static void repeat(runner *self) {
    run_request request = present_request(self);
    bool wanted = request.algorithm.path && request.algorithm.path == self->last.algorithm.path &&
                  !request.algorithm.problem;
    self->repeats_next = wanted && self->running;
    if (self->repeats_next)
        runner_cancel(self);
    if (!wanted || self->running)
        return;
    request.input = self->last.input;
    request.reading = self->last.reading;
    request.where = self->last.where;
    if (request.algorithm.takes_reference && self->last.reference.id)
        request.reference = self->last.reference;
    launch(self, &request, true);
}

// The place of the first algorithm of that plug-in, or the end of the list.
static guint find_plugin(const runner *self, const char *path) {
    guint index = 0;
    while (entry_at(self, index) && g_strcmp0(entry_at(self, index)->path, path) != 0)
        index++;
    return index;
}

// The choice stays with its algorithm, or else goes to the first of its plug-in.
static void replace_plugin(runner *self, const char *path, const GArray *found) {
    const algorithm_entry chosen = *runner_algorithm(self);
    guint first = find_plugin(self, path);
    for (guint index = first; entry_at(self, index); index = find_plugin(self, path))
        g_array_remove_index(self->algorithms, index);
    g_array_insert_vals(self->algorithms, first, found->data, found->len);
    for (guint i = 0; i < found->len; i++)
        entry_at(self, first + i)->path = g_intern_string(path);
    self->chosen = first;
    for (guint i = 0; i < self->algorithms->len; i++) {
        if (algorithm_word(entry_at(self, i)) == algorithm_word(&chosen))
            self->chosen = i;
    }
    self->edition++;
}

// Its form stays as it was.
static void mark_as_broken(runner *self, const char *path, const char *problem) {
    for (guint i = 0; i < self->algorithms->len; i++) {
        if (g_strcmp0(entry_at(self, i)->path, path) == 0)
            entry_at(self, i)->problem = algorithm_entry_broken(path, problem).problem;
    }
}

static void on_compiled(void *user, const char *path, const child_outcome *outcome) {
    runner *self = user;
    self->compilations--;
    g_autoptr(GArray) found = algorithm_entries_parse(outcome->output);
    if (outcome->end == CHILD_DONE && found->len > 0)
        replace_plugin(self, path, found);
    else
        mark_as_broken(self, path,
                       outcome->end == CHILD_FAILED      ? outcome->messages
                       : outcome->end == CHILD_CANCELLED ? "Compiling was cancelled."
                                                         : "It holds no algorithm.");
    if (g_strcmp0(runner_algorithm(self)->path, path) == 0 && self->compilations == 0) {
        viewer_set_news(self->model, NULL);
        tell(self, NULL, NULL, false);
        repeat(self);
    }
    viewer_announce(self->model, CHANGED_RUN);
}

static void compile_chosen(void *user) {
    runner *self = user;
    const char *path = runner_algorithm(self)->path;
    self->compilations++;
    child_start(self->model, (child_errand){"Compiling", (const char *[]){"run", "--json", path, NULL},
                                            .subject = path, on_compiled, self});
    viewer_announce(self->model, CHANGED_RUN);
}

void runner_choose(runner *self, guint index) {
    self->chosen = index;
    self->edition++;
    g_clear_pointer(&self->watch, source_watch_destroy);
    const char *path = runner_algorithm(self)->path;
    self->last.algorithm.path = NULL; // compiling it is not to run it
    if (path && has_extension(path, ".c"))
        self->watch = source_watch_create(path, compile_chosen, self);
    if (path) // it may have changed while it was not watched
        compile_chosen(self);
    viewer_announce(self->model, CHANGED_RUN);
}

static void on_listed(void *user, const char *subject, const child_outcome *outcome) {
    runner *self = user;
    (void)subject;
    g_autoptr(GArray) found = algorithm_entries_parse(outcome->output);
    const guint opened = self->algorithms->len;
    for (guint i = 0; i < found->len; i++) {
        const algorithm_entry *entry = &g_array_index(found, algorithm_entry, i);
        if (!entry->path || find_plugin(self, entry->path) >= opened)
            g_array_append_vals(self->algorithms, entry, 1);
    }
    self->edition++;
    self->asked_for_list = found->len > 0;
    if (found->len == 0)
        tell(self, "The algorithms could not be listed", outcome->messages, true);
    viewer_announce(self->model, CHANGED_RUN);
}

void runner_list(runner *self) {
    if (self->asked_for_list)
        return;
    self->asked_for_list = true;
    child_start(self->model, (child_errand){"Listing the algorithms", (const char *[]){"run", "--json", NULL},
                                            .receive = on_listed, self});
}

void runner_open_plugin(runner *self, const char *path) {
    const algorithm_entry unread = algorithm_entry_broken(path, NULL);
    if (!entry_at(self, find_plugin(self, path)))
        g_array_append_val(self->algorithms, unread);
    runner_choose(self, find_plugin(self, path));
}

static void on_written(void *user, const char *path, const child_outcome *outcome) {
    if (outcome->end == CHILD_DONE)
        runner_open_plugin(user, path);
    else if (outcome->end == CHILD_FAILED)
        tell(user, "No plug-in was written", outcome->messages, true);
}

void runner_new_plugin(runner *self, const char *path) {
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    if (g_str_has_suffix(name, ".c"))
        *strrchr(name, '.') = '\0';
    g_autofree char *written = g_strconcat(folder, "/", name, ".c", NULL);
    child_start(self->model,
                (child_errand){"Writing the plug-in", (const char *[]){"plugin", "new", name, NULL}, folder,
                               written, on_written, self});
}

const char *runner_result(const runner *self) {
    const stp_layer_info *layer = viewer_selected(self->model);
    if (self->unshown_result)
        return self->unshown_result;
    return layer && layer->kind != STP_LAYER_MISSING && is_result(layer->path) ? layer->path : NULL;
}
