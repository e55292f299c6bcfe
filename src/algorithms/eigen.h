// The eigenvectors of a small symmetric matrix.
#pragma once

enum { MOST_EIGEN_SIZE = 6 };

typedef struct {
    double at[MOST_EIGEN_SIZE][MOST_EIGEN_SIZE];
} small_matrix;

typedef struct {
    double value, vector[MOST_EIGEN_SIZE];
} eigenpair;

// Of its first `size` rows and columns, the largest value first. The vectors have length 1.
void find_eigenpairs(small_matrix matrix, int size, eigenpair *out);
