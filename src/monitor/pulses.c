#include "monitor/pulses.h"

#include <stdlib.h>

#include "job/pulse.h"

mfl_status mfl_pulses_take(const mfl_board_views *views, mfl_pulses *out) {
    size_t count = 0;
    for (size_t i = 0; i < views->count; i++)
        count += views->list[i].size;
    *out = (mfl_pulses){views, calloc(mfl_max(count, 1), sizeof *out->ranks)};
    if (!out->ranks)
        return mfl_fail(MFL_NO_MEMORY, "reading %zu ranks", count);
    uint64_t any = 0;
    size_t row = 0;
    for (size_t i = 0; i < views->count; i++) {
        const mfl_board_view *view = &views->list[i];
        for (int rank = 0; rank < view->size; rank++, row++)
            for (int peer = 0; peer < view->size; peer++)
                any |= out->ranks[row][peer] = view->board->journals[rank].pulses[peer];
    }
    if (any)
        mfl_sleep(MFL_PULSE_PAUSE);
    return MFL_OK;
}

void mfl_pulses_free(mfl_pulses *pulses) {
    free(pulses->ranks);
}

/* NULL if the first look did not cover that mesh. */
static const uint64_t *first_look_at(const mfl_pulses *pulses, const mfl_role *role) {
    size_t row = role->rank;
    for (size_t i = 0; i < pulses->views->count; row += pulses->views->list[i++].size)
        if (pulses->views->list[i].inode == role->view.inode)
            return pulses->ranks[row];
    return NULL;
}

int mfl_pulses_waits(const mfl_pulses *pulses, mfl_scene *scene, int actor,
                     mfl_notice out[MFL_NOTICES]) {
    int count = 0;
    for (mfl_role role = {0}; count == 0 && mfl_scene_next_role(scene, actor, &role);) {
        const uint64_t *before = first_look_at(pulses, &role);
        const mfl_journal *journal = &role.view.board->journals[role.rank];
        const int found = before ? mfl_pulse_waits(journal, role.view.size, before, out) : 0;
        for (int i = 0; i < found; i++)
            if (mfl_scene_translate(scene, &role, &out[i]))
                out[count++] = out[i];
    }
    return count;
}
