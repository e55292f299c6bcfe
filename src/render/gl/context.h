// An OpenGL context with no window and no display, current on the thread that made it.
#pragma once

#include "base/error.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>

typedef struct {
    EGLDisplay display;
    EGLContext context;
} gl_context;

// The first device that has OpenGL 4.3, hardware before software.
bool gl_context_open(gl_context *gl, bool hardware_only, stp_error *error);
bool gl_context_use(const gl_context *gl, stp_error *error);
void gl_context_close(gl_context *gl);

// A compute program from `definitions`, look.h, common.glsl and `source`. 0 on failure.
GLuint gl_compile(const char *definitions, const char *source, stp_error *error);

// The same, for drawing triangles.
GLuint gl_link(const char *definitions, const char *vertex_source, const char *fragment_source,
               stp_error *error);

// Runs the present program, whose groups are 16 by 16, on every pixel, and lets what follows see its work.
void gl_dispatch_pixels(int width, int height);

// A buffer in the machine's memory that stays mapped. The card copies to and from it several times faster
// than the driver copies to and from ordinary memory. Replaces `*buffer`, and is NULL on failure.
void *gl_host_buffer(GLuint *buffer, size_t bytes);

// Makes the buffer anew, and leaves it bound for writing. `contents` may be NULL.
void gl_fill(GLuint buffer, size_t bytes, const void *contents, GLenum usage);

void gl_copy(GLuint to, size_t to_offset, GLuint from, size_t from_offset, size_t bytes);

// False, with the error set, if any call since the last check failed.
bool gl_check(stp_error *error);

// What the card says is free, or 0 if it does not say.
uint64_t gl_free_memory(void);
