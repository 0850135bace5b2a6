#include "graph/type.h"

#include <inttypes.h>

#include "base/error.h"

mfl_status mfl_type_check(const mfl_type *type) {
    int64_t count = 1;
    for (int d = 0; d < type->dimensions; d++) {
        if (type->shape[d] < 0)
            return mfl_fail(MFL_INVALID, "%s has a negative extent", mfl_type_name(type).text);
        if (type->shape[d] > MFL_MAX_ELEMENTS / count)
            return mfl_fail(MFL_UNSUPPORTED, "%s is over the limit of 2^40 elements",
                            mfl_type_name(type).text);
        count *= type->shape[d] ? type->shape[d] : 1;
    }
    return MFL_OK;
}

int64_t mfl_type_span(const mfl_type *type, int first, int end) {
    int64_t count = 1;
    for (int d = first; d < end; d++)
        count *= type->shape[d];
    return count;
}

int64_t mfl_type_count(const mfl_type *type) {
    return mfl_type_span(type, 0, type->dimensions);
}

size_t mfl_type_bytes(const mfl_type *type) {
    return (size_t)mfl_type_count(type) * mfl_element_bytes(type->dtype);
}

bool mfl_type_same_shape(const mfl_type *a, const mfl_type *b) {
    bool same = a->dimensions == b->dimensions;
    for (int d = 0; same && d < a->dimensions; d++)
        same = a->shape[d] == b->shape[d];
    return same;
}

bool mfl_type_equal(const mfl_type *a, const mfl_type *b) {
    return a->dtype == b->dtype && mfl_type_same_shape(a, b);
}

mfl_type_text mfl_type_name(const mfl_type *type) {
    mfl_type_text name;
    int length = snprintf(name.text, sizeof name.text, "%s[", mfl_dtype_name(type->dtype));
    for (int d = 0; d < type->dimensions; d++)
        length += snprintf(name.text + length, sizeof name.text - length, "%s%" PRId64,
                           d ? "," : "", type->shape[d]);
    snprintf(name.text + length, sizeof name.text - length, "]");
    return name;
}
