#include "analyzer/gclog/recorded.h"

#include "analyzer/gclog/phases.h"
#include "analyzer/jfr/jvm.h"

// A major cycle of ZGC and a minor one are the most that run at once.
enum { MOST_UNFINISHED = 16 };

GcRecordedCollection *gc_recorded_collection(GcRecorded *recorded, int64_t id) {
    uint64_t position = map_put_first(&recorded->positions, (uint64_t)id, recorded->collections.count);
    if (position == recorded->collections.count) {
        ARRAY_PUSH(&recorded->collections, (GcRecordedCollection){.event = GC_BLANK_EVENT});
        recorded->collections.items[position].event.id = id;
    }
    return &recorded->collections.items[position];
}

static int64_t size_of(JfrValue owner, const char *name) {
    int64_t size = jfr_integer(owner, name);
    return size < 0 || size > (int64_t)GC_LARGEST_SIZE ? GC_UNKNOWN : size;
}

static int64_t sum_of(int64_t a, int64_t b) {
    return a == GC_UNKNOWN || b == GC_UNKNOWN ? GC_UNKNOWN : a + b;
}

static double span_of(JfrValue owner, const char *name) {
    double seconds = jfr_seconds(owner, name);
    return seconds >= 0 && seconds <= GC_LARGEST_TIME ? seconds : NAN;
}

static GcRecordedCollection *collection_of(GcRecorded *recorded, JfrValue event) {
    return gc_recorded_collection(recorded, size_of(event, "gcId"));
}

static GcLabel label_of(GcRecorded *recorded, JfrValue event, const char *name) {
    return gc_label(jfr_text(event, name, &recorded->arena));
}

static void read_collection(void *recorded, JfrValue event) {
    GcRecordedCollection *collection = collection_of(recorded, event);
    collection->collector = label_of(recorded, event, "name");
    collection->paused = span_of(event, "sumOfPauses");
    collection->longest_pause = span_of(event, "longestPause");
    collection->event.cause = label_of(recorded, event, "cause");
    collection->event.date = jfr_date(event, "startTime");
    collection->event.duration = span_of(event, "duration");
}

static void read_g1_collection(void *recorded, JfrValue event) {
    collection_of(recorded, event)->is_mixed = strcmp(label_of(recorded, event, "type").text, "Mixed") == 0;
}

// Each summary comes twice: before the collection and after it.
static void set_space(GcRecorded *recorded, JfrValue event, GcSpace *space, int64_t used, int64_t capacity) {
    if (jfr_text(event, "when", &recorded->arena)[0] == 'B') {
        space->before = used;
    } else {
        space->after = used;
        space->capacity = capacity;
    }
}

static void read_heap(void *recorded, JfrValue event) {
    set_space(recorded, event, &collection_of(recorded, event)->event.heap, size_of(event, "heapUsed"),
              size_of(jfr_field(event, "heapSpace"), "committedSize"));
}

static void read_g1_heap(void *recorded, JfrValue event) {
    int64_t survivors = size_of(event, "survivorUsedSize");
    set_space(recorded, event, &collection_of(recorded, event)->event.young,
              sum_of(size_of(event, "edenUsedSize"), survivors),
              sum_of(size_of(event, "edenTotalSize"), survivors));
}

static void read_parallel_heap(void *recorded, JfrValue event) {
    JfrValue eden = jfr_field(event, "edenSpace"), from = jfr_field(event, "fromSpace");
    JfrValue old = jfr_field(event, "oldObjectSpace");
    GcEvent *collection = &collection_of(recorded, event)->event;
    set_space(recorded, event, &collection->young, sum_of(size_of(eden, "used"), size_of(from, "used")),
              sum_of(size_of(eden, "size"), size_of(from, "size")));
    set_space(recorded, event, &collection->old, size_of(old, "used"), size_of(old, "size"));
}

static void read_metaspace(void *recorded, JfrValue event) {
    JfrValue sizes = jfr_field(event, "metaspace");
    set_space(recorded, event, &collection_of(recorded, event)->event.metaspace, size_of(sizes, "used"),
              size_of(sizes, "committed"));
}

static void read_cpu_times(void *recorded, JfrValue event) {
    GcEvent *collection = &collection_of(recorded, event)->event;
    collection->user = span_of(event, "userTime");
    collection->system = span_of(event, "systemTime");
    collection->real = span_of(event, "realTime");
}

// A recording's names for phases that a log has too. G1's come once for each worker, and the slowest counts.
static const struct {
    const char *recorded, *logged;
} PHASE_NAMES[] = {
    {"ObjCopy", "Object Copy"},
    {"ExtRootScan", "Ext Root Scanning"},
    {"CodeRoots", "Code Root Scan"},
    {"ScanHR", "Scan Heap Roots"},
    {"ScanRS", "Scan RS"},
    {"UpdateRS", "Update RS"},
    {"Termination", "Termination"},
    {"phase 1", "Phase 1: Mark live objects"},
    {"phase 2", "Phase 2: Compute new object addresses"},
    {"phase 3", "Phase 3: Adjust pointers"},
    {"phase 4", "Phase 4: Move objects"},
};

static void offer_phase(GcRecorded *recorded, JfrValue event, bool must_be_known) {
    GcEvent *collection = &collection_of(recorded, event)->event;
    double seconds = span_of(event, "duration");
    if (2 * seconds < collection->phase_duration) return;
    const char *name = jfr_text(event, "name", &recorded->arena);
    size_t row = 0;
    while (row < COUNT_OF(PHASE_NAMES) && strcmp(PHASE_NAMES[row].recorded, name) != 0) row++;
    if (row < COUNT_OF(PHASE_NAMES))
        name = PHASE_NAMES[row].logged;
    else if (must_be_known)
        return;
    GcText text = {name + strspn(name, " "), name + strlen(name)};
    while (text.end > text.at && text.end[-1] == ' ') text.end--;
    gc_phase_offer(collection, text, seconds);
}

static void read_phase(void *recorded, JfrValue event) {
    offer_phase(recorded, event, false);
}

static void read_worker_phase(void *recorded, JfrValue event) {
    offer_phase(recorded, event, true);
}

static void read_promotion_failure(void *recorded, JfrValue event) {
    collection_of(recorded, event)->event.flags |= GC_PROMOTION_FAILURE;
}

static void read_evacuation_failure(void *recorded, JfrValue event) {
    collection_of(recorded, event)->event.flags |= GC_EVACUATION_FAILURE;
}

static void read_concurrent_mode_failure(void *recorded, JfrValue event) {
    collection_of(recorded, event)->event.flags |= GC_CONCURRENT_MODE_FAILURE;
}

static GcEvent *add_other(GcRecorded *recorded, JfrValue event, GcKind kind) {
    ARRAY_PUSH(&recorded->others, GC_BLANK_EVENT);
    GcEvent *other = &recorded->others.items[recorded->others.count - 1];
    other->kind = kind;
    other->id = size_of(event, "gcId");
    other->date = jfr_date(event, "startTime");
    other->duration = span_of(event, "duration");
    other->requested = size_of(event, "size");
    return other;
}

static void read_pause(void *recorded, JfrValue event) {
    GcLabel name = label_of(recorded, event, "name");
    // This one is the whole of a collection that does nothing but pause.
    if (strcmp(name.text, "GC Pause") != 0) add_other(recorded, event, GC_PHASE)->name = name;
}

static void read_stall(void *recorded, JfrValue event) {
    add_other(recorded, event, GC_STALL);
}

static void read_full_metaspace(void *recorded, JfrValue event) {
    add_other(recorded, event, GC_OUT_OF_MEMORY)->area = gc_label("metaspace");
}

static void read_exit(void *recorded, JfrValue event) {
    add_other(recorded, event, GC_EXIT);
}

static void read_collectors(void *context, JfrValue event) {
    GcRecorded *recorded = context;
    recorded->jvm.collector = label_of(recorded, event, "oldCollector");
}

static void read_heap_limit(void *context, JfrValue event) {
    GcRecorded *recorded = context;
    recorded->jvm.heap_max = size_of(event, "maxSize");
}

static void read_flag(void *context, JfrValue event) {
    GcRecorded *recorded = context;
    if (strcmp(jfr_text(event, "name", &recorded->arena), "MaxMetaspaceSize") == 0)
        recorded->jvm.metaspace_max = size_of(event, "value");
}

static void read_jvm(void *context, JfrValue event) {
    GcRecorded *recorded = context;
    recorded->jvm.version = gc_label(jfr_jvm_version(event, &recorded->arena));
    recorded->jvm_start = jfr_date(event, "jvmStartTime");
}

static const JfrHandler HANDLERS[] = {
    {"jdk.GarbageCollection", read_collection},
    {"jdk.G1GarbageCollection", read_g1_collection},
    {"jdk.GCHeapSummary", read_heap},
    {"jdk.G1HeapSummary", read_g1_heap},
    {"jdk.PSHeapSummary", read_parallel_heap},
    {"jdk.MetaspaceSummary", read_metaspace},
    {"jdk.GCCPUTime", read_cpu_times},
    {"jdk.PromotionFailed", read_promotion_failure},
    {"jdk.EvacuationFailed", read_evacuation_failure},
    {"jdk.ConcurrentModeFailure", read_concurrent_mode_failure},
    {"jdk.GCPhasePause", read_pause},
    {"jdk.GCPhasePauseLevel1", read_phase},
    {"jdk.GCPhaseParallel", read_worker_phase},
    {"jdk.ZAllocationStall", read_stall},
    {"jdk.MetaspaceOOM", read_full_metaspace},
    {"jdk.Shutdown", read_exit},
    {"jdk.GCConfiguration", read_collectors},
    {"jdk.GCHeapConfiguration", read_heap_limit},
    {"jdk.UnsignedLongFlag", read_flag},
    {"jdk.JVMInformation", read_jvm},
};

bool gc_recorded_read(GcRecorded *recorded, JfrReader *reader, Error *error) {
    recorded->jvm = GC_BLANK_JVM;
    recorded->jvm_start = NAN;
    bool ok = jfr_read_events(reader, HANDLERS, COUNT_OF(HANDLERS), recorded, error);
    arena_destroy(&recorded->arena);
    return ok;
}

void gc_recorded_keep_unfinished(GcRecorded *recorded) {
    GcRecordedCollection kept[MOST_UNFINISHED];
    size_t count = 0;
    for (size_t i = recorded->collections.count; i-- > 0 && count < MOST_UNFINISHED;)
        if (isnan(recorded->collections.items[i].event.duration))
            kept[count++] = recorded->collections.items[i];
    recorded->collections.count = recorded->others.count = 0;
    map_destroy(&recorded->positions);
    while (count-- > 0) *gc_recorded_collection(recorded, kept[count].event.id) = kept[count];
}

void gc_recorded_destroy(GcRecorded *recorded) {
    free(recorded->collections.items);
    free(recorded->others.items);
    map_destroy(&recorded->positions);
    *recorded = (GcRecorded){0};
}
