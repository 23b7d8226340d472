#include "analyzer/gclog/phases.h"

#include "base/memory.h"

static const char COPYING[] =
    "It grows with what survives a young collection. Hold less across requests or batches; under G1, a lower "
    "`-XX:MaxGCPauseMillis` trades it for more pauses.";
static const char WHOLE_HEAP[] =
    "It grows with all live data. Avoid full collections, with a larger heap or a concurrent collector.";
static const char REMEMBERED_SETS[] =
    "It grows with the writes to old objects, as in large caches and arrays of references. Under G1 a larger "
    "`-XX:G1HeapRegionSize` helps.";
static const char ROOTS[] =
    "It grows with the number of threads, the depth of their stacks, and compiled code.";
static const char REFERENCES[] =
    "It grows with the weak, soft and phantom references and the finalizers. Close what has a finalizer or "
    "cleaner; before JDK 11, add `-XX:+ParallelRefProcEnabled`.";
static const char TABLES[] =
    "It grows with interned strings and weak JNI references. Call `String.intern()` less.";
static const char UNLOADING[] =
    "It grows with the classes loaded. Look for code that generates classes again and again.";
static const char WAITING[] =
    "The collector's threads waited for each other. Look for a container's CPU limit below "
    "`-XX:ParallelGCThreads`, or one very long linked list.";
static const char NO_ROOM[] = "The heap had no room to copy into. Raise `-Xmx`.";

typedef struct {
    GcWord name;
    const char *advice;
    bool is_part; // of another phase
} Phase;

// Of two names of which one starts the other, the longer comes first.
static const Phase PHASES[] = {
    {GC_WORD("Evacuate Collection Set"), .advice = COPYING},
    {GC_WORD("Post Evacuate Collection Set"), .advice = NULL},
    {GC_WORD("Pre Evacuate Collection Set"), .advice = NULL},
    {GC_WORD("Merge Heap Roots"), .advice = REMEMBERED_SETS},
    {GC_WORD("Other"), .advice = NULL},
    {GC_WORD("Object Copy"), COPYING, .is_part = true},
    {GC_WORD("Ext Root Scanning"), ROOTS, .is_part = true},
    {GC_WORD("Code Root Scanning"), ROOTS, .is_part = true},
    {GC_WORD("Code Root Scan"), ROOTS, .is_part = true},
    {GC_WORD("Scan Heap Roots"), REMEMBERED_SETS, .is_part = true},
    {GC_WORD("Scan RS"), REMEMBERED_SETS, .is_part = true},
    {GC_WORD("Update RS"), REMEMBERED_SETS, .is_part = true},
    {GC_WORD("Termination"), WAITING, .is_part = true},
    {GC_WORD("Evacuation Failure"), NO_ROOM, .is_part = true},
    {GC_WORD("Reference Processing"), REFERENCES, .is_part = true},
    {GC_WORD("Ref Proc"), REFERENCES, .is_part = true},
    {GC_WORD("GC ref-proc"), REFERENCES, .is_part = true},
    {GC_WORD("Weak Processing"), TABLES, .is_part = true},
    {GC_WORD("Class Unloading"), UNLOADING, .is_part = true},
    {GC_WORD("Unloading"), UNLOADING, .is_part = true},
    {GC_WORD("Finalize Marking"), .advice = NULL},
    {GC_WORD("Phase 1: Mark live objects"), .advice = WHOLE_HEAP},
    {GC_WORD("Phase 2: Compute new object addresses"), .advice = WHOLE_HEAP},
    {GC_WORD("Phase 2: Prepare for compaction"), .advice = WHOLE_HEAP},
    {GC_WORD("Phase 2: Prepare compaction"), .advice = WHOLE_HEAP},
    {GC_WORD("Phase 3: Adjust pointers"), .advice = WHOLE_HEAP},
    {GC_WORD("Phase 4: Compact heap"), .advice = WHOLE_HEAP},
    {GC_WORD("Phase 4: Move objects"), .advice = WHOLE_HEAP},
    {GC_WORD("Marking Phase"), .advice = WHOLE_HEAP},
    {GC_WORD("Summary Phase"), .advice = WHOLE_HEAP},
    {GC_WORD("Forward"), .advice = WHOLE_HEAP},
    {GC_WORD("Adjust Pointers"), .advice = WHOLE_HEAP},
    {GC_WORD("Adjust Roots"), .advice = ROOTS},
    {GC_WORD("Compaction Phase"), .advice = WHOLE_HEAP},
    {GC_WORD("Post Compact"), .advice = WHOLE_HEAP},
    {GC_WORD("Rescan (parallel)"),
     .advice = "It grows with the young generation. Add `-XX:+CMSScavengeBeforeRemark`."},
    {GC_WORD("weak refs processing"), .advice = REFERENCES},
    {GC_WORD("class unloading"), .advice = UNLOADING},
    {GC_WORD("scrub symbol table"), .advice = UNLOADING},
    {GC_WORD("scrub string table"), .advice = TABLES},
};

static const Phase *scan_name(GcText *text) {
    char first = gc_peek(*text);
    for (const Phase *phase = PHASES; phase < PHASES + COUNT_OF(PHASES); phase++)
        if (*phase->name.text == first && gc_scan_word(text, phase->name)) return phase;
    return NULL;
}

static const Phase *phase_named(GcText name) {
    const Phase *phase = scan_name(&name);
    return name.at == name.end ? phase : NULL;
}

static double weight_of(GcText name, double seconds) {
    const Phase *phase = phase_named(name);
    return phase && phase->is_part ? 2 * seconds : seconds;
}

void gc_phase_offer(GcEvent *event, GcText name, double seconds) {
    double kept = gc_or_zero(event->phase_duration);
    if (!(2 * seconds >= kept) || seconds <= 0) return;
    GcText kept_name = {event->phase.text, event->phase.text + strlen(event->phase.text)};
    if (seconds <= 2 * kept && weight_of(name, seconds) < weight_of(kept_name, kept)) return;
    gc_label_set(&event->phase, name.at, gc_text_length(name));
    event->phase_duration = seconds;
}

bool gc_scan_phase(GcText text, GcText *name, double *seconds) {
    name->at = text.at;
    if (!scan_name(&text)) return false;
    name->end = text.at;
    // The collector's threads work side by side, so their mean is what the phase adds to the pause.
    if (gc_scan(&text, " (ms):")) {
        if (!gc_scan_past(&text, "Avg:")) return false;
        gc_skip_spaces(&text);
        if (!gc_scan_decimal(&text, seconds) || *seconds > GC_LARGEST_TIME) return false;
        *seconds /= 1000;
        return true;
    }
    while (gc_peek(text) == ' ' || gc_peek(text) == ':' || gc_peek(text) == ',') text.at++;
    return gc_scan_duration(&text, seconds);
}

const char *gc_phase_advice(const char *name) {
    const Phase *phase = phase_named((GcText){name, name + strlen(name)});
    return phase ? phase->advice : NULL;
}
