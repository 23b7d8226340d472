#include "analyzer/diagnose/situation.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

static const double ROOMY = 0.6, FULL = 0.85;
enum { MANY_COPIES = 200, MANY_SPENT = 1000, MANY_THREADS = 200, TOP_FRAMES = 3, HEAP_PER_CLASS = 4096 };

#define DEFINING_METHODS                                                                                     \
    "defineClass0 defineClass1 defineClass2 defineAnonymousClass findBootstrapClass forName0"
#define GROWING_METHODS                                                                                      \
    "copyOf grow resize ensureCapacity ensureCapacityInternal rehash transfer expandCapacity doubleCapacity"

static bool top_frames_include(const Situation *situation, const char *methods) {
    for (size_t depth = 0; depth < MIN(situation->failing.count, TOP_FRAMES); depth++)
        if (text_has_word(methods, situation->failing.frames[depth].method)) return true;
    return false;
}

static double fact(const Situation *situation, FactId id) {
    return situation->facts->of[id].value;
}

static bool was_marked(const Situation *situation) {
    return situation->failing.count > 0 || threads_out_of_memory(situation->heap) != NO_THREAD;
}

static bool has_thrown(const Situation *situation, Area area) {
    if (fact(situation, FACT_THROWN) > 0 &&
        strcmp(situation->facts->of[FACT_THROWN].subject, AREA_NAMES[area]) == 0)
        return true;
    const GcRun *run = situation->run;
    return run && run->out_of_memory && strcmp(run->failure.area.text, AREA_NAMES[area]) == 0;
}

double situation_fullness(const Situation *situation) {
    return situation->heap_limit > 0 ? situation->firm_bytes / situation->heap_limit : 0;
}

// Reflection, method handles and class loading make classes and metadata, and never a huge object.
static bool was_linking(const Situation *situation) {
    static const char *const PREFIXES[] = {
        "java.lang.Class",         "java.lang.invoke.",           "java.lang.reflect.Proxy",
        "jdk.internal.reflect.",   "jdk.internal.loader.",        "jdk.internal.misc.Unsafe",
        "jdk.internal.classfile.", "jdk.internal.org.objectweb.", "sun.invoke."};
    const Frame *top = situation->failing.count ? situation->failing.frames : NULL;
    for (size_t i = 0; top && i < COUNT_OF(PREFIXES); i++)
        if (text_starts_with(top->class_name, PREFIXES[i])) return !strstr(top->method, "Array");
    return false;
}

// The dump marks the failing thread alike for heap and metaspace.
static bool failed_in_metaspace(const Situation *situation) {
    const GcRun *run = situation->run;
    bool was_defining = top_frames_include(situation, DEFINING_METHODS) || was_linking(situation);
    if (has_thrown(situation, AREA_METASPACE) || (run && run->metaspace_exhausted && !run->ends_in_thrash))
        return true;
    // Without a known limit, a heap counts as roomy if it is small for its number of classes.
    double roomy_bytes = ROOMY * situation->heap_limit;
    if (situation->heap_limit == 0 || situation->is_limit_least)
        roomy_bytes = MAX(roomy_bytes, (double)situation->heap->summary.classes * HEAP_PER_CLASS);
    if (situation->failing.count == 0 || situation->firm_bytes >= roomy_bytes) return false;
    return was_defining ||
           (!run && fact(situation, FACT_REDEFINED_CLASSES) >= MANY_COPIES && !situation->was_growing);
}

static const Suspect *first_of_area(const Findings *findings, Area area) {
    for (size_t i = 0; i < findings->suspects.count; i++)
        if (findings->suspects.items[i].area == area) return &findings->suspects.items[i];
    return NULL;
}

static Area area_that_ran_out(const Situation *situation) {
    const GcRun *run = situation->run;
    if (failed_in_metaspace(situation)) return AREA_METASPACE;
    if (has_thrown(situation, AREA_DIRECT)) return AREA_DIRECT;
    if (has_thrown(situation, AREA_THREADS)) return AREA_THREADS;
    if (was_marked(situation) || has_thrown(situation, AREA_HEAP)) return AREA_HEAP;
    if (fact(situation, FACT_DIRECT_LIMIT) > 0 &&
        fact(situation, FACT_DIRECT_USED) >= FULL * fact(situation, FACT_DIRECT_LIMIT))
        return AREA_DIRECT;
    bool thrashes = run && run->ends_in_thrash && situation_fullness(situation) >= ROOMY;
    return thrashes || situation_fullness(situation) >= FULL ? AREA_HEAP : AREA_NONE;
}

// With nothing out yet, the area in which something piles up far beyond what a sound program has.
static Area area_to_watch(const Situation *situation, const Findings *findings) {
    const Suspect *threads = first_of_area(findings, AREA_THREADS);
    if (situation_fullness(situation) >= ROOMY / 2) return AREA_HEAP;
    if (threads && suspect_fact(threads, FACT_GROUP) >= MANY_THREADS &&
        suspect_fact(threads, FACT_POOLS) != 1)
        return AREA_THREADS;
    if (fact(situation, FACT_REDEFINED_CLASSES) >= MANY_COPIES ||
        fact(situation, FACT_SPENT_CLASSES) >= MANY_SPENT)
        return AREA_METASPACE;
    return fact(situation, FACT_DIRECT_USED) > 2 * situation->firm_bytes &&
                   first_of_area(findings, AREA_DIRECT)
               ? AREA_DIRECT
               : AREA_HEAP;
}

// A heap with compressed references is one range of addresses. HotSpot ends it at 4 GB if it fits above
// 2 GB, and otherwise at 32 GB, less the 1 GB that classes may take. Returns 0 for any other heap.
static double least_heap_limit(Heap *heap) {
    const double gigabyte = 1 << 30;
    uint64_t count = heap->object_count - heap->summary.first_dumped_object;
    if (count == 0 || heap->summary.id_bytes != 8 || heap->summary.reference_bytes != 4) return 0;
    double lowest = (double)heap_get(heap, COLUMN_ADDRESS, heap_object_of_rank(heap, 0)),
           highest = (double)heap_get(heap, COLUMN_ADDRESS, heap_object_of_rank(heap, count - 1));
    double end = lowest < 2 * gigabyte ? 0 : highest < 4 * gigabyte ? 4 * gigabyte : 31 * gigabyte;
    return fmax(fmax(highest, end) - lowest, (double)summary_bytes(&heap->summary));
}

// The collections before an OutOfMemoryError measured what the dump has lost.
static void make_up_for_the_cut(Situation *situation) {
    const GcRun *run = situation->run;
    situation->are_bytes_partial = !run || run->floor.measured_count == 0 || !was_marked(situation);
    if (!situation->are_bytes_partial)
        situation->firm_bytes = fmax(situation->firm_bytes, (double)run->floor.end);
}

Situation situation_assess(Heap *heap, const Findings *findings, const GcRun *run) {
    Situation situation = {.heap = heap,
                           .facts = &findings->facts,
                           .run = run,
                           .failing = threads_failing_stack(heap),
                           .firm_bytes = (double)heap->summary.bytes[REACH_STRONG] +
                                         (double)heap->summary.bytes[REACH_FINAL],
                           .heap_limit = findings->facts.of[FACT_HEAP_LIMIT].value};
    if (situation.heap_limit == 0 && run && run->heap_max > 0) situation.heap_limit = (double)run->heap_max;
    if (situation.heap_limit == 0 && was_marked(&situation)) {
        situation.heap_limit = least_heap_limit(heap);
        situation.is_limit_least = situation.heap_limit > 0;
    }
    if (!heap->summary.is_complete && heap->summary.dangling_references > 0) make_up_for_the_cut(&situation);
    situation.was_growing = top_frames_include(&situation, GROWING_METHODS);
    situation.area = area_that_ran_out(&situation);
    situation.ran_out = situation.area != AREA_NONE;
    situation.was_thrown =
        situation.ran_out && (was_marked(&situation) || has_thrown(&situation, situation.area));
    if (!situation.ran_out) situation.area = area_to_watch(&situation, findings);
    return situation;
}

const GcTrend *situation_trend(const Situation *situation) {
    if (!situation->run) return NULL;
    if (situation->area == AREA_METASPACE) return &situation->run->metaspace;
    return situation->area == AREA_HEAP ? &situation->run->floor : NULL;
}
