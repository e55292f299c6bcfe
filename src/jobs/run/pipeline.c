// Steps in a row. Each reads the sources that the one before has patched, and the last ones are converted.
#include "base/path.h"
#include "data/volume.h"
#include "jobs/run/held_source.h"
#include "jobs/run/step.h"

struct stp_pipeline {
    workshop shop;
    _Atomic int64_t room_to_hold;
    stp_source **held;
    size_t source_count;
    step *steps;
    size_t step_count; // that have been started
    const stp_step *given;
};

static bool pass_failure(const stp_pipeline *pipeline, stp_error *error) {
    return error_pass(error, &pipeline->shop.failure);
}

bool stp_steps_check(const stp_step *steps, size_t count, const char *output, stp_error *error) {
    for (size_t i = 0; i + 1 < count; i++)
        if (steps[i].algorithm->effects & STP_MAKES_PRODUCT)
            return FAIL(error, STP_ERROR_ARGUMENT, "%s must be the last step, since it hands on no points",
                        steps[i].algorithm->name);
    return !output || count == 0 || product_check_name(steps[count - 1].algorithm, output, error);
}

static bool check_input(size_t source_count, const stp_step *steps, size_t count, stp_error *error) {
    if (count == 0 || (source_count == 0 && !steps->volume))
        return FAIL(error, STP_ERROR_ARGUMENT, "a pipeline needs an input and a step");
    for (const stp_step *each = steps; each < steps + count; each++) {
        if (each->volume && !each->algorithm->takes_volume)
            return FAIL(error, STP_ERROR_ARGUMENT, "%s: it is a volume, and %s takes points",
                        each->volume->name, each->algorithm->name);
        if (each->volume && (source_count > 0 || count > 1 || each->where || each->crop ||
                             each->reference_count > 0 || each->reference_where))
            return FAIL(error, STP_ERROR_ARGUMENT,
                        "%s: a volume goes through one step, with no points, filter or crop",
                        each->volume->name);
    }
    return stp_steps_check(steps, count, NULL, error);
}

stp_pipeline *stp_pipeline_create(stp_context *context, stp_source *const *sources, size_t count,
                                  const stp_step *steps, size_t step_count,
                                  const stp_pipeline_options *options, stp_error *error) {
    if (!check_input(count, steps, step_count, error))
        return NULL;
    stp_pipeline *pipeline = g_new(stp_pipeline, 1);
    *pipeline = (stp_pipeline){.room_to_hold = (int64_t)(context->memory_bytes / 4),
                               .held = g_new(stp_source *, count),
                               .source_count = count,
                               .steps = g_new(step, step_count),
                               .given = steps};
    workshop_init(&pipeline->shop, context, sources, count, options ? options : &(stp_pipeline_options){0});
    for (size_t i = 0; i < count; i++)
        pipeline->held[i] = held_source_create(sources[i], &pipeline->room_to_hold);
    for (step *before = NULL, *next = pipeline->steps; pipeline->step_count < step_count; before = next++) {
        if (step_start(next, &pipeline->shop, &steps[pipeline->step_count++], before,
                       before ? before->outputs : pipeline->held, count))
            continue;
        pass_failure(pipeline, error);
        stp_pipeline_destroy(pipeline);
        return NULL;
    }
    return pipeline;
}

void stp_pipeline_destroy(stp_pipeline *pipeline) {
    if (!pipeline)
        return;
    while (pipeline->step_count > 0)
        step_free(&pipeline->steps[--pipeline->step_count]);
    for (size_t i = 0; i < pipeline->source_count; i++) {
        held_source_forget(pipeline->held[i]);
        stp_source_close(pipeline->held[i]);
    }
    workshop_free(&pipeline->shop);
    g_free(pipeline->held);
    g_free(pipeline->steps);
    g_free(pipeline);
}

static bool check_not_among(const GPtrArray *paths, const char *output, stp_error *error) {
    for (size_t i = 0; paths && i < paths->len; i++)
        if (!path_check_output(output, (char *[]){paths->pdata[i], NULL}, error))
            return false;
    return true;
}

static bool check_not_the_mesh(const stp_mesh *mesh, const char *output, stp_error *error) {
    return !mesh || (path_check_output(output, (char *[]){(char *)mesh->name, NULL}, error) &&
                     check_not_among(mesh->companions, output, error));
}

static bool check_not_a_reference(const stp_pipeline *pipeline, const char *output, stp_error *error) {
    for (const stp_step *given = pipeline->given; given < pipeline->given + pipeline->step_count; given++)
        if (!check_not_a_source(given->references, given->reference_count, output, error) ||
            !check_not_the_mesh(given->reference_mesh, output, error) ||
            (given->volume && !check_not_among(given->volume->sources, output, error)))
            return false;
    return true;
}

bool stp_pipeline_write(stp_pipeline *pipeline, size_t first, size_t count, const char *output,
                        stp_convert_result *result, stp_error *error) {
    step *last = &pipeline->steps[pipeline->step_count - 1];
    const bool has_product = last->algorithm->effects & STP_MAKES_PRODUCT;
    if (has_product && count != pipeline->source_count)
        return FAIL(error, STP_ERROR_ARGUMENT, "%s makes one file of all its inputs, and not one for each",
                    last->algorithm->name);
    if (output && !has_product && count == 0)
        return FAIL(error, STP_ERROR_ARGUMENT, "%s: %s leaves nothing to write", output,
                    last->algorithm->name);
    if (output && !(product_check_name(last->algorithm, output, error) &&
                    check_not_a_source(pipeline->held, pipeline->source_count, output, error) &&
                    check_not_a_reference(pipeline, output, error)))
        return false;
    for (step *each = pipeline->steps; each < pipeline->steps + pipeline->step_count; each++)
        for (size_t i = first; i < first + count; i++)
            if (!step_reduce(each, i))
                return pass_failure(pipeline, error);
    if (!output)
        return true;
    if (has_product && !stp_pipeline_finish(pipeline, error))
        return false;
    workshop_stage(&pipeline->shop, "Writing");
    if (has_product)
        return product_write(&last->made, output, result ? result : &(stp_convert_result){0}, error);
    return stp_convert(last->outputs + first, count, output,
                       &(stp_convert_options){.progress = &pipeline->shop.progress}, result, error);
}

void stp_pipeline_keep_for(stp_pipeline *pipeline, const bool *to_come) {
    step_keep_for(&pipeline->steps[pipeline->step_count - 1], to_come);
    for (size_t i = 0; i < pipeline->source_count; i++)
        if (!to_come[i] && !pipeline->steps->inputs[STP_INPUT].files[i].ready)
            held_source_forget(pipeline->held[i]);
}

bool stp_pipeline_finish(stp_pipeline *pipeline, stp_error *error) {
    for (step *each = pipeline->steps; each < pipeline->steps + pipeline->step_count; each++)
        if (!step_finish(each))
            return pass_failure(pipeline, error);
    return true;
}
