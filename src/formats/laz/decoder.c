#define ENCODING 0
#include "formats/laz/codec/codec.h"

const laz_codec SIMD_NAME(laz_decoder) = {begin_chunk, code_chunks, stream_end, code_table};
