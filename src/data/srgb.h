// Between the levels of files and screens, and linear light.
#pragma once

#include <stdint.h>

enum { SRGB_STEPS = 16383 };

// Valid after srgb_prepare, which any thread may call any number of times.
extern float srgb_to_linear[256];
extern uint8_t srgb_from_linear[SRGB_STEPS + 1];
void srgb_prepare(void);
