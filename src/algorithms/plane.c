#include "algorithms/plane.h"

#include "base/vector.h"

// Below this share of the largest variance, the second counts as none.
static const double THINNEST = 1e-10;

// The roots of a symmetric matrix's cubic. Newton's method climbs to the least from 0 without overshooting.
static void find_spreads(double rows[3][3], double out[3]) {
    const double trace = rows[0][0] + rows[1][1] + rows[2][2];
    double minors = 0, across[3], least = 0;
    for (int axis = 0; axis < 3; axis++)
        minors += rows[axis][axis] * rows[(axis + 1) % 3][(axis + 1) % 3] -
                  rows[axis][(axis + 1) % 3] * rows[axis][(axis + 1) % 3];
    vector_cross(across, rows[1], rows[2]);
    const double determinant = vector_dot(rows[0], across);
    for (int round = 0; round < 64; round++) {
        const double step = (determinant - least * (minors - least * (trace - least))) /
                            (minors - least * (2 * trace - 3 * least));
        if (!(step > 1e-9 * trace))
            break;
        least += step;
    }
    const double half = (trace - least) / 2, apart = sqrt(fmax(half * half - (minors - least * 2 * half), 0));
    out[0] = half + apart;
    out[1] = fmax(half - apart, least);
    out[2] = least;
}

fitted_plane fit_plane(stp_neighbors near) {
    fitted_plane plane = {{NAN, NAN, NAN}, {NAN, NAN, NAN}, {NAN, NAN, NAN}};
    if (near.count == 0)
        return plane;
    double sx = 0, sy = 0, sz = 0, xx = 0, xy = 0, xz = 0, yy = 0, yz = 0, zz = 0;
    for (const stp_neighbor *each = near.at; each < near.at + near.count; each++) {
        const double x = each->x - near.at->x, y = each->y - near.at->y, z = each->z - near.at->z;
        sx += x, sy += y, sz += z;
        xx += x * x, xy += x * y, xz += x * z, yy += y * y, yz += y * z, zz += z * z;
    }
    const double share = 1 / (double)near.count, mean[3] = {sx * share, sy * share, sz * share};
    double rows[3][3] = {{xx, xy, xz}, {xy, yy, yz}, {xz, yz, zz}};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            rows[row][column] = rows[row][column] * share - mean[row] * mean[column];
    vector_add_scaled(plane.middle, (double[3]){near.at->x, near.at->y, near.at->z}, mean, 1);
    find_spreads(rows, plane.spreads);
    if (!(plane.spreads[1] > THINNEST * plane.spreads[0]))
        return plane;
    // Less the least root, the rows span the plane, and the longest of their cross products is the surest.
    double crosses[3][3], squares[3];
    for (int axis = 0; axis < 3; axis++)
        rows[axis][axis] -= plane.spreads[2];
    for (int axis = 0; axis < 3; axis++) {
        vector_cross(crosses[axis], rows[(axis + 1) % 3], rows[(axis + 2) % 3]);
        squares[axis] = vector_dot(crosses[axis], crosses[axis]);
    }
    const int longest = squares[2] >= fmax(squares[0], squares[1]) ? 2 : squares[1] >= squares[0];
    const double *best = crosses[longest];
    vector_add_scaled(plane.normal, (double[3]){0}, best, (best[2] < 0 ? -1 : 1) / sqrt(squares[longest]));
    return plane;
}
