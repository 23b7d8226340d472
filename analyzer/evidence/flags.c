#include "analyzer/evidence/flags.h"

#include "analyzer/evidence/fields.h"

static const struct {
    const char *name;
    Level level;
} LIMITS[] = {{"MaxHeapSize", LEVEL_HEAP_FLOOR},
              {"MaxMetaspaceSize", LEVEL_METASPACE},
              {"MaxDirectMemorySize", LEVEL_DIRECT},
              {"ReservedCodeCacheSize", LEVEL_CODE}};

// A flag with no limit has 0, or a number that is too large for field_size().
void flags_take(Report *report, GcText line) {
    uint64_t *limits = report_source(report)->limits;
    while (line.at < line.end) {
        GcText word = field_word(&line);
        if (gc_scan(&word, "-Xmx")) field_size(&word, &limits[LEVEL_HEAP_FLOOR]);
        gc_scan(&word, "-XX:");
        for (size_t i = 0; i < COUNT_OF(LIMITS); i++) {
            if (!gc_scan(&word, LIMITS[i].name)) continue;
            GcText value = word.at < word.end ? word : field_trim(line);
            if (gc_scan(&value, "=") || gc_scan(&value, ":=")) field_size(&value, &limits[LIMITS[i].level]);
        }
    }
}

static bool is_line_of_flags(GcText line) {
    return (report_starts(line, "-XX:") || report_starts(line, "Non-default VM flags:")) &&
           report_has(line, "-XX:MaxHeapSize=");
}

static bool begins(GcText line, const void *open) {
    (void)open;
    return report_is(line, "[Global flags]") || is_line_of_flags(line);
}

static void take(Report *report, GcText line) {
    if (is_line_of_flags(line) || report_has(line, "product}")) flags_take(report, line);
}

const ReportFormat FLAGS_FORMAT = {.kind = SOURCE_FLAGS, .begins = begins, .take = take};
