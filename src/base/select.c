#include "base/select.h"

#define ITSELF(value) (value)
DEFINE_SELECT(select_double, double, ITSELF)

double quantile(double *values, size_t count, double fraction) {
    size_t last = count - 1;
    size_t nth =
        fraction < 0.5 ? (size_t)(fraction * (double)last) : last - (size_t)((1 - fraction) * (double)last);
    select_double(values, count, nth, 0);
    return values[nth];
}
