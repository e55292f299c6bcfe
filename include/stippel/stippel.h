// The whole public interface of stippel. The library never prints, exits or opens a window.
#pragma once

#include "stippel/base.h"
#include "stippel/cache.h"
#include "stippel/camera.h"
#include "stippel/convert.h"
#include "stippel/layer.h"
#include "stippel/mesh.h"
#include "stippel/option.h"
#include "stippel/picture.h"
#include "stippel/render.h"
#include "stippel/run.h"
#include "stippel/scene.h"
#include "stippel/scene_file.h"
#include "stippel/source.h"
#include "stippel/style.h"
#include "stippel/volume.h"
#include "stippel/volume_layer.h"
