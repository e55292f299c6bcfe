#include "formats/volume/phantom.h"

#include "base/vector.h"

#include <string.h>

enum { AIR = -1000, FLUID = 8, WHITE_MATTER = 26, GREY_MATTER = 40, FLESH = 50, CONTRAST = 300 };
enum { BONE = 1100, ENAMEL = 2200, METAL = 3000 };

static const phantom_blob HEAD[] = {
    {{0, -8, 30}, {73, 92, 72}, 1, 0},                                                // cranium
    {{0, 28, -22}, {59, 55, 62}, 10, 0},                                              // face
    {{0, -18, -90}, {50, 52, 90}, 12, -0.12F},                                        // neck
    {{0, 62, -73}, {24, 19, 16}, 12, 0},                                              // chin
    {{28, 30, -58}, {24, 42, 24}, 12, -0.3F},                                         // angle of the jaw
    {{40, 52, -12}, {19, 22, 17}, 8, 0},                                              // cheek
    {{23, 63, 25}, {26, 15, 10}, 10, 0},                                              // brow
    {{31, 85, 8}, {17, 13, 10}, -8, 0},                                               // hollow of the eye
    {{30, 63, 7}, {15, 13, 11}, 3, 0},                                                // eyelids
    {{0, 85, -7}, {7, 9, 25}, 6, 0.42F},                                              // bridge of the nose
    {{0, 95, -21}, {8, 9, 8}, 4, 0},                                                  // tip
    {{10, 86, -24}, {7, 8, 6}, 3, 0},                                                 // wing
    {{7, 89, -29}, {3, 4.5F, 5}, -2, 0},                                              // nostril
    {{0, 76, -44}, {23, 11, 6}, 4, 0},                                                // lips
    {{0, 74, -53}, {21, 11, 6}, 2, 0},         {{72, -8, -4}, {7, 15, 27}, 3, 0.25F}, // ear
    {{79, -6, -2}, {6, 9, 18}, -3, 0.25F},     {{67, -2, -8}, {14, 3.5F, 4}, -2, 0},
};

static const phantom_blob SKULL[] = {
    {{0, -8, 32}, {67, 86, 64}, 1, 0},      {{0, -22, -8}, {48, 50, 30}, 10, 0}, // base
    {{0, 46, -6}, {42, 25, 28}, 8, 0},                                           // face
    {{0, 50, -33}, {28, 25, 11}, 8, 0},                                          // upper jaw
    {{23, 60, 24}, {22, 11, 6}, 8, 0},                                           // brow
    {{42, 50, -9}, {11, 15, 10}, 6, 0},                                          // cheekbone
    {{53, 22, -9}, {3.5F, 28, 4.5F}, 4, 0},                                      // its arch
    {{0, 75, 2}, {5, 7, 13}, 4, 0.42F},                                          // nose
    {{44, -16, -18}, {7, 9, 12}, 6, 0},                                          // mastoid
    {{28, 66, 5}, {17, 21, 14}, -4, 0},                                          // eye socket
    {{0, 68, -17}, {10, 26, 13}, -3, 0},                                         // nasal opening
    {{0, 42, -44}, {19, 24, 10}, -4, 0},                                         // palate
    {{60, -2, -8}, {16, 4.5F, 5}, -2, 0},                                        // ear canal
    {{0, -20, -35}, {13, 15, 30}, -3, 0},                                        // foramen magnum
};

static const phantom_blob BRAIN_CASE[] = {{{0, -9, 45}, {58, 76, 44}, 1, 0},
                                          {{0, -23, 22}, {58, 60, 38}, 10, 0},
                                          {{0, -26, -6}, {41, 40, 24}, 10, 0}};

static const phantom_blob CORTEX[] = {{{16, -9, 45}, {37, 69, 39}, 1, 0},
                                      {{32, -16, 18}, {22, 46, 24}, 6, 0},
                                      {{16, -36, -8}, {21, 23, 16}, 3, 0},
                                      {{0, -20, -30}, {8, 9, 60}, 4, 0}};

static const phantom_blob CORE[] = {{{24, -8, 42}, {21, 55, 29}, 1, 0}};

static const phantom_blob VENTRICLES[] = {{{9, -6, 42}, {6, 30, 7}, 1, 0},
                                          {{12, 20, 36}, {5, 10, 8}, 5, 0},
                                          {{19, -36, 32}, {6, 15, 8}, 6, 0.6F},
                                          {{0, -6, 25}, {2.5F, 13, 10}, 4, 0},
                                          {{29, 61, 7}, {11, 11, 11}, 1, 0}}; // the eyes are as dense

static const phantom_blob AIRWAYS[] = {
    {{5, 58, -16}, {3, 26, 9}, 1, 0}, {{0, 22, -70}, {10, 7, 58}, 6, 0}, {{24, 48, -19}, {9, 11, 8}, 1, 0}};

static void clear_tissue(void *tissue) {
    g_array_unref(((phantom_tissue *)tissue)->blobs);
}

static GArray *add_tissue(GArray *tissues, float hounsfield, const phantom_blob *blobs, size_t bytes) {
    phantom_tissue tissue = {hounsfield, g_array_new(FALSE, FALSE, sizeof(phantom_blob))};
    g_array_append_vals(tissue.blobs, blobs, (guint)(bytes / sizeof *blobs));
    g_array_append_val(tissues, tissue);
    return tissue.blobs;
}

static void add_blob(GArray *blobs, phantom_blob blob) {
    g_array_append_val(blobs, blob);
}

static void add_jaw(GArray *blobs) {
    for (int i = 0; i <= 16; i++) {
        float along = (float)i / 16;
        add_blob(blobs, (phantom_blob){
                            {42 * sinf(along * 1.45F), 68 - 56 * powf(along, 1.7F), -70 + 12 * along * along},
                            {5, 5.5F, 11 - 2 * along},
                            4,
                            0});
    }
    add_blob(blobs, (phantom_blob){{44, 12, -40}, {3.5F, 12, 24}, 5, 0.15F});
    add_blob(blobs, (phantom_blob){{47, 7, -18}, {7, 4.5F, 5}, 4, 0});
}

static void add_vertebrae(GArray *blobs) {
    for (int i = 0; i < 5; i++) {
        float z = -44 - 15.5F * (float)i, y = -20 + 3 * sinf((float)i * 0.8F);
        add_blob(blobs, (phantom_blob){{0, y + 18, z}, {13, 10, 6.5F}, 1, 0});
        add_blob(blobs, (phantom_blob){{0, y, z}, {18, 17, 4.5F}, 3, 0});
        add_blob(blobs, (phantom_blob){{20, y + 8, z}, {9, 4, 4}, 3, 0});
        add_blob(blobs, (phantom_blob){{0, y - 23, z - 3}, {3.5F, 12, 3.5F}, 3, 0.3F});
        add_blob(blobs, (phantom_blob){{0, y - 1, z}, {11, 10, 14}, -2, 0});
    }
}

static void add_teeth(GArray *blobs) {
    for (int i = 0; i < 14; i++) {
        const bool lower = i >= 7;
        float place = (float)(i % 7), angle = 0.13F + place * 0.215F, width = 3.3F + 0.25F * place;
        add_blob(blobs, (phantom_blob){
                            {27 * sinf(angle), (lower ? 33.F : 35.F) + 38 * cosf(angle), lower ? -56 : -43},
                            {width, width - 0.5F, 6.8F},
                            0.5F,
                            0});
    }
}

GArray *phantom_tissues(void) {
    GArray *tissues = g_array_new(FALSE, FALSE, sizeof(phantom_tissue));
    g_array_set_clear_func(tissues, clear_tissue);
    add_tissue(tissues, FLESH, HEAD, sizeof HEAD);
    add_tissue(tissues, BONE, SKULL, sizeof SKULL);
    add_jaw(add_tissue(tissues, BONE, NULL, 0));
    add_vertebrae(add_tissue(tissues, BONE, NULL, 0));
    add_teeth(add_tissue(tissues, ENAMEL, NULL, 0));
    add_tissue(tissues, FLUID, BRAIN_CASE, sizeof BRAIN_CASE);
    add_tissue(tissues, GREY_MATTER, CORTEX, sizeof CORTEX);
    add_tissue(tissues, WHITE_MATTER, CORE, sizeof CORE);
    add_tissue(tissues, FLUID, VENTRICLES, sizeof VENTRICLES);
    add_tissue(tissues, AIR, AIRWAYS, sizeof AIRWAYS);
    return tissues;
}

static void add_rod(GArray *rods, const double from[3], const double to[3], double radius,
                    double hounsfield) {
    phantom_rod rod = {.radius = radius, .hounsfield = hounsfield};
    memcpy(rod.from, from, sizeof rod.from);
    memcpy(rod.to, to, sizeof rod.to);
    g_array_append_val(rods, rod);
}

static void stray(GRand *random, double heading[3], double amount) {
    for (int axis = 0; axis < 3; axis++)
        heading[axis] += g_rand_double_range(random, -amount, amount);
    vector_add_scaled(heading, (double[3]){0}, heading, 1 / vector_length(heading));
}

// It winds, turns away from the skull, and forks until it is too thin.
static void grow_vessel(GArray *rods, GRand *random, const double start[3], const double direction[3],
                        double radius) {
    static const double MIDDLE[3] = {0, -10, 36}, REACH[3] = {52, 68, 44};
    double at[3] = {start[0], start[1], start[2]}, heading[3] = {direction[0], direction[1], direction[2]};
    for (int step = g_rand_int_range(random, 6, 11); step > 0; step--) {
        double outward[3], next[3];
        for (int axis = 0; axis < 3; axis++)
            outward[axis] = (at[axis] - MIDDLE[axis]) / REACH[axis];
        vector_add_scaled(heading, heading, outward, -4 * fmax(vector_length(outward) - 0.85, 0));
        stray(random, heading, 0.22);
        vector_add_scaled(next, at, heading, 2.5);
        add_rod(rods, at, next, radius, CONTRAST);
        memcpy(at, next, sizeof at);
    }
    for (int branch = 0; branch < 2 && radius > 0.85; branch++) {
        stray(random, heading, 0.65);
        grow_vessel(rods, random, at, heading, radius * (branch ? 0.74 : 0.84));
    }
}

static void add_carotid(GArray *rods, GRand *random, double side) {
    double at[3] = {side * 30, 6, -110};
    for (int step = 1; step <= 40; step++) {
        double along = step / 40.0, next[3] = {side * (30 - 17 * pow(along, 4) + 2 * sin(along * 9)),
                                               6 + 3 * sin(along * 7), -110 + 118 * along};
        add_rod(rods, at, next, 3.4 - along, CONTRAST);
        memcpy(at, next, sizeof at);
    }
    grow_vessel(rods, random, at, (double[3]){side, -0.1, 0.4}, 2.1);
    grow_vessel(rods, random, at, (double[3]){-side * 0.1, 0.7, 0.7}, 1.7);
    grow_vessel(rods, random, at, (double[3]){side * 0.2, -1, 0.2}, 1.8);
}

// An aneurysm and an earring, which tell a mirrored picture from a true one.
static void mark_left_side(GArray *rods) {
    add_rod(rods, (double[3]){-15, 9, 10}, (double[3]){-20, 13, 14}, 5.5, CONTRAST);
    for (int i = 0; i < 24; i++) {
        double from = i * G_PI / 12, to = from + G_PI / 12;
        add_rod(rods, (double[3]){-73 + 8 * sin(from), -3, -33 + 8 * cos(from)},
                (double[3]){-73 + 8 * sin(to), -3, -33 + 8 * cos(to)}, 1.3, METAL);
    }
}

GArray *phantom_rods(void) {
    GArray *rods = g_array_new(FALSE, FALSE, sizeof(phantom_rod));
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    add_carotid(rods, random, 1);
    add_carotid(rods, random, -1);
    mark_left_side(rods);
    return rods;
}
