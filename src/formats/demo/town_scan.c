// The points that a scanner would record of a plot.
#include "formats/demo/town.h"

#include <glib.h>
#include <math.h>

enum { GROUND = 2, LOW_VEGETATION, MEDIUM_VEGETATION, HIGH_VEGETATION, WATER = 9, ROAD = 11 };
enum { GUARD_WIRE = 13, CONDUCTOR, PYLON, BRIDGE = 17 };

enum { PYLON_SPACING = 2 * PLOT_SIZE, FIRST_PYLON = PLOT_SIZE / 2, PYLON_HEIGHT = 32 };

typedef struct {
    plot *place;
    town_point *points;
    uint32_t count, capacity;
} scanner;

static void record(scanner *scan, double x, double y, double z, uint8_t class_code, uint32_t color,
                   double light, double reflectance) {
    if (scan->count == scan->capacity)
        return;
    light *= plot_between(scan->place, 0.95, 1.05);
    uint32_t lit = 0;
    for (int shift = 0; shift < 24; shift += 8)
        lit |= (uint32_t)fmin((color >> shift & 255) * light, 255) << shift;
    z += plot_between(scan->place, -0.012, 0.012);
    scan->points[scan->count++] =
        (town_point){{x, y, z}, lit, reflectance * plot_between(scan->place, 0.9, 1.1), class_code, 1, 1};
}

// The R2 sequence: any number of its points lie evenly.
static double spread(uint32_t index, int axis) {
    double position = index * (axis == 0 ? 0.7548776662466927 : 0.5698402909980532);
    return position - floor(position);
}

static const building *roof_over(const plot *place, double x, double y, double *height) {
    const building *highest = NULL;
    for (const building *house = place->buildings; house < place->buildings + place->building_count;
         house++) {
        if (fabs(x - house->x) > house->half_x || fabs(y - house->y) > house->half_y ||
            building_roof_height(house, x, y) <= *height)
            continue;
        highest = house;
        *height = building_roof_height(house, x, y);
    }
    return highest;
}

static void scan_wall(scanner *scan, const building *house, int side) {
    const double density = 9;
    double outward = side % 2 ? 1 : -1, length = 2 * (side < 2 ? house->half_x : house->half_y),
           tallest = house->eaves + house->rise + 1;
    for (uint32_t i = 0; i < (uint32_t)(length * tallest * density); i++) {
        double along = (spread(i, 0) - 0.5) * length, up = spread(i, 1) * tallest - 1;
        double x = house->x + (side < 2 ? along : outward * house->half_x),
               y = house->y + (side < 2 ? outward * house->half_y : along);
        double hidden_below = town_ground_height(x, y);
        roof_over(scan->place, x + (side < 2 ? 0 : 0.1 * outward), y + (side < 2 ? 0.1 * outward : 0),
                  &hidden_below);
        if (house->base + up < hidden_below || house->base + up > building_roof_height(house, x, y))
            continue;
        bool window = up < house->eaves - 0.5 && fmod(up + 3, 3) > 1.2 && fmod(up + 3, 3) < 2.5 &&
                      fmod(fabs(along) + 0.65, 2.6) < 1.3;
        record(scan, x, y, house->base + up, house->class_code, window ? 0x56708A : house->wall_color,
               side == 0 ? 1.05 : 0.9, window ? 0.1 : 0.55);
    }
}

static void scan_line(scanner *scan, const double from[3], const double to[3], double sag, uint8_t class_code,
                      uint32_t color) {
    int steps = (int)(5 * hypot(hypot(to[0] - from[0], to[1] - from[1]), to[2] - from[2])) + 1;
    for (int step = 0; step < steps; step++) {
        double share = (double)step / steps, x = from[0] + (to[0] - from[0]) * share;
        if (x >= scan->place->left && x < scan->place->left + PLOT_SIZE)
            record(scan, x, from[1] + (to[1] - from[1]) * share,
                   from[2] + (to[2] - from[2]) * share - 4 * sag * share * (1 - share), class_code, color, 1,
                   0.3);
    }
}

static void pylon_corner(double x, int level, int corner, double out[3]) {
    double half = 3.2 * pow(1 - level / 8.0, 1.6) + 0.3;
    out[0] = x + (corner % 4 == 1 || corner % 4 == 2 ? half : -half);
    out[1] = POWER_LINE_Y + (corner % 4 >= 2 ? half : -half);
    out[2] = town_land_height(x, POWER_LINE_Y) + level * PYLON_HEIGHT / 8.0;
}

static void scan_power_line(scanner *scan) {
    static const double ARMS[][2] = {
        {-6.5, 23}, {6.5, 23}, {-4.5, 28}, {4.5, 28}, {0, PYLON_HEIGHT}}; // sideways, up
    const uint32_t steel = 0xD5DAE0;
    for (int x = FIRST_PYLON - PYLON_SPACING; x < TOWN_COLUMNS * PLOT_SIZE; x += PYLON_SPACING) {
        for (int strut = 0; strut < 8 * 4 * 2; strut++) {
            double from[3], to[3];
            pylon_corner(x, strut / 8, strut / 2, from);
            pylon_corner(x, strut / 8 + 1, strut / 2 + strut % 2, to);
            scan_line(scan, from, to, 0, PYLON, steel);
        }
        double base = town_land_height(x, POWER_LINE_Y),
               next_base = town_land_height(x + PYLON_SPACING, POWER_LINE_Y);
        for (size_t arm = 0; arm < G_N_ELEMENTS(ARMS); arm++) {
            double y = POWER_LINE_Y + ARMS[arm][0], tip[3] = {x, y, base + ARMS[arm][1]};
            scan_line(scan, (double[3]){x, POWER_LINE_Y, tip[2]}, tip, 0, PYLON, steel);
            scan_line(scan, (double[3]){x, POWER_LINE_Y, tip[2] + 2}, tip, 0, PYLON, steel);
            scan_line(scan, tip, (double[3]){x + PYLON_SPACING, y, next_base + ARMS[arm][1]}, 5,
                      ARMS[arm][0] == 0 ? GUARD_WIRE : CONDUCTOR, steel);
        }
    }
}

static void hit_ground(scanner *scan, double x, double y) {
    double from_x = PLOT_SIZE / 2.0 - fabs(x - scan->place->left - PLOT_SIZE / 2.0);
    double from_y = PLOT_SIZE / 2.0 - fabs(y - scan->place->bottom - PLOT_SIZE / 2.0);
    double from_street = fmin(from_x, from_y), river = town_river_distance(x, y),
           z = town_ground_height(x, y);
    // A beam that comes in at an angle reaches under the bridges.
    bool under_bridge = z < town_land_height(x, y) - 0.1 && plot_random(scan->place) < 0.3;
    if (from_street < STREET_HALF_WIDTH + 2 && !under_bridge) {
        bool pavement = from_street > STREET_HALF_WIDTH;
        bool marking = from_street < 0.15 && fmax(from_x, from_y) > 7 && fmod(fmax(from_x, from_y), 6) < 3;
        record(scan, x, y, town_land_height(x, y) + 0.12 * pavement,
               river < RIVER_HALF_WIDTH + 5 ? BRIDGE
               : pavement                   ? GROUND
                                            : ROAD,
               marking    ? 0xFFFFFF
               : pavement ? 0xC2BCB0
                          : 0x777B84,
               1,
               marking    ? 0.9
               : pavement ? 0.45
                          : 0.15);
    } else if (river < RIVER_HALF_WIDTH + 1) {
        record(scan, x, y, WATER_LEVEL + 0.1, WATER, 0x4A90C2, 0.85 + 0.02 * river, 0.04);
    } else {
        double lush = sin(x / 5.3 + 2 * sin(y / 7.1)) * sin(y / 4.1 + x / 13);
        bool tall_grass = lush > 0.8 && plot_random(scan->place) < 0.5;
        record(scan, x, y, z + (tall_grass ? plot_between(scan->place, 0.05, 0.3) : 0),
               tall_grass ? LOW_VEGETATION : GROUND, river < RIVER_HALF_WIDTH + 3 ? 0xC9B98A : 0x93B860,
               1 - 0.07 * lush, 0.6);
    }
}

// Records up to two returns from a crown, and says whether the pulse goes on.
static bool hit_crown(scanner *scan, const tree *plant, double x, double y) {
    double east = x - plant->x, north = y - plant->y;
    if (fabs(east) > plant->radius || fabs(north) > plant->radius)
        return true;
    double lumps = sin(1.3 * x + plant->y) * sin(1.1 * y + plant->x),
           out = hypot(east, north) / (plant->radius * (0.92 + 0.08 * lumps));
    if (out >= 1)
        return true;
    double half = fmin(0.36 * plant->height + 0.2, 1.15 * plant->radius),
           middle = plant->base + plant->height - half,
           reach = half * sqrt(1 - out * out) * (1 + 0.1 * lumps);
    uint8_t class_code = plant->height < 3 ? MEDIUM_VEGETATION : HIGH_VEGETATION;
    record(scan, x, y, middle + reach * (1 - 0.5 * pow(plot_random(scan->place), 6)), class_code,
           plant->color, 1.2 - 0.25 * (east + north) / plant->radius, 0.35);
    if (plot_random(scan->place) < 0.45 + 0.5 * out * out)
        record(scan, x, y, middle + reach * plot_between(scan->place, -1, 0.5), class_code, plant->color, 0.9,
               0.2);
    return plot_random(scan->place) < 0.6;
}

static void fire_pulse(scanner *scan, double x, double y) {
    const plot *place = scan->place;
    uint32_t first = scan->count;
    bool goes_on = true;
    for (int i = 0; goes_on && i < place->tree_count && scan->count - first < 3; i++)
        goes_on = hit_crown(scan, &place->trees[i], x, y);
    double height = -INFINITY;
    const building *house = goes_on ? roof_over(place, x, y, &height) : NULL;
    if (house) {
        double facing_sun = building_roof_height(house, x + 0.01, y + 0.01) - height;
        record(scan, x, y, height, house->class_code, house->roof_color, facing_sun > 0 ? 1.15 : 1, 0.4);
    } else if (goes_on) {
        hit_ground(scan, x, y);
    }
    for (uint32_t i = first; i < scan->count; i++) {
        scan->points[i].return_number = (uint8_t)(i - first + 1);
        scan->points[i].return_count = (uint8_t)(scan->count - first);
    }
}

void town_scan(plot *place, town_point *points, uint32_t count) {
    scanner scan = {place, points, 0, count};
    for (int i = 0; i < place->building_count; i++)
        for (int side = 0; side < 4; side++)
            scan_wall(&scan, &place->buildings[i], side);
    for (const tree *plant = place->trees; plant < place->trees + place->tree_count; plant++)
        scan_line(&scan, (double[3]){plant->x, plant->y, plant->base},
                  (double[3]){plant->x, plant->y, plant->base + plant->height / 2}, 0,
                  plant->height < 3 ? MEDIUM_VEGETATION : HIGH_VEGETATION, 0x6B543C);
    if (POWER_LINE_Y >= place->bottom && POWER_LINE_Y < place->bottom + PLOT_SIZE)
        scan_power_line(&scan);
    for (uint32_t pulse = 0; scan.count < count; pulse++)
        fire_pulse(&scan, place->left + PLOT_SIZE * spread(pulse, 0),
                   place->bottom + PLOT_SIZE * spread(pulse, 1));
}
