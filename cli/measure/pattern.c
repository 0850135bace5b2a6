#include "measure/pattern.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* SplitMix64's output function. */
static uint64_t scramble(uint64_t x) {
    x += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

/* A float narrower than f32. `overflow` is the code that too large a magnitude gets. */
typedef struct format {
    int exponent_bits, fraction_bits;
    uint16_t overflow;
} format;

static const format *narrow_format(mfl_dtype dtype) {
    static const format f16 = {5, 10, 0x7c00}, bf16 = {8, 7, 0x7f80};
    static const format e4m3 = {4, 3, 0x7e}, e5m2 = {5, 2, 0x7b};
    switch (dtype) {
    case MFL_F16: return &f16;
    case MFL_BF16: return &bf16;
    case MFL_F8E4M3: return &e4m3;
    case MFL_F8E5M2: return &e5m2;
    default: return NULL;
    }
}

static bool is_float(mfl_dtype dtype) {
    return dtype == MFL_F32 || dtype == MFL_F64 || narrow_format(dtype);
}

static int64_t random_value(mfl_dtype dtype, mfl_op reduction, uint64_t bits) {
    if (dtype == MFL_BOOL)
        return (int64_t)(bits & 1);
    if (is_float(dtype) && reduction == MFL_PROD) /* -2, -1, 1 or 2: products stay exact */
        return (bits & 1 ? -1 : 1) * (bits & 2 ? 2 : 1);
    switch (dtype) {
    case MFL_U8: return (uint8_t)bits;
    case MFL_U16: return (uint16_t)bits;
    case MFL_U32:
    case MFL_U64: return (uint32_t)bits;
    case MFL_F8E4M3:
    case MFL_F8E5M2: return (int64_t)(bits % 17) - 8;
    case MFL_I8:
    case MFL_F16:
    case MFL_BF16: return (int64_t)(uint8_t)bits + INT8_MIN;
    case MFL_I16:
    case MFL_F32: return (int16_t)bits;
    default: return (int32_t)bits;
    }
}

/* ---- Storing a value as an element ---- */

/* Rounds to nearest even. No value here is a NaN. */
static uint16_t narrow(float value, const format *to) {
    const int least_exponent = 2 - (1 << (to->exponent_bits - 1));
    const float magnitude = fminf(fabsf(value), FLT_MAX);
    const int exponent = ilogbf(fmaxf(magnitude, ldexpf(1, least_exponent)));
    const long code = ((long)(exponent - least_exponent) << to->fraction_bits) +
                      lrintf(ldexpf(magnitude, to->fraction_bits - exponent));
    const long sign = signbit(value) ? 1 << (to->exponent_bits + to->fraction_bits) : 0;
    return (uint16_t)(sign | (code < to->overflow ? code : to->overflow));
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "an integer's low bytes come first");

static void store_float(const pattern *data, double value, unsigned char *element) {
    const float single = (float)value;
    if (data->dtype == MFL_F64) {
        memcpy(element, &value, sizeof value);
    } else if (data->dtype == MFL_F32) {
        memcpy(element, &single, sizeof single);
    } else {
        const uint16_t code = narrow(single, narrow_format(data->dtype));
        memcpy(element, &code, data->element_size);
    }
}

static void store_integer(const pattern *data, int64_t value, unsigned char *element) {
    if (data->dtype == MFL_BOOL)
        value = value != 0;
    memcpy(element, &value, data->element_size);
}

/* ---- The reference reduction, which shares nothing with the library's ---- */

static int64_t combine(mfl_op reduction, int64_t a, int64_t b) {
    switch (reduction) {
    case MFL_PROD: return (int64_t)((uint64_t)a * (uint64_t)b);
    case MFL_MIN: return a < b ? a : b;
    case MFL_MAX: return a > b ? a : b;
    case MFL_AND: return a & b;
    case MFL_OR: return a | b;
    case MFL_XOR: return a ^ b;
    default: return a + b;
    }
}

static void store_reduction(const pattern *data, const int64_t *values, int ranks,
                            unsigned char *element) {
    int64_t whole = values[0];
    double product = (double)values[0];
    for (int rank = 1; rank < ranks; rank++) {
        whole = combine(data->reduction, whole, values[rank]);
        product *= (double)values[rank];
    }
    const int divisor = data->reduction == MFL_MEAN ? ranks : 1;
    if (is_float(data->dtype))
        store_float(data, data->reduction == MFL_PROD ? product : (double)whole / divisor, element);
    else
        store_integer(data, whole / divisor, element);
}

/* ---- Filling and checking ---- */

void pattern_init(pattern *data, mfl_dtype dtype, mfl_op reduction) {
    data->dtype = dtype;
    data->reduction = reduction;
    data->element_size = mfl_dtype_size(dtype);
    for (size_t i = 0; i < PATTERN_PERIOD; i++) {
        data->values[i] = random_value(dtype, reduction, scramble(i));
        store_reduction(data, &data->values[i], 1, data->cycle + i * data->element_size);
    }
    const size_t period = PATTERN_PERIOD * data->element_size;
    memcpy(data->cycle + period, data->cycle, period);
}

size_t pattern_start(uint64_t seed, int rank) {
    return scramble(seed * MFL_MAX_RANKS + (uint64_t)rank) % PATTERN_PERIOD;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

void pattern_fill(const pattern *data, size_t start, void *buffer, size_t bytes) {
    const size_t period = PATTERN_PERIOD * data->element_size;
    for (size_t done = 0; done < bytes; done += period)
        memcpy((char *)buffer + done, data->cycle + start * data->element_size,
               smaller(period, bytes - done));
}

/* The first period of a piece, or all of a shorter one. */
static const unsigned char *expect(pattern *data, int ranks, uint64_t seed, const piece *part) {
    if (part->source != REDUCTION_OF_ALL) {
        const size_t start = pattern_start(seed, part->source) + part->src_offset;
        return data->cycle + start % PATTERN_PERIOD * data->element_size;
    }
    size_t starts[MFL_MAX_RANKS];
    int64_t values[MFL_MAX_RANKS] = {0};
    for (int rank = 0; rank < ranks; rank++)
        starts[rank] = pattern_start(seed, rank) + part->src_offset;
    for (size_t i = 0; i < smaller(part->count, PATTERN_PERIOD); i++) {
        for (int rank = 0; rank < ranks; rank++)
            values[rank] = data->values[(starts[rank] + i) % PATTERN_PERIOD];
        store_reduction(data, values, ranks, data->expected + i * data->element_size);
    }
    return data->expected;
}

static size_t count_unequal(const unsigned char *a, const unsigned char *b, size_t count,
                            size_t size) {
    if (memcmp(a, b, count * size) == 0)
        return 0;
    size_t unequal = 0;
    for (size_t i = 0; i < count; i++)
        unequal += memcmp(a + i * size, b + i * size, size) != 0;
    return unequal;
}

size_t pattern_count_wrong(pattern *data, const workload *work, uint64_t seed, size_t skipped,
                           const void *dst) {
    const size_t size = data->element_size;
    piece pieces[MFL_MAX_RANKS];
    const int piece_count = workload_pieces(work, pieces);
    size_t wrong = 0;
    for (piece *part = pieces; part < pieces + piece_count; part++) {
        part->src_offset += skipped;
        const unsigned char *expected = expect(data, work->ranks, seed, part);
        const unsigned char *actual = (const unsigned char *)dst + part->dst_offset * size;
        for (size_t done = 0; done < part->count; done += PATTERN_PERIOD)
            wrong += count_unequal(actual + done * size, expected,
                                   smaller(PATTERN_PERIOD, part->count - done), size);
    }
    return wrong;
}
