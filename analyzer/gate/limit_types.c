#include "analyzer/gate/limit_types.h"

#include "base/memory.h"
#include "base/parse.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool parse_size(const char *text, Rule *rule) {
    uint64_t bytes;
    // A fraction of a byte is a forgotten unit.
    if (!parse_bytes(text, &bytes) || (strchr(text, '.') && !isalpha((unsigned char)text[strlen(text) - 1])))
        return false;
    rule->unit = UNIT_BYTES;
    rule->limit = (double)bytes;
    return true;
}

static bool parse_percent(const char *text, Rule *rule) {
    const char *unit = parse_unit(text);
    rule->unit = UNIT_FRACTION;
    rule->limit = strtod(text, NULL) / 100;
    return unit && strcmp(unit, "%") == 0 && isfinite(rule->limit);
}

static bool parse_growth(const char *text, Rule *rule) {
    enum { MOST_LIKELY_PERCENT = 1000 };
    uint64_t bare;
    if (parse_count(text, &bare) && bare > 0 && bare <= MOST_LIKELY_PERCENT) return false;
    return parse_percent(text, rule) || parse_size(text, rule);
}

static bool parse_share(const char *text, Rule *rule) {
    return parse_percent(text, rule) && rule->limit <= 1;
}

static bool parse_whole_number(const char *text, Rule *rule) {
    uint64_t count = 0;
    bool ok = parse_count(text, &count) && count <= INT64_MAX;
    rule->unit = UNIT_COUNT;
    rule->limit = (double)count;
    return ok;
}

static bool parse_duration(const char *text, Rule *rule) {
    rule->unit = UNIT_SECONDS;
    // In a budget, a bare m means megabytes.
    return parse_seconds(text, &rule->limit) && strcasecmp(text + strlen(text) - 1, "m") != 0;
}

const LimitType LIMIT_SIZE = {parse_size, "a size such as 200MB or 1.5GB"};
const LimitType LIMIT_GROWTH = {parse_growth, "a percentage such as 5%, or a size such as 2MB"};
const LimitType LIMIT_COUNT = {parse_whole_number, "a whole number in digits alone, such as 0 or 50000"};
const LimitType LIMIT_DURATION = {parse_duration, "a time in us, ms, s or min, such as 200ms or 1.5s"};
const LimitType LIMIT_SHARE = {parse_share, "a percentage up to 100%, such as 95% or 99.5%"};
