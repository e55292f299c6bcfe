// A made-up town, as an airborne survey would see it. It is a grid of plots, each of which is laid out and
// scanned without the others. Lengths are in metres.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { TOWN_COLUMNS = 7, TOWN_ROWS = 5, PLOT_SIZE = 64, MOST_BUILDINGS = 64, MOST_TREES = 64 };

static const double STREET_HALF_WIDTH = 4, WATER_LEVEL = 10, RIVER_HALF_WIDTH = 9, POWER_LINE_Y = 288;

typedef enum { ROOF_FLAT, ROOF_RIDGE_ALONG_X, ROOF_RIDGE_ALONG_Y, ROOF_SPIRE } roof_shape;

// Parked cars are small buildings with another class.
typedef struct {
    double x, y, half_x, half_y;
    double base, eaves, rise;
    roof_shape roof;
    uint32_t roof_color, wall_color;
    uint8_t class_code;
} building;

typedef struct {
    double x, y, radius, base, height;
    uint32_t color;
} tree;

typedef struct {
    double left, bottom;
    uint64_t random;
    building buildings[MOST_BUILDINGS];
    tree trees[MOST_TREES];
    int building_count, tree_count;
} plot;

// From 0 to before 1. SplitMix64, so that every machine makes the same town.
static inline double plot_random(plot *place) {
    uint64_t bits = place->random += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

static inline double plot_between(plot *place, double low, double high) {
    return low + (high - low) * plot_random(place);
}

double town_river_distance(double x, double y);

// The land as it would be without the river, which is also where the bridges lie, and with it.
double town_land_height(double x, double y);
double town_ground_height(double x, double y);

void town_lay_out(plot *place, int column, int row);

// The height of the roof at a place within the building's outline.
double building_roof_height(const building *house, double x, double y);

typedef struct {
    double position[3];
    uint32_t color;
    double reflectance; // 0 to 1
    uint8_t class_code, return_number, return_count;
} town_point;

// Fills `points` with exactly `count` of them, which has to be some tens of thousands.
void town_scan(plot *place, town_point *points, uint32_t count);
