#include "job/pulse.h"

#include <stdio.h>

static mfl_notice notice_of(const mfl_journal *journal, uint64_t pulse) {
    const uint64_t periods = (uint32_t)pulse;
    const uint64_t now = mfl_now();
    mfl_notice notice = {.since = mfl_before(now, periods << MFL_GPU_PERIOD_SHIFT),
                         .renewed = now,
                         .is_from_pulse = true,
                         .doing = "a kernel"};
    for (int i = 0; i < MFL_LOGS; i++) {
        mfl_log_title title;
        if (!mfl_record_read(journal->logs[i].title, &title, sizeof title))
            continue;
        title.name[sizeof title.name - 1] = '\0';
        if (mfl_pulse_fits(pulse, title.name))
            snprintf(notice.doing, sizeof notice.doing, "a kernel of %s", title.name);
    }
    return notice;
}

int mfl_pulse_waits(const mfl_journal *journal, int size, const uint64_t *before,
                    mfl_notice out[MFL_NOTICES]) {
    int count = 0;
    for (int peer = 0; peer < size; peer++) {
        const uint64_t pulse = journal->pulses[peer];
        if (pulse == before[peer])
            continue;
        const mfl_notice found = notice_of(journal, pulse);
        int place = 0;
        while (place < count && strcmp(out[place].doing, found.doing) != 0)
            place++;
        if (place == MFL_NOTICES)
            continue;
        if (place == count)
            out[count++] = found;
        mfl_notice merged = out[place];
        merged.since = mfl_min(merged.since, found.since);
        mfl_rank_set_add(&merged.missing, peer);
        for (; place > 0 && out[place - 1].since > merged.since; place--)
            out[place] = out[place - 1];
        out[place] = merged;
    }
    return count;
}
