// Decoding the pictures that a mesh names. gdk-pixbuf is loaded when the first is needed.
#include "base/shared_library.h"
#include "formats/mesh/reading.h"

#include <gdk-pixbuf/gdk-pixbuf.h>
#include <pthread.h>
#include <string.h>

#define PIXBUF_FUNCTIONS(X)                                                                                  \
    X(gdk_pixbuf_loader_new)                                                                                 \
    X(gdk_pixbuf_loader_write)                                                                               \
    X(gdk_pixbuf_loader_close)                                                                               \
    X(gdk_pixbuf_loader_set_size)                                                                            \
    X(gdk_pixbuf_loader_get_pixbuf)                                                                          \
    X(gdk_pixbuf_get_width)                                                                                  \
    X(gdk_pixbuf_get_height)                                                                                 \
    X(gdk_pixbuf_get_rowstride)                                                                              \
    X(gdk_pixbuf_get_n_channels)                                                                             \
    X(gdk_pixbuf_read_pixels)                                                                                \
    X(g_signal_connect_data)                                                                                 \
    X(g_object_unref)

static struct { PIXBUF_FUNCTIONS(SHARED_FUNCTION_MEMBER) } pixbuf;
static stp_error library_failure;

static void load_library(void) {
    static const char *const NAMES[] = {PIXBUF_FUNCTIONS(SHARED_FUNCTION_NAME) NULL};
    shared_library_load(PIXBUF_SONAME, NAMES, &pixbuf, &library_failure);
}

typedef struct {
    char *name;
    GBytes *bytes;
    bool opaque;
    GArray *materials; // of uint32_t
    double most_pixels;

    texture *image;
    bool reduced;
    char *failure;
} wanted_texture;

static void on_size(GdkPixbufLoader *loader, int width, int height, wanted_texture *wanted) {
    while (MAX(width, height) > MOST_TEXTURE_SIDE || (double)width * height > wanted->most_pixels) {
        width = MAX(width / 2, 1);
        height = MAX(height / 2, 1);
        wanted->reduced = true;
    }
    if (wanted->reduced)
        pixbuf.gdk_pixbuf_loader_set_size(loader, width, height);
}

static texture *to_texture(const GdkPixbuf *picture, bool opaque) {
    texture *image =
        texture_create(pixbuf.gdk_pixbuf_get_width(picture), pixbuf.gdk_pixbuf_get_height(picture));
    if (!image)
        return NULL;
    const int channels = pixbuf.gdk_pixbuf_get_n_channels(picture), width = image->levels->width;
    uint32_t *out = image->levels->pixels;
    for (size_t y = 0; y < (size_t)image->levels->height; y++) {
        const uint8_t *in =
            pixbuf.gdk_pixbuf_read_pixels(picture) + y * (size_t)pixbuf.gdk_pixbuf_get_rowstride(picture);
        for (int x = 0; x < width; x++, in += channels) {
            uint32_t alpha = channels < 4 || opaque ? 255 : in[3];
            *out++ = alpha == 255 ? 0xFF000000 | (uint32_t)in[0] << 16 | (uint32_t)in[1] << 8 | in[2]
                                  : alpha << 24 | (in[0] * alpha + 127) / 255 << 16 |
                                        (in[1] * alpha + 127) / 255 << 8 | (in[2] * alpha + 127) / 255;
        }
    }
    texture_finish(image);
    return image;
}

static void decode(void *list, size_t index, int worker) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)worker;
    wanted_texture *wanted = (wanted_texture *)list + index;
    if (!wanted->bytes)
        return;
    pthread_once(&once, load_library);
    if (library_failure.code != STP_OK) {
        wanted->failure = g_strdup(library_failure.message);
        return;
    }
    g_autoptr(GError) failure = NULL;
    GdkPixbufLoader *loader = pixbuf.gdk_pixbuf_loader_new();
    pixbuf.g_signal_connect_data(loader, "size-prepared", G_CALLBACK(on_size), wanted, NULL, 0);
    bool decoded = pixbuf.gdk_pixbuf_loader_write(loader, g_bytes_get_data(wanted->bytes, NULL),
                                                  g_bytes_get_size(wanted->bytes), &failure);
    decoded &= pixbuf.gdk_pixbuf_loader_close(loader, decoded ? &failure : NULL) &&
               pixbuf.gdk_pixbuf_loader_get_pixbuf(loader);
    wanted->image = decoded ? to_texture(pixbuf.gdk_pixbuf_loader_get_pixbuf(loader), wanted->opaque) : NULL;
    if (wanted->image)
        wanted->image->file = wanted->opaque && pixbuf.gdk_pixbuf_get_n_channels(
                                                    pixbuf.gdk_pixbuf_loader_get_pixbuf(loader)) == 4
                                  ? NULL
                                  : g_bytes_ref(wanted->bytes);
    else
        wanted->failure = g_strdup(failure   ? failure->message
                                   : decoded ? "not enough memory"
                                             : "it holds no picture");
    (pixbuf.g_object_unref)(loader);
}

texture *texture_open(const char *path, stp_error *error) {
    g_autoptr(GBytes) bytes = read_whole(path, UINT32_MAX, error);
    wanted_texture wanted = {.bytes = bytes, .most_pixels = 1 << 28};
    decode(&wanted, 0, 0);
    if (wanted.failure)
        error_set(error, STP_ERROR_FORMAT, "%s: %s", path, wanted.failure);
    g_free(wanted.failure);
    return wanted.image;
}

static void clear_wanted(void *argument) {
    wanted_texture *wanted = argument;
    g_free(wanted->name);
    g_free(wanted->failure);
    g_bytes_unref(wanted->bytes);
    g_array_unref(wanted->materials);
    texture_release(wanted->image);
}

bool want_texture(mesh_reading *state, uint32_t material, const char *name, GBytes *bytes, bool opaque) {
    if (!state->wanted_textures) {
        state->wanted_textures = g_array_new(FALSE, FALSE, sizeof(wanted_texture));
        g_array_set_clear_func(state->wanted_textures, clear_wanted);
    }
    GArray *list = state->wanted_textures;
    size_t index = 0;
    while (index < list->len && (strcmp(g_array_index(list, wanted_texture, index).name, name) != 0 ||
                                 g_array_index(list, wanted_texture, index).opaque != opaque))
        index++;
    if (index == list->len)
        g_array_append_vals(
            list,
            &(wanted_texture){g_strdup(name), bytes ? g_bytes_ref(bytes) : read_companion(state, name),
                              opaque, .materials = g_array_new(FALSE, FALSE, sizeof(uint32_t))},
            1);
    g_array_append_val(g_array_index(list, wanted_texture, index).materials, material);
    g_bytes_unref(bytes);
    return g_array_index(list, wanted_texture, index).bytes != NULL;
}

void load_textures(mesh_reading *state) {
    enum { BYTES_PER_PIXEL = 6 }; // with the smaller copies
    GArray *list = state->wanted_textures;
    if (!list)
        return;
    wanted_texture *first = (wanted_texture *)(void *)list->data, *end = first + list->len;
    for (wanted_texture *wanted = first; wanted < end; wanted++)
        wanted->most_pixels = fmax((double)state->context->memory_bytes / 2 / BYTES_PER_PIXEL / list->len, 1);
    pool_run(state->context->workers, list->len, decode, first);
    for (const wanted_texture *wanted = first; wanted < end; wanted++) {
        for (size_t i = 0; wanted->image && i < wanted->materials->len; i++) {
            mesh_material *material = &state->mesh->materials[g_array_index(wanted->materials, uint32_t, i)];
            texture_release(material->image);
            material->image = texture_keep(wanted->image);
        }
        if (!wanted->bytes)
            reading_warn(state, "the texture %s is missing or empty", wanted->name);
        else if (wanted->failure)
            reading_warn(state, "the texture %s cannot be read: %s", wanted->name, wanted->failure);
        else if (wanted->reduced)
            reading_warn(state, "the texture %s is shown smaller, to fit in memory", wanted->name);
    }
}
