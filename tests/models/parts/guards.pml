/* How check.py takes a model apart. -DWITHOUT=guard removes a guard, and -DONLY=violation leaves
 * out the other assertions. The fourth violation, a deadlock, is SPIN's "invalid end state". */

mtype = {
    wrong_data,      /* a call succeeds after a stale or torn read */
    missed_mismatch, /* a call succeeds although the ranks' calls differ */
    false_alarm      /* the mesh fails although nobody is at fault */
};

#ifdef WITHOUT
#define with(guard) (WITHOUT != guard)
#else
#define with(guard) true
#endif

#ifdef ONLY
#define forbid(violation, condition) assert(!(ONLY == violation && (condition)))
#else
#define forbid(violation, condition) assert(!(condition))
#endif

/* SPIN misreads most conditional expressions among an inline's arguments, so there the models
 * multiply instead. */
#define BIT(index) (1 << (index))
