#include "base/parse.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char DIGITS[] = "0123456789";

bool parse_count(const char *text, uint64_t *count) {
    if (!*text || text[strspn(text, DIGITS)]) return false;
    errno = 0;
    *count = strtoull(text, NULL, 10);
    return errno == 0;
}

bool parse_bytes(const char *text, uint64_t *bytes) {
    static const char PREFIXES[] = "kmgt";
    const char *unit = text + strspn(text, DIGITS);
    if (unit == text) return false;
    if (*unit == '.') unit += 1 + strspn(unit + 1, DIGITS);
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(PREFIXES, tolower((unsigned char)*unit)) : NULL;
    if (prefix) unit++;
    if (*unit && strcasecmp(unit, "b") != 0 && !(prefix && strcasecmp(unit, "ib") == 0)) return false;
    double size = ldexp(strtod(text, NULL), prefix ? 10 * (int)(prefix - PREFIXES + 1) : 0);
    if (size >= 0x1p63) return false;
    *bytes = (uint64_t)llround(size);
    return true;
}
