/* What the two halves of the all-to-all-v share. */
#ifndef MFL_HIERARCHY_UNEVEN_H
#define MFL_HIERARCHY_UNEVEN_H

#include "hierarchy/rounds.h"

/* What a member states in the greeting, as the engine's compare_counts takes it. In the packed form
 * it expects nothing in particular, and states its capacity in those places. */
static inline size_t mfl_statement_bytes(const mfl_crossing *crossing) {
    return 2 * sizeof(uint64_t) * crossing->size;
}

/* After the greeting. Only on the CPU can the host read them. */
static inline const uint64_t *mfl_counts_of(const mfl_crossing *crossing, int member) {
    return (const uint64_t *)mfl_gathered_desk(crossing, mfl_statement_bytes(crossing), member);
}

/* The longest block that crosses in a bundle, in bytes. It is the same on every rank. */
size_t mfl_most_bundled(const mfl_crossing *crossing);

/* Exchanges those blocks. The node must meet again before anything else uses the bulk. */
mfl_status mfl_exchange_bundles(mfl_crossing *crossing);

#endif
