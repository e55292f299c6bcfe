#include "formats/volume/dicom/jpeg_colors.h"

#include <stdbool.h>
#include <string.h>
#include <strings.h>

enum { BASELINE_FRAME = 0xC0, PROGRESSIVE_FRAME = 0xC2, START_OF_SCAN = 0xDA, JFIF = 0xE0, ADOBE = 0xEE };

static const char RGB[] = "RGB", LUMINANCE[] = "YBR_FULL";

// A frame's header ends with a name, a sampling and a table for each component.
static const char *frame_photometric(const uint8_t *components, const char *marked) {
    if (strcasecmp((char[]){(char)components[0], (char)components[3], (char)components[6], 0}, RGB) == 0)
        return RGB;
    bool subsampled = components[1] != components[4] || components[1] != components[7];
    return marked ? marked : subsampled ? LUMINANCE : NULL;
}

const char *jpeg_photometric(const uint8_t *bytes, size_t size) {
    const char *marked = NULL;
    for (size_t at = 2; at + 4 <= size && bytes[0] == 0xFF && bytes[1] == 0xD8 && bytes[at] == 0xFF;) {
        const uint8_t marker = bytes[at + 1], *body = bytes + at + 4;
        const size_t length = (size_t)bytes[at + 2] << 8 | bytes[at + 3];
        at += marker == 0xFF ? 1 : 2 + length; // the first is padding
        if (marker == START_OF_SCAN || at > size)
            break;
        if (marker == JFIF && length >= 7 && memcmp(body, "JFIF", 5) == 0 && !marked)
            marked = LUMINANCE;
        if (marker == ADOBE && length >= 14 && memcmp(body, "Adobe", 5) == 0)
            marked = body[11] == 0 ? RGB : LUMINANCE;
        if (marker >= BASELINE_FRAME && marker <= PROGRESSIVE_FRAME && length == 17)
            return frame_photometric(body + 6, marked);
    }
    return NULL;
}
