// Where the sun stands.
#pragma once

#include "stippel/scene.h"

// "AZIMUTH,ELEVATION", or an ISO 8601 date and time with its zone.
bool sun_text_is_valid(const char *text);

// A unit vector towards the sun, in scene coordinates, for a valid text. A date needs the scene's coordinate
// system, and is taken at `position`, without the air's refraction. Call it without the scene's lock.
bool sun_direction(stp_scene *scene, const char *text, const double position[3], double out[3],
                   stp_error *error);
