// Any bytes as a JVM's file of counters: all that is read from them must lie inside them.
#include "analyzer/live/counters.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *bytes = (const char *)data;
    Counters counters = {0};
    counters_parse(&counters, bytes, size);
    for (size_t i = 0; i < counters.count; i++) {
        const char *texts[] = {counters.items[i].name, counters.items[i].text};
        for (size_t k = 0; k < COUNT_OF(texts); k++)
            if (texts[k] && (texts[k] < bytes || texts[k] + strlen(texts[k]) >= bytes + size)) abort();
    }
    Gauges gauges = counters_gauges(&counters);
    if (!isfinite(gauges.full_seconds) || !isfinite(gauges.safepoint_seconds)) abort();
    free(counters.items);
    return 0;
}
