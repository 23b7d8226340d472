#include "analyzer/evidence/samples.h"

#include <inttypes.h>
#include <string.h>

void samples_write_stamp(FILE *stream, const Stamp *stamp) {
    const JvmIdentity *jvm = &stamp->jvm;
    fprintf(stream, "#heapsift %d time=%.3f", SAMPLES_VERSION, stamp->date);
    if (jvm->pid) fprintf(stream, " pid=%" PRIu64, jvm->pid);
    if (jvm->inner_pid) fprintf(stream, " inner_pid=%" PRIu64, jvm->inner_pid);
    if (jvm->start_date > 0) fprintf(stream, " started=%.3f", jvm->start_date);
    if (jvm->java_version)
        fprintf(stream, " java=%.*s", (int)strspn(jvm->java_version, "0123456789._"), jvm->java_version);
    if (stamp->garbage != GARBAGE_UNKNOWN) fprintf(stream, " garbage=%d", stamp->garbage == GARBAGE_COUNTED);
    fputc('\n', stream);
}

void samples_write(FILE *stream, const Sample *sample) {
    fprintf(stream, "time=%.3f", sample->date);
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        if (sample->is_known[level])
            fprintf(stream, " %s%s=%" PRIu64, LEVEL_NAMES[level],
                    level == LEVEL_HEAP_FLOOR && sample->floor_has_garbage ? "_at_most" : "",
                    sample->values[level]);
        if (sample->limits[level])
            fprintf(stream, " %s_limit=%" PRIu64, LEVEL_NAMES[level], sample->limits[level]);
    }
    fputc('\n', stream);
}

void samples_add(Measurements *measurements, const Sample *sample) {
    Source *source = &measurements->sources.items[measurements_source(measurements)];
    if (!(source->date > sample->date)) source->date = sample->date;
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        if (sample->limits[level]) source->limits[level] = sample->limits[level];
        if (!sample->is_known[level]) continue;
        measurements_add(measurements, level, sample->date, sample->values[level])->has_garbage =
            level == LEVEL_HEAP_FLOOR && sample->floor_has_garbage;
    }
}
