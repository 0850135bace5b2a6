#include "support/values.h"

#include "support/reference.h"
#include "support/scenario.h"

#include <meshfold/network.h>
#include <string.h>

uint64_t mix(uint64_t first, uint64_t second) {
    uint64_t bits = (first + 1) * 0x9E3779B97F4A7C15U + second;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

/* In each of these, `common` is the same on every rank and picks the kind of value, so that the
 * unusual kinds meet one another; `own` is this rank's. */

static uint64_t draw_boolean(uint64_t common, uint64_t own) {
    const bool usual = common & 1;
    const bool dissents = (common & 2) && own % 4 == 0;
    return usual != dissents ? (uint64_t)1 << (own >> 8) % 8 : 0;
}

static uint64_t draw_integer(format type, uint64_t common, uint64_t own) {
    const uint64_t extremes[] = {0, 1, UINT64_MAX, sign_bit(type), sign_bit(type) - 1};
    switch (common % 4) {
    case 0: return extremes[own % COUNT_OF(extremes)];
    case 1: return common >> 2 ^ (uint64_t)1 << own % type.bits; /* and, or: neither saturates */
    case 2: return own | 1;                                      /* a product that is not zero */
    default: return own;
    }
}

static uint64_t draw_float(format type, uint64_t common, uint64_t own) {
    const uint64_t sign = own & sign_bit(type);
    const uint64_t fraction = own & low_bits(type.fraction_bits);
    const uint64_t infinity = infinity_bits(type);
    const uint64_t choice = mix(own, 0);
    const uint64_t nan = lacks_infinity(type) ? sign_bit(type) - 1 : infinity | fraction | 1;
    const uint64_t extremes[] = {0, largest_finite_bits(type), infinity, nan};
    switch (common % 16) {
    case 0: return sign;
    case 1: return sign | fraction; /* subnormal */
    case 2: return sign | extremes[choice % COUNT_OF(extremes)];
    case 3: return own;
    default: return sign | (exponent_bias(type) - 3 + choice % 6) << type.fraction_bits | fraction;
    }
}

static uint64_t draw(mfl_dtype dtype, uint64_t seed, int owner, size_t index) {
    const format type = format_of(dtype);
    const uint64_t common = mix(seed, index);
    const uint64_t own = mix(common, owner);
    if (dtype == MFL_BOOL)
        return draw_boolean(common, own);
    return low_bits(type.bits) &
           (type.fraction_bits ? draw_float(type, common, own) : draw_integer(type, common, own));
}

/* Repeats the first period over the whole array. */
static void repeat(unsigned char *out, size_t count, mfl_dtype dtype) {
    const size_t bytes = count * element_size(dtype);
    const size_t longest = 16 * VALUES_PERIOD * element_size(dtype);
    for (size_t done = VALUES_PERIOD * element_size(dtype); done < bytes;) {
        size_t step = done < longest ? done : longest;
        step = step < bytes - done ? step : bytes - done;
        memcpy(out + done, out, step);
        done += step;
    }
}

void values_fill(void *out, size_t count, mfl_dtype dtype, uint64_t seed, int owner) {
    for (size_t i = 0; i < count && i < VALUES_PERIOD; i++)
        element_store(out, dtype, i, draw(dtype, seed, owner, i));
    repeat(out, count, dtype);
}

void values_reduce(void *out, size_t count, mfl_dtype dtype, mfl_op op, uint64_t seed,
                   const mfl_mesh *mesh, const int *owners, int owner_count) {
    int nodes[MFL_MAX_RANKS] = {0};
    for (int j = 0; j < owner_count; j++)
        nodes[j] = mfl_mesh_node(mesh, owners[j]);
    uint64_t elements[MFL_MAX_RANKS] = {0};
    for (size_t i = 0; i < count && i < VALUES_PERIOD; i++) {
        for (int j = 0; j < owner_count; j++)
            elements[j] = draw(dtype, seed, owners[j], i);
        element_store(out, dtype, i, reference_fold(elements, nodes, owner_count, dtype, op));
    }
    repeat(out, count, dtype);
}
