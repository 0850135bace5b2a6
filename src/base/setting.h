/* Numbers from the environment. A variable that is unset or empty leaves `*value` alone. */
#ifndef MFL_BASE_SETTING_H
#define MFL_BASE_SETTING_H

#include <meshfold/meshfold.h>

#include <stdint.h>

/* The variable's text, or NULL if it is unset or empty. */
const char *mfl_setting_text(const char *name);

mfl_status mfl_setting_int(const char *name, int least, int most, int *value);
mfl_status mfl_setting_u64(const char *name, uint64_t least, uint64_t most, uint64_t *value);
mfl_status mfl_setting_seconds(const char *name, double *value);

#endif
