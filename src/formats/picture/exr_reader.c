// Reading OpenEXR, which is loaded when first needed. Of its two C interfaces only this one has every
// compression. It gives 16-bit floats, which are fine enough for a sky.
#include "base/endian.h"
#include "base/shared_library.h"
#include "formats/picture/exr_highlights.h"
#include "formats/picture/readers.h"

#include <ImfCRgbaFile.h>
#include <pthread.h>

static const double MOST_PIXELS_PER_BYTE = STP_PICTURE_MAX_SIDE * 256 / 16.0; // a block's entry and head

#define EXR_FUNCTIONS(X)                                                                                     \
    X(ImfOpenInputFile)                                                                                      \
    X(ImfCloseInputFile)                                                                                     \
    X(ImfInputHeader)                                                                                        \
    X(ImfInputChannels)                                                                                      \
    X(ImfHeaderDataWindow)                                                                                   \
    X(ImfInputSetFrameBuffer)                                                                                \
    X(ImfInputReadPixels)                                                                                    \
    X(ImfHalfToFloatArray)                                                                                   \
    X(ImfErrorMessage)

static struct { EXR_FUNCTIONS(SHARED_FUNCTION_MEMBER) } exr;
static stp_error library_failure;

static void load_library(void) {
    static const char *const NAMES[] = {EXR_FUNCTIONS(SHARED_FUNCTION_NAME) NULL};
    shared_library_load(OPENEXR_SONAME, NAMES, &exr, &library_failure);
}

typedef struct {
    int32_t left, top, right, bottom;
} pixel_window;

// The library allocates for whatever the header claims as it opens a file, so this looks first.
static bool find_window(const picture_file *file, pixel_window *out) {
    bool found = false;
    for (const char *name = (const char *)file->bytes + 8, *end = (const char *)file->end; name < end;) {
        if (!*name)
            return found;
        const char *type = name + strlen(name) + 1, *size = type < end ? type + strlen(type) + 1 : end;
        if (end - size < 4 || load_u32(size) > (size_t)(end - size) - 4)
            return false;
        if (strcmp(name, "dataWindow") == 0 && load_u32(size) == sizeof *out) {
            memcpy(out, size + 4, sizeof *out);
            found = true;
        }
        name = size + 4 + load_u32(size);
    }
    return false;
}

static bool read_rows(const picture_file *file, ImfInputFile *input, const pixel_window *claimed,
                      stp_float_picture *out, stp_error *error) {
    pixel_window window;
    exr.ImfHeaderDataWindow(exr.ImfInputHeader(input), &window.left, &window.top, &window.right,
                            &window.bottom);
    if (memcmp(&window, claimed, sizeof window) != 0)
        return FAIL_DAMAGED(error, file, "its header gives two sizes");
    if (!(exr.ImfInputChannels(input) & (IMF_WRITE_RGB | IMF_WRITE_Y)))
        return FAIL(error, STP_ERROR_FORMAT, "%s: it has no channels of colour or brightness", file->path);
    g_autofree ImfRgba *row = g_new0(ImfRgba, (size_t)out->width);
    // With no step between rows, each lands in the same place.
    if (!exr.ImfInputSetFrameBuffer(input, row - window.left, 1, 0))
        return FAIL_DAMAGED(error, file, exr.ImfErrorMessage());
    float *color = out->values;
    for (int y = 0; y < out->height; y++) {
        if (!exr.ImfInputReadPixels(input, window.top + y, window.top + y))
            return FAIL_DAMAGED(error, file, exr.ImfErrorMessage());
        for (int x = 0; x < out->width; x++) {
            exr.ImfHalfToFloatArray(3, (ImfHalf[3]){row[x].r, row[x].g, row[x].b}, color);
            for (int i = 0; i < 3; i++, color++)
                *color = *color > LARGEST_HALF ? LARGEST_HALF : *color;
        }
    }
    return true;
}

bool exr_read(const picture_file *file, stp_float_picture *out, stp_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static pthread_mutex_t message_lock = PTHREAD_MUTEX_INITIALIZER; // the library has one for the process
    pixel_window window;
    if (file->end - file->bytes < 8 || !find_window(file, &window))
        return FAIL_DAMAGED(error, file, "its header is cut short or gives no size");
    if (!panorama_create(file, (int64_t)window.right - window.left + 1,
                         (int64_t)window.bottom - window.top + 1, MOST_PIXELS_PER_BYTE, out, error))
        return false;
    pthread_once(&once, load_library);
    if (library_failure.code != STP_OK)
        return FAIL(error, STP_ERROR_IO, "%s: %s", file->path, library_failure.message);
    pthread_mutex_lock(&message_lock);
    ImfInputFile *input = exr.ImfOpenInputFile(file->path);
    bool read = input ? read_rows(file, input, &window, out, error)
                      : FAIL_DAMAGED(error, file, exr.ImfErrorMessage());
    if (input)
        exr.ImfCloseInputFile(input);
    pthread_mutex_unlock(&message_lock);
    if (read)
        exr_restore_highlights(file->path, window.top, out);
    return read;
}
