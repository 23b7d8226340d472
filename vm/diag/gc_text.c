// The lines that HotSpot 17 would write for the same events, so that tools made for its logs can read ours.
#include "vm/diag/diag.h"

#include "vm/diag/log.h"
#include "vm/runtime/options.h"
#include "vm/runtime/scheduler.h"

static size_t kilo(size_t bytes) {
    return bytes >> 10;
}

static size_t mega(size_t bytes) {
    return bytes >> 20;
}

static double millis(int64_t nanoseconds) {
    return (double)nanoseconds / NANOS_PER_MILLI;
}

void gc_text_start(const char *java_version) {
    log_line("gc", "Using %s", heap_names()->title);
    log_line("gc,init", "Version: %s (heapsift-vm " HEAPSIFT_VERSION ")", java_version);
    if (heap_region_size()) log_line("gc,init", "Heap Region Size: %zuM", mega(heap_region_size()));
    log_line("gc,init", "Heap Initial Capacity: %zuM", mega(vm_options.initial_heap));
    log_line("gc,init", "Heap Max Capacity: %zuM", mega(vm_options.max_heap));
}

static Name change(const char *name, Usage before, Usage after) {
    Name text = {""};
    name_append(&text, "%s: %zuK(%zuK)->%zuK(%zuK)", name, kilo(before.used), kilo(before.capacity),
                kilo(after.used), kilo(after.capacity));
    return text;
}

static void log_generations(const Collection *c) {
    const CollectorNames *names = heap_names();
    if (!names->young) return;
    log_line("gc,heap", "GC(%u) %s %s %s", c->id,
             change(names->young, heap_young(c->before), heap_young(c->after)).text,
             change("Eden", c->before.eden, c->after.eden).text,
             change("From", c->before.survivor, c->after.survivor).text);
    log_line("gc,heap", "GC(%u) %s", c->id, change(names->old, c->before.old, c->after.old).text);
}

static void log_regions(const Collection *c) {
    size_t size = heap_region_size();
    const HeapUsage *before = &c->before, *after = &c->after;
    log_line("gc,heap", "GC(%u) Eden regions: %zu->%zu(%zu)", c->id, before->eden.used / size,
             after->eden.used / size, after->eden.capacity / size);
    log_line("gc,heap", "GC(%u) Survivor regions: %zu->%zu(%zu)", c->id, before->survivor.capacity / size,
             after->survivor.capacity / size, after->survivor.capacity / size);
    log_line("gc,heap", "GC(%u) Old regions: %zu->%zu", c->id, before->old.capacity / size,
             after->old.capacity / size);
    log_line("gc,heap", "GC(%u) Humongous regions: %zu->%zu", c->id, before->humongous.used / size,
             after->humongous.used / size);
}

static void log_details(const Collection *c) {
    static const char *const FAILURES[][2] = {
        [FAILURE_PROMOTION] = {"gc,promotion", "Promotion failed"},
        [FAILURE_CONCURRENT_MODE] = {"gc", "Concurrent mode failure"},
        [FAILURE_EVACUATION] = {"gc", "To-space exhausted"},
    };
    if (c->workers > 1)
        log_line("gc,task", "GC(%u) Using %u workers of %u for %s", c->id, c->workers, c->workers,
                 c->kind == EVENT_FULL    ? "full compaction"
                 : c->kind <= EVENT_MIXED ? "evacuation"
                                          : "marking");
    for (unsigned i = 0; i < c->phase_count; i++)
        log_line("gc,phases", "GC(%u) %s %.3fms", c->id, c->phases[i].name,
                 millis(c->phases[i].end - (i ? c->phases[i - 1].end : c->start)));
    if (c->failure) log_line(FAILURES[c->failure][0], "GC(%u) %s", c->id, FAILURES[c->failure][1]);
    if (c->kind > EVENT_FULL) return;
    if (c->kind != EVENT_FULL)
        log_line("gc,age", "GC(%u) New threshold %u (max threshold %u)", c->id, c->tenuring_threshold,
                 (unsigned)vm_options.max_tenuring);
    (heap_region_size() ? log_regions : log_generations)(c);
    log_line("gc,metaspace", "GC(%u) %s", c->id,
             change("Metaspace", (Usage){c->before.metaspace, c->before.metaspace},
                    (Usage){c->after.metaspace, c->after.metaspace})
                 .text);
}

void gc_text_collection(const Collection *c, bool ended) {
    if (!c->title) {
        if (ended)
            log_line("gc,heap", "GC(%u) Old: %zuK->%zuK(%zuK)", c->id, kilo(c->before.old.used),
                     kilo(c->after.old.used), kilo(c->after.old.capacity));
        return;
    }
    Name title = {""};
    name_append(&title, c->cause ? "GC(%u) %s (%s)" : "GC(%u) %s", c->id, c->title,
                diag_cause_name(c->cause));
    bool pause = !event_is_concurrent(c->kind);
    if (!ended) {
        log_line(pause ? "gc,start" : "gc", "%s", title.text);
    } else if (pause) {
        log_details(c);
        log_line("gc", "%s %zuM->%zuM(%zuM) %.3fms", title.text, mega(heap_used(c->before)),
                 mega(heap_used(c->after)), mega(c->after.capacity), millis(c->end - c->start));
    } else {
        log_line("gc", "%s %.3fms", title.text, millis(c->end - c->start));
    }
}

void gc_text_exit(void) {
    HeapUsage usage = heap_usage();
    log_line("gc,heap,exit", "Heap");
    log_line("gc,heap,exit", " heap            total %zuK, used %zuK", kilo(usage.capacity),
             kilo(heap_used(usage)));
    log_line("gc,heap,exit", " Metaspace       used %zuK", kilo(usage.metaspace));
}
