#include "base/setting.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"

const char *mfl_setting_text(const char *name) {
    const char *text = getenv(name);
    return text && *text ? text : NULL;
}

mfl_status mfl_setting_u64(const char *name, uint64_t least, uint64_t most, uint64_t *value) {
    const char *text = mfl_setting_text(name);
    if (!text)
        return MFL_OK;
    char *end;
    errno = 0;
    const uint64_t parsed = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno || parsed < least || parsed > most)
        return mfl_fail(MFL_INVALID,
                        "%s is \"%s\"; need a whole number from %" PRIu64 " to %" PRIu64, name,
                        text, least, most);
    *value = parsed;
    return MFL_OK;
}

mfl_status mfl_setting_int(const char *name, int least, int most, int *value) {
    uint64_t wide = (uint64_t)*value;
    MFL_TRY(mfl_setting_u64(name, least, most, &wide));
    *value = (int)wide;
    return MFL_OK;
}

mfl_status mfl_setting_seconds(const char *name, double *value) {
    const char *text = mfl_setting_text(name);
    if (!text)
        return MFL_OK;
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0); /* "0.5" in any locale */
    if (!plain)
        return mfl_fail_errno("reading %s", name);
    char *end;
    const double seconds = strtod_l(text, &end, plain);
    freelocale(plain);
    if (*end || !isfinite(seconds) || seconds < 0)
        return mfl_fail(MFL_INVALID, "%s is \"%s\"; need a number of seconds, or 0 for no limit",
                        name, text);
    *value = seconds;
    return MFL_OK;
}
