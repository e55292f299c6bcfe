// Jacobi's method: each turn in a plane clears one pair of entries off the diagonal.
#include "algorithms/eigen.h"

#include <math.h>
#include <stdlib.h>

enum { SWEEPS = 12 };

static void turn(double *a, double *b, double cosine, double sine) {
    const double first = *a;
    *a = cosine * first + sine * *b;
    *b = cosine * *b - sine * first;
}

static void clear_entry(small_matrix *matrix, int size, int p, int q, eigenpair *pairs) {
    if (matrix->at[p][q] == 0)
        return;
    const double angle = atan(2 * matrix->at[p][q] / (matrix->at[p][p] - matrix->at[q][q])) / 2,
                 cosine = cos(angle), sine = sin(angle);
    for (int i = 0; i < size; i++)
        turn(&matrix->at[p][i], &matrix->at[q][i], cosine, sine);
    for (int i = 0; i < size; i++) {
        turn(&matrix->at[i][p], &matrix->at[i][q], cosine, sine);
        turn(&pairs[p].vector[i], &pairs[q].vector[i], cosine, sine);
    }
}

static int largest_first(const void *first, const void *second) {
    const eigenpair *a = first, *b = second;
    return (a->value < b->value) - (a->value > b->value);
}

void find_eigenpairs(small_matrix matrix, int size, eigenpair *out) {
    for (int i = 0; i < size; i++) {
        out[i] = (eigenpair){0};
        out[i].vector[i] = 1;
    }
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int p = 0; p < size; p++)
            for (int q = p + 1; q < size; q++)
                clear_entry(&matrix, size, p, q, out);
    for (int i = 0; i < size; i++)
        out[i].value = matrix.at[i][i];
    qsort(out, (size_t)size, sizeof *out, largest_first);
}
