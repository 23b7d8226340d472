#include "analyzer/live/sampler.h"

#include "base/machine.h"

static void add_counters(Sampler *sampler, Sample *sample, bool has_caused_collection) {
    Gauges now = counters_gauges(&sampler->jvm->counters);
    sample_set(sample, LEVEL_HEAP_USED, now.heap_used);
    sample_set(sample, LEVEL_HEAP_COMMITTED, now.heap_committed);
    sample_set(sample, LEVEL_THREADS, now.threads);
    sample_set(sample, LEVEL_CLASSES, now.classes);
    // The JVM updates these only at a collection.
    if (sampler->has_sampled && now.collections != sampler->gauges.collections) {
        if (now.metaspace) sample_set(sample, LEVEL_METASPACE, now.metaspace);
        if (!has_caused_collection) sample_set(sample, LEVEL_HEAP_FLOOR, now.heap_survived);
        sample->floor_has_garbage = !now.is_floor;
    }
    sampler->gauges = now;
}

static void add_process(const Jvm *jvm, Sample *sample) {
    Arena arena = {0};
    const char *status = jvm_read(jvm, "status", NULL, &arena);
    uint64_t resident = jvm_status_number(status, "VmRSS");
    if (resident) {
        sample_set(sample, LEVEL_RESIDENT, resident);
        sample_set(sample, LEVEL_RESIDENT_FILES, jvm_status_number(status, "RssFile"));
        sample_set(sample, LEVEL_SWAPPED, jvm_status_number(status, "VmSwap"));
        // That counts the JVM's own threads too.
        if (jvm->counters_file < 0) sample_set(sample, LEVEL_THREADS, jvm_status_number(status, "Threads"));
    }
    arena_destroy(&arena);
    GroupMemory group = machine_group_memory(jvm->pid);
    if (!resident || !group.limit) return;
    sample_set(sample, LEVEL_CONTAINER, group.charged);
    sample_set(sample, LEVEL_CONTAINER_CACHE, group.cache);
    sample_set(sample, LEVEL_OOM_KILLS, group.kills);
    sample->limits[LEVEL_CONTAINER] = sample->limits[LEVEL_RESIDENT] = group.limit;
}

Sample sampler_take(Sampler *sampler, bool has_caused_collection) {
    Sample sample = {.date = jvm_now()};
    // The counters of a JVM that has ended can still be read.
    if (!jvm_state(sampler->jvm)) return sample;
    if (jvm_read_counters(sampler->jvm)) add_counters(sampler, &sample, has_caused_collection);
    add_process(sampler->jvm, &sample);
    sample.limits[LEVEL_HEAP_FLOOR] = launch_heap_limit(sampler->launch, sampler->jvm);
    sample.limits[LEVEL_METASPACE] = launch_bytes(sampler->launch, "-XX:MaxMetaspaceSize=");
    sample.limits[LEVEL_DIRECT] = launch_bytes(sampler->launch, "-XX:MaxDirectMemorySize=");
    sampler->has_sampled = true;
    return sample;
}
