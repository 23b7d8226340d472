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

const char *parse_unit(const char *text) {
    const char *unit = text + strspn(text, DIGITS);
    if (unit == text) return NULL;
    if (*unit == '.') unit += 1 + strspn(unit + 1, DIGITS);
    return unit + strspn(unit, " ");
}

bool parse_bytes(const char *text, uint64_t *bytes) {
    static const char PREFIXES[] = "kmgt";
    const char *unit = parse_unit(text);
    if (!unit) return false;
    const char *prefix = *unit ? strchr(PREFIXES, tolower((unsigned char)*unit)) : NULL;
    if (prefix) unit++;
    if (*unit && strcasecmp(unit, "b") != 0 && !(prefix && strcasecmp(unit, "ib") == 0)) return false;
    double size = ldexp(strtod(text, NULL), prefix ? 10 * (int)(prefix - PREFIXES + 1) : 0);
    if (size >= 0x1p63) return false;
    *bytes = (uint64_t)llround(size);
    return true;
}

bool parse_seconds(const char *text, double *seconds) {
    // Dividing by 1,000 gives the nearest number to 0.2 for "200ms"; multiplying by 0.001 may not.
    static const struct {
        const char *name;
        double times, over;
    } UNITS[] = {{"us", 1, 1e6}, {"ms", 1, 1e3}, {"s", 1, 1},    {"m", 60, 1},
                 {"min", 60, 1}, {"h", 3600, 1}, {"d", 86400, 1}};
    const char *unit = parse_unit(text);
    *seconds = 0;
    for (size_t i = 0; unit && i < sizeof UNITS / sizeof *UNITS; i++) {
        if (strcasecmp(unit, UNITS[i].name) != 0) continue;
        *seconds = strtod(text, NULL) * UNITS[i].times / UNITS[i].over;
        return isfinite(*seconds);
    }
    return strcmp(text, "0") == 0;
}
