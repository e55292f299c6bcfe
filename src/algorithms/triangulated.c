// Of all triangles around a place, Delaunay's is the one whose circle is empty. The simplex method finds it:
// a point inside the circle replaces the corner that leaves the place inside the triangle.
#include "algorithms/triangulated.h"

enum { FIRST_NEIGHBORS = 12, FURTHER_NEIGHBORS = 4, MOST_SWAPS = 200, FAR_CORNERS = 3 };
static const double NEGLIGIBLE = 1e-9;

// From the place. A far corner, which only stands in until a point replaces it, has no height.
typedef struct {
    double x, y, z;
} corner;

typedef struct {
    corner corners[3];
    double middle[2], square; // of its circle
} triangle;

static void find_shares(const triangle *around, double x, double y, double out[3]) {
    double total = 0;
    for (int i = 0; i < 3; i++) {
        const corner *a = &around->corners[(i + 1) % 3], *b = &around->corners[(i + 2) % 3];
        total += out[i] = (a->x - x) * (b->y - y) - (a->y - y) * (b->x - x);
    }
    for (int i = 0; i < 3; i++)
        out[i] /= total;
}

static void find_circle(triangle *around) {
    const corner *at = around->corners;
    const double ax = at[1].x - at->x, ay = at[1].y - at->y, bx = at[2].x - at->x, by = at[2].y - at->y,
                 a = ax * ax + ay * ay, b = bx * bx + by * by, scale = 0.5 / (ax * by - ay * bx),
                 x = (a * by - b * ay) * scale, y = (b * ax - a * bx) * scale;
    around->middle[0] = at->x + x;
    around->middle[1] = at->y + y;
    around->square = x * x + y * y;
}

static bool swap_in(triangle *around, corner added) {
    const double x = added.x - around->middle[0], y = added.y - around->middle[1];
    if (!(x * x + y * y < around->square * (1 - NEGLIGIBLE)))
        return false;
    double own[3], other[3], least = INFINITY;
    find_shares(around, 0, 0, own);
    find_shares(around, added.x, added.y, other);
    int leaving = 0;
    for (int i = 0; i < 3; i++) {
        if (other[i] > NEGLIGIBLE && own[i] / other[i] < least) {
            least = own[i] / other[i];
            leaving = i;
        }
    }
    around->corners[leaving] = added;
    find_circle(around);
    return true;
}

// On a side, the corner across from it does not count.
static double height_within(const triangle *around, double longest) {
    double shares[3], height = 0, total = 0;
    find_shares(around, 0, 0, shares);
    for (int i = 0; i < 3; i++) {
        const corner *own = &around->corners[i], *next = &around->corners[(i + 1) % 3];
        if (shares[i] < NEGLIGIBLE)
            continue;
        const double x = own->x - next->x, y = own->y - next->y;
        if (shares[(i + 1) % 3] >= NEGLIGIBLE && x * x + y * y > longest * longest)
            return NAN;
        height += shares[i] * own->z;
        total += shares[i];
    }
    return height / total;
}

double triangulated_height(stp_tile *tile, stp_input among, double x, double y, double longest) {
    stp_neighbors near = stp_find(tile, (stp_query){among, FIRST_NEIGHBORS, longest, true}, x, y, 0);
    if (near.count == 0 || near.at->distance == 0)
        return near.count ? near.at->z : NAN;
    const double seen = near.count == FIRST_NEIGHBORS ? near.at[near.count - 1].distance : longest;
    const corner far[FAR_CORNERS] = {
        {0, 4 * longest, NAN}, {-3.5 * longest, -2 * longest, NAN}, {3.5 * longest, -2 * longest, NAN}};
    triangle around = {.corners = {far[0], far[1], far[2]}};
    find_circle(&around);
    for (int swaps = 0, swaps_when_asked = -1; swaps < MOST_SWAPS;) {
        const int before = swaps;
        for (const stp_neighbor *each = near.at; each < near.at + near.count; each++)
            swaps += swap_in(&around, (corner){each->x - x, each->y - y, each->z});
        for (int i = 0; i < FAR_CORNERS; i++)
            swaps += swap_in(&around, far[i]);
        if (swaps > before)
            continue;
        const double radius = sqrt(around.square), *middle = around.middle;
        if (swaps == swaps_when_asked || sqrt(middle[0] * middle[0] + middle[1] * middle[1]) + radius <= seen)
            break;
        near = stp_find(tile, (stp_query){among, FURTHER_NEIGHBORS, radius, true}, x + middle[0],
                        y + middle[1], 0);
        swaps_when_asked = swaps;
    }
    return height_within(&around, longest);
}
