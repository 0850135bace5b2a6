/* Any call of the API as data. A `call_case` says what to try; preparing it takes the buffers,
 * fills in their inputs and the wanted results, and gives a `call` that can be issued, captured,
 * or spoiled first. */
#ifndef TESTS_SUPPORT_CALL_H
#define TESTS_SUPPORT_CALL_H

#include "support/group.h"

#include <stdint.h>

typedef enum call_kind {
    ALL_REDUCE,
    REDUCE,
    REDUCE_SCATTER,
    ALL_GATHER,
    BROADCAST,
    ALL_TO_ALL,
    ALL_TO_ALL_V,
    BARRIER,
    ALL_REDUCE_MANY,
    PERMUTE,
    SEND_RECV_BATCH,
    SEND_RECV_CHAIN, /* mfl_recv from the rank before, then mfl_send to the rank after */
    CALL_KIND_COUNT,
} call_kind;

typedef enum placement {
    PRIVATE_BUFFERS,
    MESH_BUFFERS,
    MESH_ON_ODD_RANKS,
    MESH_SOURCES_ONLY,
    PLACEMENT_COUNT,
} placement;

arena *arena_for(rank *self, placement memory, bool is_source);

/* Who sends to whom in a permute or a batch. */
typedef enum pairing {
    RING,
    MIRROR,    /* r and size-1-r swap; the middle of an odd group sends to itself */
    PARTIAL,   /* r to r-1, but for every third: some only send, receive, or do neither */
    SELF_ONLY, /* everyone to itself */
    NO_PAIRS,
    PAIRING_COUNT,
} pairing;

/* The blocks of an all-to-all-v. */
typedef enum skew {
    UNEVEN,        /* from nothing to twice `count` */
    ONE_HOT_PAIR,  /* the root sends `count` times the group's size to one peer; the rest, 3 */
    SILENT_ROOT,   /* uneven, and the root neither sends nor receives */
    SHARED_SOURCE, /* uneven, and all of a rank's blocks start at the same element of src */
    SKEW_COUNT,
} skew;

typedef struct call_case {
    call_kind kind;
    mfl_dtype dtype; /* with several operands, the first one's; the others' types follow it */
    size_t count;    /* as the API takes it; the several operands share it unevenly */
    mfl_op op;
    int root;
    int operands; /* or the messages to each peer of a batch; 0 means 1 */
    pairing pairs;
    skew blocks;
    bool in_place;
    bool misaligned; /* differently on each rank; otherwise unused buffers are NULL */
    placement memory;
    uint64_t seed;
} call_case;

enum { MAX_OPERANDS = 600 };

typedef struct call {
    call_kind kind;
    mfl_group *group;
    const void *src;
    void *dst;
    size_t count;
    mfl_dtype dtype;
    mfl_op op;
    int root;
    size_t send_counts[MFL_MAX_RANKS], send_offsets[MFL_MAX_RANKS];
    size_t recv_counts[MFL_MAX_RANKS], recv_offsets[MFL_MAX_RANKS];
    size_t operand_count;
    mfl_operand operands[MAX_OPERANDS];
    size_t pair_count;
    int sources[MFL_MAX_RANKS], targets[MFL_MAX_RANKS];
    size_t transfer_count;
    mfl_transfer transfers[MFL_MAX_TRANSFERS + 1];
} call;

const char *call_kind_name(call_kind kind);

bool call_kind_reduces(call_kind kind);

/* Whether `count` is that of one block among as many as there are ranks. */
bool call_kind_has_blocks(call_kind kind);

void call_describe(const call_case *what, char *text, size_t capacity);

/* After buffers_reset, the same cases get the same addresses whatever their seeds. */
void call_prepare(rank *self, const group *on, const call_case *what, call *out);

mfl_status call_issue(const call *prepared, void *stream);

/* A change to one field of a prepared call: it becomes `base`, if any, plus `value`. */
typedef struct call_edit {
    size_t field, size; /* a size of 0 changes nothing */
    bool has_base;
    size_t base;
    int64_t value;
} call_edit;

#define FIELD_OF_CALL(field) offsetof(call, field), sizeof(__typeof__(((call *)0)->field))
#define SET(field, value)                                                                          \
    { FIELD_OF_CALL(field), false, 0, (int64_t)(value) }
#define SET_NEAR(field, base, distance)                                                            \
    { FIELD_OF_CALL(field), true, offsetof(call, base), distance }
#define ADD(field, value) SET_NEAR(field, field, value)

/* `prepared` is a call, or another struct that the edit's offsets refer to. */
void call_apply(void *prepared, call_edit edit);

/* Prepares one case in fresh buffers, issues it and gives its outcome. Verifies nothing. */
mfl_status call_attempt(rank *self, const group *on, const call_case *what);
mfl_status call_attempt_edited(rank *self, const group *on, const call_case *what, call_edit edit);

/* The same under the case's own label, expecting success and the right bytes. Returns whether the
 * mesh is still usable. */
bool call_check(rank *self, const group *on, const call_case *what);

#endif
