// Pictures of floats from and to bare values, which are on standard input or output.
// usage: convert-floats save PATH WIDTH HEIGHT CHANNELS
//        convert-floats read PATH...     prints the width and height of each, and then its values
#include "formats/panorama.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t value_count(const stp_float_picture *picture) {
    return (size_t)picture->width * (size_t)picture->height * (size_t)picture->channels;
}

static bool save(const char *path, char **sizes, stp_error *error) {
    stp_float_picture picture;
    bool saved =
        stp_float_picture_create(&picture, (int)strtol(sizes[0], NULL, 10), (int)strtol(sizes[1], NULL, 10),
                                 (int)strtol(sizes[2], NULL, 10), error) &&
        fread(picture.values, sizeof(float), value_count(&picture), stdin) == value_count(&picture) &&
        stp_float_picture_save(&picture, path, error);
    stp_float_picture_free(&picture);
    return saved;
}

// A file that cannot be read has a size of 0 by 0.
static bool print_values(const char *path, stp_error *error) {
    stp_float_picture picture;
    bool read = float_picture_read(path, &picture, error);
    fwrite((int[2]){picture.width, picture.height}, sizeof(int), 2, stdout);
    if (read)
        fwrite(picture.values, sizeof(float), value_count(&picture), stdout);
    stp_float_picture_free(&picture);
    return read;
}

int main(int count, char **arguments) {
    const bool saves = count == 6 && strcmp(arguments[1], "save") == 0;
    int status = EXIT_SUCCESS;
    for (int i = 2; i < (saves ? 3 : count); i++) {
        stp_error error = {.message = "too few values"};
        if (!(saves ? save(arguments[i], arguments + 3, &error) : print_values(arguments[i], &error))) {
            fprintf(stderr, "%s\n", error.message);
            status = EXIT_FAILURE;
        }
    }
    return status;
}
