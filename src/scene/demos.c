// The generated scenes, as scene files.
#include "scene/scene_file.h"

#include <string.h>

#define JSON(...) #__VA_ARGS__

// clang-format off
static const char *const SCENES[] = {
    JSON({"version": 1, "layers": [{"demo": "town"}]}),
    JSON({"version": 1, "style": {"grid": true, "axes": true},
      "layers": [
        {"shape": "box", "name": "cube", "position": [1.3, 1.3, 0.6], "size": 1.2,
         "rotation": [0, 0, 0.1736, 0.9848],
         "face-colors": ["#e5484d", "#30a46c", "#f76b15", "#3e8ef7", "#f0f0f0", "#ffd60a"]},
        {"shape": "tetrahedron", "position": [3.3, 1.3, 0.3674235], "size": 1.8,
         "rotation": [0, 0, 0.342, 0.9397], "face-colors": ["#e5484d", "#30a46c", "#3e8ef7", "#ffd60a"]},
        {"shape": "tetrahedron", "name": "pointed tetrahedron", "position": [5.1, 1.3, 0.6123725],
         "size": [1.5, 1.5, 3], "rotation": [0, 0, 0.2588, 0.9659],
         "vertex-colors": ["red", "#00e050", "#2060ff", "yellow"]},
        {"shape": "pyramid", "name": "truncated pyramid", "position": [7.1, 1.3, 0.65], "size": [1.7, 1.7, 1.3],
         "top": 0.45, "face-colors": ["#12a594", "#8e4ec6", "#12a594", "#8e4ec6", "#f0f0f0", "#ffd60a"]}]}),
    JSON({"version": 1, "layers": [{"demo": "phantom"}]}),
    JSON({"version": 1, "style": {"trace": true, "bare": true},
      "camera": {"eye": [0, -3.4, 0.95], "target": [0, 0, 0.68], "fov": 38},
      "layers": [
        {"shape": "sphere", "name": "ground", "position": [0, 0, -100], "size": 200, "style": {"solid-color": "#9aa37c"}},
        {"shape": "sphere", "name": "matte", "position": [0, 0, 0.5], "style": {"solid-color": "#d2553f"}},
        {"shape": "sphere", "name": "glass", "position": [-1.1, 0, 0.49398],
         "style": {"solid-color": "white", "material": "glass"}},
        {"shape": "sphere", "name": "metal", "position": [1.1, 0, 0.49398],
         "style": {"solid-color": "#e9cf94", "material": "metal", "roughness": 0.1}}]}),
    JSON({"version": 1, "style": {"grid": true, "axes": true},
      "camera": {"eye": [13, -7, 7], "target": [2.4, 3.2, 1.2]},
      "layers": [
        {"shape": "camera", "position": [2.5, 0, 1.6], "heading": 0, "tilt": -4,
         "start": [1, 1], "end": [3.4, 3.4], "distance": 6.5, "cells": [10, 10]},
        {"shape": "sphere", "position": [2.9, 4.2, 0.9], "size": 1.8, "style": {"solid-color": "#d2553f"}},
        {"shape": "box", "position": [1.6, 3.4, 0.6], "size": [0.7, 0.7, 1.2], "style": {"solid-color": "#30a46c"}}]}),
};
// clang-format on

const char *const *stp_demo_names(void) {
    static const char *const NAMES[] = {"town", "shapes", "phantom", "spheres", "rays", NULL};
    return NAMES;
}

stp_scene_file *stp_scene_file_demo(const char *name, stp_error *error) {
    for (size_t i = 0; i < G_N_ELEMENTS(SCENES); i++)
        if (strcmp(name, stp_demo_names()[i]) == 0)
            return scene_file_parse(SCENES[i], name, "/", error);
    g_autofree char *names = g_strjoinv(", ", (char **)stp_demo_names());
    error_set(error, STP_ERROR_ARGUMENT, "there is no demo \"%s\"; there is: %s", name, names);
    return NULL;
}
