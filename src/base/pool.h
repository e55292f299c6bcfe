// The threads that share one job at a time.
#pragma once

#include <stddef.h>

typedef struct pool pool;

// `worker` is below pool_size and is used by one thread at a time, so it can index scratch memory.
typedef void pool_task(void *job, size_t index, int worker);

pool *pool_create(int threads);
void pool_destroy(pool *workers);
int pool_size(const pool *workers);

// Runs the task for every index below `count`, started in order, and returns when all are done. The
// caller works too, and works alone when the pool is busy with another job.
void pool_run(pool *workers, size_t count, pool_task *task, void *job);
