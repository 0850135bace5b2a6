/* The ranks that make something together: a group, or an allocation. */
#ifndef MFL_TRANSPORT_MEMBERS_H
#define MFL_TRANSPORT_MEMBERS_H

#include "job/job.h"
#include "transport/call.h"

typedef struct mfl_members {
    mfl_job *job;
    int rank, size;                  /* within the group */
    int ranks[MFL_MAX_RANKS];        /* the mesh rank of each member */
    uint64_t tag;                    /* of their mail */
    char name[MFL_GROUP_NAME_BYTES]; /* for messages, such as `group "y"` */
    /* Of a GPU group: its owner orders each graph among the group's other calls, and waits for the
     * last before destroying the group. */
    bool owner_orders_graphs;
} mfl_members;

static inline bool mfl_members_span_nodes(const mfl_members *members) {
    for (int member = 0; member < members->size; member++)
        if (mfl_job_is_remote(members->job, members->ranks[member]))
            return true;
    return false;
}

/* Letters between members, by group rank; see job/mail.h. */
mfl_status mfl_members_send(const mfl_members *members, int to, const void *data, size_t bytes,
                            int descriptor);
mfl_status mfl_members_receive(const mfl_members *members, int from, void *data, size_t bytes,
                               int *descriptor);

/* The first member makes a segment of shared memory and hands it round. The caller closes
 * `*descriptor`, also on failure. */
mfl_status mfl_members_share_segment(const mfl_members *members, const char *name, size_t bytes,
                                     int *descriptor);

/* The same, and each maps it. */
mfl_status mfl_members_map_segment(const mfl_members *members, const char *name, size_t bytes,
                                   void **out);

/* Gives every member everyone's `bytes` at `ours`, in group order. So it is a barrier too. */
mfl_status mfl_members_gather(const mfl_members *members, const void *ours, size_t bytes,
                              void *all);

/* Fails the mesh with MFL_MISMATCH unless all have the same `fingerprint`; the names explain it. */
mfl_status mfl_members_agree(const mfl_members *members, uint64_t fingerprint);

#endif
