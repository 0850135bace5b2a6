/* The arithmetic of the contract, an element at a time. It shares no code with the library. */
#ifndef TESTS_SUPPORT_REFERENCE_H
#define TESTS_SUPPORT_REFERENCE_H

#include "support/element.h"

bool reduction_exists(mfl_dtype dtype, mfl_op op);

/* The left fold of each node's elements, and then of those results in the order in which the nodes
 * first appear. `nodes` has each element's, or is NULL if there is only one. */
uint64_t reference_fold(const uint64_t *elements, const int *nodes, int count, mfl_dtype dtype,
                        mfl_op op);

#endif
