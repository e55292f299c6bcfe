#include "scene/globe.h"

#include "scene/scene.h"

#include <math.h>

void globe_vertical(double longitude, double latitude, double out[3]) {
    const double degree = M_PI / 180;
    out[0] = cos(latitude * degree) * cos(longitude * degree);
    out[1] = cos(latitude * degree) * sin(longitude * degree);
    out[2] = sin(latitude * degree);
}

// On the WGS 84 ellipsoid, in units of its radius.
static void ground_position(double longitude, double latitude, double out[3]) {
    globe_vertical(longitude, latitude, out);
    const double across = 1 / sqrt(1 - WGS84_ECCENTRICITY_SQUARED * out[2] * out[2]);
    out[0] *= across;
    out[1] *= across;
    out[2] *= across * (1 - WGS84_ECCENTRICITY_SQUARED);
}

// Meshes give the frame no system, so there the one that the user has assigned counts.
static transform *find_change(const stp_context *context, crs *system, stp_error *error) {
    if (!system->plane_wkt && context->crs.text && !crs_from_user(system, context->crs.text, error))
        return NULL;
    if (!system->plane_wkt && !system->degrees) {
        error_set(error, STP_ERROR_ARGUMENT, "the scene has no coordinate system");
        return NULL;
    }
    crs degrees = {0};
    transform *change = crs_from_user(&degrees, "EPSG:4326", error)
                            ? transform_create(system, &degrees, "the scene", error)
                            : NULL;
    crs_free(&degrees);
    return change;
}

// Has the lock, but lets go of it for PROJ's search.
static bool update_link(stp_scene *scene, stp_error *error) {
    while (!scene->globe.change || scene->globe.frame_version != scene->frame.version) {
        globe_link found = {.frame_version = scene->frame.version};
        crs system = {0};
        crs_copy(&system, &scene->frame.system);
        pthread_mutex_unlock(&scene->lock);
        found.change = find_change(scene->context, &system, error);
        crs_free(&system);
        pthread_mutex_lock(&scene->lock);
        if (!found.change)
            return false;
        transform_destroy(scene->globe.change);
        scene->globe = found;
    }
    return true;
}

// The position, and one unit from it along X and along Y.
static bool find_degrees(stp_scene *scene, const double position[3], double longitudes[3],
                         double latitudes[3], stp_error *error) {
    for (int i = 0; i < 3; i++) {
        double world[3];
        frame_to_world(&scene->frame, (double[3]){position[0] + (i == 1), position[1] + (i == 2), 0}, world);
        longitudes[i] = world[0];
        latitudes[i] = world[1];
    }
    return (transform_points(scene->globe.change, longitudes, latitudes, (double[3]){0}, 3) &&
            fabs(latitudes[0]) <= 90) ||
           FAIL(error, STP_ERROR_ARGUMENT,
                "the view lies where the scene's coordinate system is not defined");
}

bool globe_locate(stp_scene *scene, const double position[3], globe_place *out, stp_error *error) {
    double longitudes[3], latitudes[3], here[3];
    pthread_mutex_lock(&scene->lock);
    bool found = update_link(scene, error) && find_degrees(scene, position, longitudes, latitudes, error);
    pthread_mutex_unlock(&scene->lock);
    if (!found)
        return false;
    globe_vertical(longitudes[0], latitudes[0], out->up);
    ground_position(longitudes[0], latitudes[0], here);
    for (int axis = 0; axis < 2; axis++) {
        ground_position(longitudes[1 + axis], latitudes[1 + axis], out->steps[axis]);
        vector_subtract(out->steps[axis], out->steps[axis], here);
    }
    return true;
}

// The steps need not be square to each other, since not every projection keeps angles.
void globe_direction_to_scene(const globe_place *place, const double direction[3], double out[3]) {
    const double *x = place->steps[0], *y = place->steps[1];
    double level[3], rise = vector_dot(direction, place->up);
    vector_add_scaled(level, direction, place->up, -rise);
    const double along_x = vector_dot(level, x), along_y = vector_dot(level, y), skew = vector_dot(x, y);
    const double heading =
        atan2(along_y * vector_dot(x, x) - along_x * skew, along_x * vector_dot(y, y) - along_y * skew);
    out[0] = cos(heading) * vector_length(level);
    out[1] = sin(heading) * vector_length(level);
    out[2] = rise;
}
