#include "hierarchy/rounds.h"

/* A message much smaller than this costs the network as much as one of this size. */
#define LEAST_PIECE_BYTES (4 * MFL_KIB)

void mfl_cut(const mfl_crossing *crossing, int pieces, bool by_member, mfl_rounds *rounds) {
    rounds->pieces = pieces;
    rounds->piece_bytes = mfl_round_down(mfl_share_bytes(crossing->link) / pieces,
                                         MFL_CACHE_LINE * MFL_MOST_WIDENING);
    rounds->chunk_bytes = rounds->piece_bytes / crossing->widening *
                          (by_member ? 1 : pieces * crossing->placement->widest);
}

mfl_span mfl_chunk_span(const mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk) {
    const size_t offset = chunk * rounds->chunk_bytes;
    return (mfl_span){offset, mfl_clip(crossing->call->bytes, offset, rounds->chunk_bytes)};
}

mfl_span mfl_piece_span(const mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk,
                        int lane, int piece) {
    const mfl_span span = mfl_chunk_span(crossing, rounds, chunk);
    const size_t pieces = (size_t)rounds->pieces * crossing->placement->widest;
    const size_t even = mfl_round_up(mfl_divide_up(span.bytes, pieces), MFL_CACHE_LINE);
    const size_t width = mfl_min(mfl_max(even, LEAST_PIECE_BYTES), rounds->chunk_bytes / pieces);
    const size_t start = (lane * rounds->pieces + piece) * width;
    return (mfl_span){span.offset + start, mfl_clip(span.bytes, start, width)};
}

void mfl_unstage_pieces(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk,
                        size_t share) {
    const mfl_placement *placement = crossing->placement;
    for (int i = 0; i < placement->widest; i++) {
        const int lane = (placement->place + i) % placement->widest;
        for (int piece = 0; piece < rounds->pieces; piece++)
            mfl_unstage(crossing, mfl_piece_in(crossing, rounds, lane, share, piece),
                        mfl_piece_span(crossing, rounds, chunk, lane, piece), 0);
    }
}

/* Runs a phase for the chunk that is `lag` rounds behind, if there is one. */
static void run_phase(mfl_crossing *crossing, const mfl_rounds *rounds, mfl_phase *phase,
                      size_t round, size_t lag) {
    if (phase && round >= lag && (round - lag) * rounds->chunk_bytes < crossing->call->bytes)
        phase(crossing, rounds, round - lag);
}

mfl_status mfl_run_rounds(mfl_crossing *crossing, const mfl_rounds *rounds) {
    const mfl_engine *engine = crossing->engine;
    const size_t hops = rounds->forward ? 2 : 1;
    const size_t last = mfl_divide_up(crossing->call->bytes, rounds->chunk_bytes) + hops - 1;
    MFL_TRY(mfl_arrive(crossing));
    for (size_t round = 0; round <= last; round++) {
        run_phase(crossing, rounds, rounds->stage, round, 0);
        if (round == 0) {
            MFL_TRY(mfl_agree(crossing));
        } else {
            MFL_TRY(engine->finish(crossing->link));
            run_phase(crossing, rounds, rounds->land, round, 1);
            MFL_TRY(engine->meet(crossing->link));
        }
        run_phase(crossing, rounds, rounds->carry, round, 0);
        run_phase(crossing, rounds, rounds->forward, round, 1);
        if (round < last)
            MFL_TRY(engine->start(crossing->link));
        run_phase(crossing, rounds, rounds->deliver, round, hops);
    }
    return MFL_OK;
}
