// Writing JPEG. libjpeg-turbo is loaded when first needed.
#include "base/shared_library.h"
#include "formats/picture/writers.h"

#include <pthread.h>
#include <turbojpeg.h>

enum { QUALITY = 95 };

#define TURBO_FUNCTIONS(X) X(tjInitCompress) X(tjCompress2) X(tjGetErrorStr2) X(tjFree) X(tjDestroy)

static struct { TURBO_FUNCTIONS(SHARED_FUNCTION_MEMBER) } turbo;
static stp_error library_failure;

static void load_library(void) {
    static const char *const NAMES[] = {TURBO_FUNCTIONS(SHARED_FUNCTION_NAME) NULL};
    shared_library_load(TURBOJPEG_SONAME, NAMES, &turbo, &library_failure);
}

bool jpeg_write(output_file *output, const stp_picture *picture, stp_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    if (library_failure.code != STP_OK)
        return FAIL(error, STP_ERROR_IO, "%s: %s", output->name, library_failure.message);
    g_autofree uint8_t *colors = picture_on_white(picture);
    tjhandle encoder = colors ? turbo.tjInitCompress() : NULL;
    if (!encoder)
        return FAIL_MEMORY(error, output->name);
    uint8_t *packed = NULL;
    unsigned long size = 0;
    // Colour at full resolution, since points are often a single pixel.
    bool written =
        turbo.tjCompress2(encoder, colors, picture->width, 0, picture->height, TJPF_RGB, &packed, &size,
                          TJSAMP_444, QUALITY, TJFLAG_ACCURATEDCT) == 0
            ? output_append(output, packed, size, error)
            : FAIL(error, STP_ERROR_IO, "%s: cannot write: %s", output->name, turbo.tjGetErrorStr2(encoder));
    turbo.tjFree(packed);
    turbo.tjDestroy(encoder);
    return written;
}
