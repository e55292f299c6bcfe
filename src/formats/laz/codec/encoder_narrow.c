#define ENCODING 1
#define WIDE 0
#include "formats/laz/codec/codec.h"

const laz_codec SIMD_NAME(laz_encoder_narrow) = {LANES, begin_group, code_group, code_table};
