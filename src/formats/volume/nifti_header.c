#include "formats/volume/nifti_header.h"

#include "base/endian.h"
#include "formats/volume/reading.h"

#include <stddef.h>

#define FIELD(name) offsetof(nifti_header, name), sizeof((nifti_header *)0)->name

static const struct {
    size_t member, member_bytes;
    struct {
        size_t offset;
        value_type type;
    } in_version[2];
} FIELDS[] = {
    {FIELD(dim), {{40, TYPE_I16}, {16, TYPE_I64}}},
    {FIELD(intent_code), {{68, TYPE_I16}, {504, TYPE_I32}}},
    {FIELD(datatype), {{70, TYPE_I16}, {12, TYPE_I16}}},
    {FIELD(bitpix), {{72, TYPE_I16}, {14, TYPE_I16}}},
    {FIELD(pixdim), {{76, TYPE_F32}, {104, TYPE_F64}}},
    {FIELD(vox_offset), {{108, TYPE_F32}, {168, TYPE_I64}}},
    {FIELD(scl_slope), {{112, TYPE_F32}, {176, TYPE_F64}}},
    {FIELD(scl_inter), {{116, TYPE_F32}, {184, TYPE_F64}}},
    {FIELD(xyzt_units), {{123, TYPE_U8}, {500, TYPE_I32}}},
    {FIELD(cal_max), {{124, TYPE_F32}, {192, TYPE_F64}}},
    {FIELD(cal_min), {{128, TYPE_F32}, {200, TYPE_F64}}},
    {FIELD(qform_code), {{252, TYPE_I16}, {344, TYPE_I32}}},
    {FIELD(sform_code), {{254, TYPE_I16}, {348, TYPE_I32}}},
    {FIELD(quatern), {{256, TYPE_F32}, {352, TYPE_F64}}},
    {FIELD(qoffset), {{268, TYPE_F32}, {376, TYPE_F64}}},
    {FIELD(srow), {{280, TYPE_F32}, {400, TYPE_F64}}},
};

static const struct {
    uint32_t size;
    size_t magic, intent_name;
} VERSIONS[] = {{NIFTI_1_BYTES, 344, 328}, {NIFTI_2_BYTES, 4, 508}};

static const char *const INTENT_NAMES[2][2] = {{"", "unoriented"}, {"HU", "HU, unoriented"}};

int nifti_datatype(value_type type) {
    static const int CODES[TYPE_COUNT] = {
        [TYPE_U8] = 2,  [TYPE_I8] = 256,   [TYPE_U16] = 512,  [TYPE_I16] = 4,  [TYPE_U32] = 768,
        [TYPE_I32] = 8, [TYPE_U64] = 1280, [TYPE_I64] = 1024, [TYPE_F32] = 16, [TYPE_F64] = 64};
    return CODES[type];
}

bool nifti_decode_header(const uint8_t *bytes, nifti_header *header) {
    const uint32_t stated = load_u32(bytes);
    *header = (nifti_header){.big_endian = stated > NIFTI_2_BYTES};
    const uint32_t size = header->big_endian ? __builtin_bswap32(stated) : stated;
    const int second = size == NIFTI_2_BYTES;
    const uint8_t *magic = bytes + VERSIONS[second].magic;
    if (magic[0] == 'n' && (magic[1] == '+' || magic[1] == 'i') && magic[2] == '1' + second && !magic[3])
        header->version = 1 + second;
    if (size != VERSIONS[second].size || (second && header->version == 0))
        return false;
    header->paired = header->version == 0 || magic[1] == 'i';
    for (size_t i = 0; i < G_N_ELEMENTS(FIELDS); i++) {
        const value_type type = FIELDS[i].in_version[second].type;
        const size_t count = FIELDS[i].member_bytes / sizeof(double);
        g_autofree void *values =
            g_memdup2(bytes + FIELDS[i].in_version[second].offset, count * value_size(type));
        if (header->big_endian)
            swap_bytes(values, count, value_size(type));
        load_values(type, values, count, (double *)(void *)((char *)header + FIELDS[i].member));
    }
    if (header->version == 0) // other things lie there
        header->intent_code = header->xyzt_units = header->qform_code = header->sform_code = 0;
    for (int i = 1; i < 4; i++) {
        if (strcmp((const char *)bytes + VERSIONS[second].intent_name, INTENT_NAMES[i / 2][i % 2]) == 0) {
            header->hounsfield = i / 2;
            header->unoriented = i % 2;
        }
    }
    return true;
}

void nifti_encode_header(const nifti_header *header, uint8_t *bytes) {
    const int second = header->version == 2;
    store_u32(bytes, VERSIONS[second].size);
    memcpy(bytes + VERSIONS[second].magic, second ? "n+2\0\r\n\x1A\n" : "n+1", second ? 8 : 4);
    g_strlcpy((char *)bytes + VERSIONS[second].intent_name,
              INTENT_NAMES[header->hounsfield][header->unoriented], 16);
    for (size_t i = 0; i < G_N_ELEMENTS(FIELDS); i++) {
        const value_type type = FIELDS[i].in_version[second].type;
        for (size_t k = 0; k < FIELDS[i].member_bytes / sizeof(double); k++)
            store_as(type, load_f64((const char *)header + FIELDS[i].member + k * sizeof(double)),
                     bytes + FIELDS[i].in_version[second].offset + k * value_size(type));
    }
}
