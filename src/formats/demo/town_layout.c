// Where the town's river, buildings and trees stand.
#include "formats/demo/town.h"

#include <glib.h>
#include <math.h>

enum { UNCLASSIFIED = 1, BUILDING = 6 };

double town_river_distance(double x, double y) {
    return fabs(y - (96 + 7.5 * sin(x / 61) + 2 * sin(x / 23 + 1)));
}

double town_land_height(double x, double y) {
    double hill = exp(-(pow(x - 350, 2) + pow(y - 270, 2)) / (2 * 85 * 85));
    return 12.5 + 0.012 * fabs(y - 96) + 15 * hill + 0.7 * sin(x / 47) * cos(y / 39);
}

double town_ground_height(double x, double y) {
    double bank = CLAMP((town_river_distance(x, y) - RIVER_HALF_WIDTH) / 7, 0, 1);
    return WATER_LEVEL + (town_land_height(x, y) - WATER_LEVEL) * bank * bank * (3 - 2 * bank);
}

double building_roof_height(const building *house, double x, double y) {
    double along_x = fabs(x - house->x) / house->half_x, along_y = fabs(y - house->y) / house->half_y;
    double outwards[] = {[ROOF_FLAT] = 1,
                         [ROOF_RIDGE_ALONG_X] = along_y,
                         [ROOF_RIDGE_ALONG_Y] = along_x,
                         [ROOF_SPIRE] = fmax(along_x, along_y)};
    return house->base + house->eaves + house->rise * (1 - outwards[house->roof]);
}

static uint32_t one_of(plot *place, const uint32_t *colors, size_t count) {
    return colors[(size_t)(plot_random(place) * (double)count)];
}

// `x` and `y` are relative to the plot. Nothing is built in the river or under the power line.
static building *add_building(plot *place, double x, double y, double half_x, double half_y, double eaves,
                              roof_shape roof, double rise) {
    static const uint32_t TILES[] = {0xC8633F, 0xB5523A, 0xD67D4C, 0x8C5A4A, 0x6E7580, 0xBE6B4A};
    static const uint32_t WALLS[] = {0xEFE3CC, 0xE6CFA8, 0xF3EEE4, 0xD9B99B, 0xCFD6D8};
    x += place->left;
    y += place->bottom;
    if (place->building_count == MOST_BUILDINGS ||
        town_river_distance(x, y) < RIVER_HALF_WIDTH + 7 + half_y ||
        (eaves > 2 && fabs(y - POWER_LINE_Y) < 9 + half_y))
        return NULL;
    uint32_t roof_color = roof == ROOF_FLAT ? 0xB9BCC0 : one_of(place, TILES, G_N_ELEMENTS(TILES));
    building *added = &place->buildings[place->building_count++];
    *added =
        (building){x, y, half_x, half_y, town_land_height(x, y), eaves, rise, roof, roof_color, 0, BUILDING};
    added->wall_color = one_of(place, WALLS, G_N_ELEMENTS(WALLS));
    return added;
}

static void add_terraces(plot *place, double tallest) {
    for (int side = 0; side < 4; side++) {
        bool along_x = side < 2;
        double edge = side % 2 ? PLOT_SIZE - 12.5 : 12.5, end = PLOT_SIZE - (along_x ? 7.5 : 18.5);
        for (double at = PLOT_SIZE - end; at < end - 4;) {
            double width = plot_between(place, 7, 11), eaves = plot_between(place, 0.6, 1) * tallest;
            width = end - at - width < 5 ? end - at : width;
            bool gable_to_street = plot_random(place) < 0.35;
            roof_shape roof = along_x != gable_to_street ? ROOF_RIDGE_ALONG_X : ROOF_RIDGE_ALONG_Y;
            if (along_x)
                add_building(place, at + width / 2, edge, width / 2, 5, eaves, roof, 4);
            else
                add_building(place, edge, at + width / 2, 5, width / 2, eaves, roof, 4);
            at += width;
        }
    }
}

static void add_villas(plot *place) {
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            double x = 14.5 + 17.5 * column + plot_between(place, -1, 1), half = plot_between(place, 4, 5.5);
            roof_shape roof = ROOF_RIDGE_ALONG_X + (int)plot_between(place, 0, 3);
            if (row != 1 || column != 1)
                add_building(place, x, 14 + 18 * row, half, 4, plot_between(place, 3.5, 6), roof, 3.2);
        }
    }
}

static void add_offices(plot *place) {
    add_building(place, 32, 17, 22, 8, plot_between(place, 9, 14), ROOF_FLAT, 0);
    for (int tower = 0; tower < 2; tower++) {
        double height = plot_between(place, 20, 34);
        add_building(place, 19 + 26 * tower, 43, 8.5, 10, height, ROOF_FLAT, 0);
        add_building(place, 20 + 26 * tower, 44, 3, 4, height + 2.5, ROOF_FLAT, 0);
    }
}

static void add_church(plot *place) {
    add_building(place, 35, 32, 17, 7, 14, ROOF_RIDGE_ALONG_X, 8);
    add_building(place, 41, 32, 5.5, 15, 14, ROOF_RIDGE_ALONG_Y, 7);
    building *tower = add_building(place, 15, 32, 4.5, 4.5, 31, ROOF_SPIRE, 19);
    if (tower)
        tower->roof_color = 0x62AD97;
}

static void add_cars(plot *place) {
    static const uint32_t PAINTS[] = {0xD8DDE2, 0xC23B32, 0x2F5FA8, 0x3A3F46, 0xE8C547};
    for (int space = 0; space < 14; space++) {
        double along = 11 + 7 * (space % 7);
        if (plot_random(place) > 0.3)
            continue;
        building *car = space < 7 ? add_building(place, along, 2.9, 2.1, 0.9, 0.9, ROOF_RIDGE_ALONG_Y, 0.7)
                                  : add_building(place, 2.9, along, 0.9, 2.1, 0.9, ROOF_RIDGE_ALONG_X, 0.7);
        if (car) {
            car->class_code = UNCLASSIFIED;
            car->roof_color = car->wall_color = one_of(place, PAINTS, G_N_ELEMENTS(PAINTS));
        }
    }
}

static bool has_room_for(const plot *place, const tree *planted) {
    for (const building *house = place->buildings; house < place->buildings + place->building_count; house++)
        if (fabs(planted->x - house->x) < house->half_x + 0.8 * planted->radius &&
            fabs(planted->y - house->y) < house->half_y + 0.8 * planted->radius)
            return false;
    for (const tree *other = place->trees; other < place->trees + place->tree_count; other++)
        if (hypot(planted->x - other->x, planted->y - other->y) < 0.75 * (planted->radius + other->radius))
            return false;
    return town_river_distance(planted->x, planted->y) > RIVER_HALF_WIDTH + 4 &&
           (planted->height < 4 || fabs(planted->y - POWER_LINE_Y) > 12);
}

static void add_trees(plot *place, int tries) {
    static const uint32_t LEAVES[] = {0x4F8F3A, 0x3F7D3B, 0x6FA345, 0x35693A, 0x87A83F, 0x5B9A48};
    for (; tries > 0 && place->tree_count < MOST_TREES; tries--) {
        tree planted = {.radius = plot_random(place) < 0.25 ? plot_between(place, 0.8, 1.6)
                                                            : plot_between(place, 2.5, 5.8)};
        planted.x = place->left + plot_between(place, 7, PLOT_SIZE - 7);
        planted.y = place->bottom + plot_between(place, 7, PLOT_SIZE - 7);
        planted.base = town_ground_height(planted.x, planted.y);
        planted.height = planted.radius * (planted.radius < 2 ? 1.4 : plot_between(place, 2.5, 3.3));
        planted.color = one_of(place, LEAVES, G_N_ELEMENTS(LEAVES));
        if (has_room_for(place, &planted))
            place->trees[place->tree_count++] = planted;
    }
}

void town_lay_out(plot *place, int column, int row) {
    // From south to north: villas, terraces, offices, church and park.
    static const char *const USES[TOWN_ROWS] = {"vvttovv", "ppppppp", "ttctoot", "vtttvvp", "ppvvppp"};
    *place = (plot){.left = column * PLOT_SIZE,
                    .bottom = row * PLOT_SIZE,
                    .random = (uint64_t)row * TOWN_COLUMNS + (uint64_t)column};
    char use = USES[row][column];
    if (use == 'v')
        add_villas(place);
    else if (use == 't')
        add_terraces(place, row == 2 ? 14 : 10);
    else if (use == 'o')
        add_offices(place);
    else if (use == 'c')
        add_church(place);
    if (use != 'p')
        add_cars(place);
    add_trees(place, use == 'p' ? 70 : 36);
}
