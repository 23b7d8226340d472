#include "analyzer/run/collectors.h"

#include "base/text.h"

#include <string.h>

static const struct {
    const char *name, *flag;
    bool in_reference, in_java;
} COLLECTORS[] = {
    {"Serial", "-XX:+UseSerialGC", true, true},
    {"ParNew", "-XX:+UseParNewGC", true, false},
    {"Parallel", "-XX:+UseParallelGC", true, true},
    {"CMS", "-XX:+UseConcMarkSweepGC", true, true},
    {"G1", "-XX:+UseG1GC", true, true},
    {"ZGC", "-XX:+UseZGC", false, true},
    {"Shenandoah", "-XX:+UseShenandoahGC", false, true},
    {"Mark-sweep", "-XX:GC=marksweep", true, false},
    {"Semispace", "-XX:GC=semispace", true, false},
    {"Mark-compact", "-XX:GC=markcompact", true, false},
};

static bool picks_a_collector(const char *flag) {
    return text_starts_with(flag, "-XX:GC=") ||
           (text_starts_with(flag, "-XX:+Use") && text_ends_with(flag, "GC"));
}

// Which collectors a java has depends on its version and its vendor, so it is asked by trying.
static bool was_refused(const Run *run) {
    return run->ending == END_FAILED &&
           (strstr(run->process.output, "Could not create the Java Virtual Machine") ||
            strstr(run->process.output, "Error occurred during initialization of VM"));
}

bool collectors_compare(CollectorRuns *runs, Lab *lab, Error *error) {
    for (size_t i = 0; i < COUNT_OF(COLLECTORS); i++) {
        if (!(lab->toolchain.is_reference ? COLLECTORS[i].in_reference : COLLECTORS[i].in_java)) continue;
        CollectorRun row = {.name = COLLECTORS[i].name, .flag = COLLECTORS[i].flag};
        if (!lab_run(lab, (Variation){.drops = picks_a_collector, .flag = row.flag}, &row.run, error))
            return false;
        // Some versions ignore the flag of a collector that they have lost.
        if (was_refused(&row.run) || strstr(row.run.process.output, "Ignoring option UseConcMarkSweepGC"))
            continue;
        Error ignored;
        if (row.run.log) pauses_read(&row.pauses, &row.run.log, 1, &ignored);
        ARRAY_PUSH(runs, row);
    }
    return true;
}

void collectors_destroy(CollectorRuns *runs) {
    for (size_t i = 0; i < runs->count; i++) gc_summary_destroy(runs->items[i].pauses.summary);
    free(runs->items);
}
