#pragma once

#include "base/pool.h"
#include "stippel/base.h"

struct stp_context {
    pool *workers;
    uint64_t memory_bytes;
};
