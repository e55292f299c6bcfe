#include "window/painter.h"

#include <string.h>

static bool try_draw(painter *self, const stp_frame *frame, stp_picture *picture, stp_frame_result *result,
                     stp_error *error) {
    if (!self->renderer && self->no_renderer.code == STP_OK)
        self->renderer = stp_renderer_create(self->scene, self->backend, &self->no_renderer);
    if (!self->renderer) {
        *error = self->no_renderer;
        return false;
    }
    return stp_renderer_draw(self->renderer, frame, picture, result, error);
}

static bool cpu_may_take_over(const painter *self, const stp_error *error) {
    return self->backend == STP_BACKEND_AUTO && self->renderer &&
           strcmp(stp_renderer_name(self->renderer), "CPU") != 0 &&
           (error->code == STP_ERROR_GPU || error->code == STP_ERROR_MEMORY);
}

bool painter_draw(painter *self, const frame_request *request, stp_picture *picture, stp_frame_result *result,
                  stp_error *error) {
    if (!picture->pixels || picture->width != request->width || picture->height != request->height) {
        stp_picture_free(picture);
        if (!stp_picture_create(picture, request->width, request->height, error))
            return false;
    }
    if (try_draw(self, &request->frame, picture, result, error))
        return true;
    if (!cpu_may_take_over(self, error))
        return false;
    painter_clear(self);
    self->gpu_failure = *error;
    self->backend = STP_BACKEND_CPU;
    return try_draw(self, &request->frame, picture, result, error);
}

void painter_clear(painter *self) {
    if (self->renderer)
        stp_renderer_destroy(self->renderer);
    self->renderer = NULL;
    self->no_renderer.code = STP_OK;
}
