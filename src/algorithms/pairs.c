#include "algorithms/pairs.h"

#include "algorithms/eigen.h"
#include "algorithms/rigid.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PAIRS = 1000, MOST_LINE_BYTES = 1024, NUMBERS = 6 };

// Points whose width is less than this share of their length lie on a line.
static const double NARROWEST = 2e-3;

typedef struct {
    double sides[2][MOST_PAIRS][3]; // by stp_input
    size_t count;
} pair_list;

// A line without numbers is a header. Words are passed over, and so is a first number of seven, as names.
static bool read_line(const stp_run *run, pair_list *pairs, char *line, const char *where, int number) {
    for (char *comma = line; strchr(line, ';') && (comma = strchr(comma, ','));)
        *comma = '.';
    double values[NUMBERS + 1];
    int count = 0;
    line[strcspn(line, "#")] = '\0';
    for (char *rest, *end, *word = strtok_r(line, ",; \t\r\n\"", &rest); word;
         word = strtok_r(NULL, ",; \t\r\n\"", &rest)) {
        const double value = strtod(word, &end);
        if (*end || !isfinite(value)) {
            if (count > 1 && count < NUMBERS)
                break;
        } else if (count++ <= NUMBERS) {
            values[count - 1] = value;
        }
    }
    if (count == 0)
        return true;
    if (count != NUMBERS && count != NUMBERS + 1)
        return stp_fail(run,
                        "%s %d: a pair is six numbers, x, y and z in the input and then in the reference",
                        where, number);
    if (pairs->count == MOST_PAIRS)
        return stp_fail(run, "there are more than %d pairs", MOST_PAIRS);
    memcpy(pairs->sides[STP_INPUT][pairs->count], values + count - NUMBERS, sizeof(double[3]));
    memcpy(pairs->sides[STP_REFERENCE][pairs->count++], values + count - 3, sizeof(double[3]));
    return true;
}

static bool read_file(const stp_run *run, pair_list *pairs, const char *path) {
    FILE *file = fopen(path, "r");
    if (!file)
        return stp_fail(run, "%s: %s", path, strerror(errno));
    char line[MOST_LINE_BYTES], where[MOST_LINE_BYTES];
    snprintf(where, sizeof where, "%s, line", path);
    bool read = true;
    for (int number = 1; read && fgets(line, sizeof line, file); number++)
        read = read_line(run, pairs, line + (strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0), where, number);
    fclose(file);
    return read;
}

static bool read_text(const stp_run *run, pair_list *pairs, const char *text) {
    char line[MOST_LINE_BYTES];
    for (int number = 1; *text; number++) {
        const size_t length = strcspn(text, ";\n");
        snprintf(line, sizeof line, "%.*s", (int)length, text);
        if (!read_line(run, pairs, line, "pair", number))
            return false;
        text += length + (text[length] != '\0');
    }
    return true;
}

// Of one side's offsets from its middle with another's.
static small_matrix covariance(const pair_list *pairs, double middles[2][3], int first, int second) {
    small_matrix sums = {0};
    for (size_t i = 0; i < pairs->count; i++)
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 3; column++)
                sums.at[row][column] += (pairs->sides[first][i][row] - middles[first][row]) *
                                        (pairs->sides[second][i][column] - middles[second][column]);
    return sums;
}

// Horn's method: the best quaternion is the first eigenvector of a matrix made from the covariance.
static affine best_motion(const pair_list *pairs, double middles[2][3]) {
    const small_matrix sums = covariance(pairs, middles, STP_INPUT, STP_REFERENCE);
    const double trace = sums.at[0][0] + sums.at[1][1] + sums.at[2][2];
    small_matrix form = {{{trace}}};
    for (int row = 0; row < 3; row++) {
        const int next = (row + 1) % 3, last = (row + 2) % 3;
        form.at[0][row + 1] = form.at[row + 1][0] = sums.at[next][last] - sums.at[last][next];
        for (int column = 0; column < 3; column++)
            form.at[row + 1][column + 1] =
                sums.at[row][column] + sums.at[column][row] - (row == column ? trace : 0);
    }
    eigenpair turns[4];
    find_eigenpairs(form, 4, turns);
    return rigid_motion(turns[0].vector, middles[STP_INPUT], middles[STP_REFERENCE]);
}

bool fit_pairs(const stp_run *run, const char *path, const char *text, affine *motion) {
    pair_list pairs = {0};
    if ((*path && !read_file(run, &pairs, path)) || !read_text(run, &pairs, text))
        return false;
    if (pairs.count < 3)
        return stp_fail(run, "it takes at least three pairs, and there are %zu", pairs.count);
    double middles[2][3] = {0}, squares = 0;
    for (int side = STP_INPUT; side <= STP_REFERENCE; side++) {
        if (!stp_to_metres(run, (stp_input)side, pairs.sides[side], pairs.count))
            return false;
        for (size_t i = 0; i < pairs.count; i++)
            vector_add_scaled(middles[side], middles[side], pairs.sides[side][i], 1 / (double)pairs.count);
        eigenpair axes[3];
        find_eigenpairs(covariance(&pairs, middles, side, side), 3, axes);
        if (!(axes[1].value > NARROWEST * NARROWEST * axes[0].value))
            return stp_fail(
                run, "the pairs lie on a line, which leaves the turn about it open; add one to the side");
    }
    *motion = best_motion(&pairs, middles);
    for (size_t i = 0; i < pairs.count; i++) {
        double miss[3];
        affine_apply(motion, pairs.sides[STP_INPUT][i], miss);
        vector_subtract(miss, miss, pairs.sides[STP_REFERENCE][i]);
        squares += vector_dot(miss, miss);
    }
    stp_report(run, "pairs", (double)pairs.count);
    stp_report(run, "pairs_rms_m", sqrt(squares / (double)pairs.count));
    return true;
}
