/* Tensor types: an element type and a static shape. */
#ifndef MFL_GRAPH_TYPE_H
#define MFL_GRAPH_TYPE_H

#include <meshfold/program.h>

#include "base/dtype.h"

/* Bounds the product of a shape's non-zero extents, so that no size or stride can overflow. */
#define MFL_MAX_ELEMENTS (INT64_C(1) << 40)

typedef struct mfl_type {
    mfl_dtype dtype;
    int dimensions;
    int64_t shape[MFL_MAX_DIMENSIONS];
} mfl_type;

/* MFL_OK if no extent is negative and the type is within MFL_MAX_ELEMENTS. */
mfl_status mfl_type_check(const mfl_type *type);

/* The product of the extents from dimension `first` up to but not including `end`. */
int64_t mfl_type_span(const mfl_type *type, int first, int end);
int64_t mfl_type_count(const mfl_type *type);
size_t mfl_type_bytes(const mfl_type *type);

bool mfl_type_same_shape(const mfl_type *a, const mfl_type *b);
bool mfl_type_equal(const mfl_type *a, const mfl_type *b);

/* Such as "f32[4,8]". Returned by value, so that `mfl_type_name(type).text` can be an argument. */
typedef struct mfl_type_text {
    char text[8 + 21 * MFL_MAX_DIMENSIONS];
} mfl_type_text;

mfl_type_text mfl_type_name(const mfl_type *type);

#endif
