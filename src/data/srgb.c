#include "data/srgb.h"

#include <math.h>
#include <pthread.h>

float srgb_to_linear[256];
uint8_t srgb_from_linear[SRGB_STEPS + 1];

static double decode(double level) {
    return level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4);
}

static void fill_tables(void) {
    for (int level = 0, step = 0; level < 256; level++) {
        srgb_to_linear[level] = (float)decode(level / 255.0);
        for (double end = decode((level + 0.5) / 255) * SRGB_STEPS; step <= SRGB_STEPS && step < end; step++)
            srgb_from_linear[step] = (uint8_t)level;
    }
}

void srgb_prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_tables);
}
