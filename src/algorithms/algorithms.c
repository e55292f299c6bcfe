#include "algorithms/algorithms.h"

#include "stippel/run.h"

const stp_algorithm *const *stp_algorithms(void) {
    static const stp_algorithm *const ALL[] = {
        &OUTLIERS_ALGORITHM, &NORMALS_ALGORITHM, &DISTANCE_ALGORITHM,
        &ALIGN_ALGORITHM,    &SURFACE_ALGORITHM, NULL,
    };
    return ALL;
}
