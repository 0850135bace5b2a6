/* The way from a public collective to its transport. */
#ifndef MFL_COLLECTIVE_SUBMIT_H
#define MFL_COLLECTIVE_SUBMIT_H

#include "collective/arguments.h"

/* Validates a call as the caller gave it, and completes its description. `arguments` is what does
 * not fit in the call before it has been validated. */
typedef mfl_status mfl_describer(mfl_group *group, mfl_call *call, void *arguments);

/* Runs or starts the call if it is valid, and posts a refusal in its place if not. */
mfl_status mfl_submit(mfl_group *group, mfl_call *call, mfl_describer *describe, void *arguments,
                      void *stream);

#endif
