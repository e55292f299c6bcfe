// A stippel plug-in that reads text with a point on each line: "X Y Z", and perhaps an intensity.
// In the folder that `stippel plugin` names, it opens such files in every command and in the window.
#include <stdio.h>
#include <stdlib.h>
#include <stippel/plugin.h>
#include <string.h>

// LAS's names mean those fields. Any other is added, as in {"amplitude", .type = "f32"}.
static const stp_field_use FIELDS[] = {{.name = "intensity"}, {0}};

static bool read_lines(stp_reading *reading, FILE *file) {
    fseek(file, 0, SEEK_END);
    const double size = (double)ftell(file);
    rewind(file);
    char line[1024];
    for (size_t number = 1, bytes = 0; fgets(line, sizeof line, file); number++) {
        double values[4] = {0};
        int count = 0;
        for (char *at = line, *end; count < 4; at = end + strspn(end, ",;"), count++) {
            values[count] = strtod(at, &end);
            if (end == at)
                break;
        }
        if (count == 1 || count == 2) // a line without numbers is a heading or a comment
            return stp_fail(reading, "line %zu has fewer than three numbers", number);
        if (count > 0 && !stp_add_point(reading, values[0], values[1], values[2], &values[3]))
            return false;
        stp_reading_progress(reading, (double)(bytes += strlen(line)) / size);
    }
    return !ferror(file) || stp_fail(reading, "cannot read it");
}

// Before the first point, it may also set reading->crs, reading->step and reading->fields.
static bool read_file(stp_reading *reading) {
    FILE *file = fopen(reading->path, "r");
    if (!file)
        return stp_fail(reading, "cannot open it");
    const bool done = read_lines(reading, file);
    fclose(file);
    return done;
}

static const stp_reader READER = {"xyz_reader", ".xyz", FIELDS, read_file};
STP_PLUGIN(.readers = {&READER});
