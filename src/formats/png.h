#pragma once

#include "base/output_file.h"
#include "stippel/picture.h"

bool png_write(output_file *output, const stp_picture *picture, stp_error *error);
