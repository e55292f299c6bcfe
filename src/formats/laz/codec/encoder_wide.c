#define ENCODING 1
#define WIDE 1
#include "formats/laz/codec/codec.h"

const laz_codec SIMD_NAME(laz_encoder_wide) = {LANES, begin_group, code_group, code_table};
