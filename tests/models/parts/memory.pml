/* Weakly ordered memory of WORDS plain words, for up to four agents; `me` is the one that acts.
 *
 * Rather than try every moment at which an access could take effect, each stays open for as long as
 * the hardware may put it off, and whatever overlaps it gets the worst outcome:
 *
 *   - a store is in its agent's buffer until that agent releases;
 *   - another agent may load something stale until it acquires after that;
 *   - a load is unfinished until its agent releases or fences, and a store meanwhile tears it;
 *   - a store to a word that is still in another's buffer may be overwritten by the older one.
 *
 * So a run of plain accesses can be one atomic step. Flags are ordinary variables, which all agents
 * see change at once; bell.pml, where that would matter, buffers them too.
 *
 * A store never overtakes a load that decides whether it is made. So an acquire that only clears
 * the way for stores, as a sender's does, counts for nothing here, although the code needs it. */

#define GARBAGE 255

/* A model can save states by saying who never loads what. */
#ifndef MAY_LOAD
#define MAY_LOAD(agent, word) true
#endif

byte memory[WORDS];
int buffered[AGENTS], unseen[AGENTS], unfinished[AGENTS]; /* sets of words */
bool misled[AGENTS];                                      /* has used a wrong value */

hidden byte other; /* these two live only within a d_step */
hidden int held;

#define in_other_buffer(word) \
    ((buffered[(me + 1) % AGENTS] | buffered[(me + 2) % AGENTS] | buffered[(me + 3) % AGENTS]) \
     & ~buffered[me] & BIT(word))

inline store(word, value) {
    atomic {
        if
        :: memory[word] = value
        :: in_other_buffer(word)
        fi;
        d_step {
            for (other : 0 .. AGENTS - 1) {
                if
                :: other != me && MAY_LOAD(other, word) ->
                    unseen[other] = unseen[other] | BIT(word);
                    misled[other] = misled[other] || (unfinished[other] & BIT(word))
                :: else
                fi
            }
            buffered[me] = buffered[me] | BIT(word)
        }
    }
}

inline load(word, into) {
    atomic {
        unfinished[me] = unfinished[me] | BIT(word);
        if
        :: into = memory[word]
        :: unseen[me] & BIT(word) -> into = GARBAGE
        fi
    }
}

/* A load of something that goes into the call's result. */
inline consume(word, wanted) {
    d_step {
        unfinished[me] = unfinished[me] | BIT(word);
        misled[me] = misled[me] || (unseen[me] & BIT(word)) || memory[word] != (wanted)
    }
}

inline release_if(wanted) {
    d_step {
        if
        :: wanted -> buffered[me] = 0; unfinished[me] = 0
        :: else
        fi
    }
}

inline acquire_if(wanted) {
    d_step {
        held = 0;
        for (other : 0 .. AGENTS - 1) {
            held = held | buffered[other]
        }
        unseen[me] = unseen[me] & ((wanted) -> held : -1)
    }
}

inline finish_loads() {
    unfinished[me] = 0
}
