#define ENCODING 0
#define WIDE 0
#include "formats/laz/codec/codec.h"

const laz_codec SIMD_NAME(laz_decoder_narrow) = {LANES, begin_group, code_group, code_table};
