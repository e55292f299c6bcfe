#include "render/gl/context.h"

#include "shaders.h"

#include <glob.h>
#include <string.h>

// Loading the drivers takes longer than drawing a small scan, so look for a card first. The last is WSL's.
static bool machine_has_card(void) {
    glob_t found;
    bool has = glob("/dev/{dri/renderD*,nvidiactl,dxg}", GLOB_BRACE, NULL, &found) == 0;
    globfree(&found);
    return has;
}

static bool is_software(void) {
    const char *name = (const char *)glGetString(GL_RENDERER);
    return strstr(name, "llvmpipe") || strstr(name, "softpipe") || strstr(name, "SwiftShader");
}

static bool try_device(gl_context *gl, EGLDeviceEXT device, bool hardware_only) {
    static const EGLint VERSION[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    const char *traits = eglQueryDeviceStringEXT(device, EGL_EXTENSIONS);
    if (hardware_only && traits && strstr(traits, "EGL_MESA_device_software"))
        return false;
    gl->display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    if (!eglInitialize(gl->display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
        return false;
    gl->context = eglCreateContext(gl->display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, VERSION);
    if (gl->context && gl_context_use(gl, NULL) && epoxy_has_gl_extension("GL_ARB_buffer_storage") &&
        !(hardware_only && is_software()))
        return true;
    gl_context_close(gl);
    return false;
}

bool gl_context_open(gl_context *gl, bool hardware_only, stp_error *error) {
    enum { MOST_DEVICES = 16 };
    *gl = (gl_context){0};
    if (hardware_only && !machine_has_card())
        return FAIL(error, STP_ERROR_GPU, "there is no GPU");
    EGLDeviceEXT devices[MOST_DEVICES];
    EGLint count = 0;
    if (!epoxy_has_egl() || !epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device") ||
        !eglQueryDevicesEXT(MOST_DEVICES, devices, &count))
        return FAIL(error, STP_ERROR_GPU, "the GPU back end needs EGL and a driver for it, and finds none");
    for (int round = 0; round < (hardware_only ? 1 : 2); round++)
        for (int i = 0; i < count; i++)
            if (try_device(gl, devices[i], round == 0))
                return true;
    return FAIL(error, STP_ERROR_GPU, "the GPU back end needs OpenGL 4.3, which no device here offers");
}

bool gl_context_use(const gl_context *gl, stp_error *error) {
    if (eglGetCurrentContext() == gl->context ||
        eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl->context))
        return true;
    return FAIL(error, STP_ERROR_GPU, "the GPU is no longer available (EGL error 0x%X)",
                (unsigned)eglGetError());
}

// The display stays initialised, because other renderers in the process share it.
void gl_context_close(gl_context *gl) {
    if (!gl->context)
        return;
    eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(gl->display, gl->context);
    gl->context = NULL;
}

static GLuint build_program(const char *definitions, const GLenum *kinds, const char *const *sources,
                            size_t count, stp_error *error) {
    GLuint program = glCreateProgram();
    GLint sound = GL_TRUE;
    char log[800] = "";
    for (size_t i = 0; sound && i < count; i++) {
        const char *pieces[] = {"#version 430\n", definitions, look_h, common_glsl, sources[i]};
        GLuint shader = glCreateShader(kinds[i]);
        glShaderSource(shader, G_N_ELEMENTS(pieces), pieces, NULL);
        glCompileShader(shader);
        glGetShaderiv(shader, GL_COMPILE_STATUS, &sound);
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    if (sound) {
        glLinkProgram(program);
        glGetProgramiv(program, GL_LINK_STATUS, &sound);
        glGetProgramInfoLog(program, sizeof log, NULL, log);
    }
    if (!sound)
        error_set(error, STP_ERROR_GPU, "the GPU's driver cannot compile a shader: %s", log);
    return sound ? program : 0;
}

GLuint gl_compile(const char *definitions, const char *source, stp_error *error) {
    return build_program(definitions, (GLenum[]){GL_COMPUTE_SHADER}, &source, 1, error);
}

GLuint gl_link(const char *definitions, const char *vertex_source, const char *fragment_source,
               stp_error *error) {
    return build_program(definitions, (GLenum[]){GL_VERTEX_SHADER, GL_FRAGMENT_SHADER},
                         (const char *[]){vertex_source, fragment_source}, 2, error);
}

void gl_dispatch_pixels(int width, int height) {
    enum { GROUP_SIDE = 16 };
    glDispatchCompute((GLuint)(width + GROUP_SIDE - 1) / GROUP_SIDE,
                      (GLuint)(height + GROUP_SIDE - 1) / GROUP_SIDE, 1);
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
}

void *gl_host_buffer(GLuint *buffer, size_t bytes) {
    const GLbitfield access =
        GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    glDeleteBuffers(1, buffer);
    glGenBuffers(1, buffer);
    glBindBuffer(GL_COPY_WRITE_BUFFER, *buffer);
    glBufferStorage(GL_COPY_WRITE_BUFFER, (GLsizeiptr)bytes, NULL, access | GL_CLIENT_STORAGE_BIT);
    return glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)bytes, access);
}

void gl_fill(GLuint buffer, size_t bytes, const void *contents, GLenum usage) {
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    glBufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)bytes, contents, usage);
}

void gl_copy(GLuint to, size_t to_offset, GLuint from, size_t from_offset, size_t bytes) {
    glBindBuffer(GL_COPY_READ_BUFFER, from);
    glBindBuffer(GL_COPY_WRITE_BUFFER, to);
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, (GLintptr)from_offset, (GLintptr)to_offset,
                        (GLsizeiptr)bytes);
}

bool gl_check(stp_error *error) {
    GLenum code = glGetError();
    if (code == GL_OUT_OF_MEMORY)
        return FAIL(error, STP_ERROR_GPU, "the GPU's memory is full");
    return code == GL_NO_ERROR || FAIL(error, STP_ERROR_GPU, "the GPU failed (OpenGL error 0x%X)", code);
}

uint64_t gl_free_memory(void) {
    GLint kibibytes[4] = {0};
    if (epoxy_has_gl_extension("GL_NVX_gpu_memory_info"))
        glGetIntegerv(GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX, kibibytes);
    else if (epoxy_has_gl_extension("GL_ATI_meminfo"))
        glGetIntegerv(GL_VBO_FREE_MEMORY_ATI, kibibytes);
    return (uint64_t)MAX(kibibytes[0], 0) << 10;
}
