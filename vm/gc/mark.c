#include "vm/gc/mark.h"

#include "base/workers.h"
#include "vm/gc/history.h"
#include "vm/gc/references.h"
#include "vm/gc/space.h"
#include "vm/runtime/scheduler.h"

enum { SLICE_OBJECTS = 2000, REPORTS_PER_BATCH = 512, NANOS_PER_OBJECT = 20 };

typedef struct {
    _Alignas(64) ObjectList grey;
    ObjectList discovered;
    size_t traced;
} Marker;

bool mark_is_concurrent, snapshot_active;

static struct {
    Marker markers[MAX_GC_THREADS]; // The first is also the one that serial phases use.
    WorkPool pool; // During a concurrent marking, its spare objects are the barrier's reports.
    unsigned workers;
    bool shared, clear_soft, discovering, beside_program;
} marking = {.pool = WORK_POOL_EMPTY};

static Marker *const first = marking.markers;

static inline bool is_in_scope(const Object *object) {
    return object && (!mark_is_concurrent || chunk_flags(object) & CHUNK_OLD);
}

static inline void grey(Marker *marker, Object *object) {
    if (is_in_scope(object) && bitmap_set(object_marks, object, marking.shared)) {
        __builtin_prefetch(object);
        ARRAY_PUSH(&marker->grey, object);
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is a SlotVisitor.
static inline void grey_slot(Ref *slot, void *marker) {
    grey(marker, ref_decode(__atomic_load_n(slot, __ATOMIC_ACQUIRE)));
}

static void grey_root(Object **root, void *marker) {
    grey(marker, *root);
}

static void grey_loader(Loader *loader, void *marker) {
    if (marking.beside_program) vm_lock();
    trace_loader(loader, grey_root, marker);
    if (marking.beside_program) vm_unlock();
}

static inline void scan(Marker *marker, Object *object) {
    marker->traced++;
    trace_loaders_of(object, grey_loader, marker);
    trace_strong_slots(object, grey_slot, marker);
    if (object_class(object)->shape != SHAPE_REFERENCE) return;
    Object *referent = ref_load(object, offsets.Reference_referent);
    if (!is_in_scope(referent) || bitmap_has(object_marks, referent)) return;
    if (marking.discovering && references_wanted(object, marking.clear_soft))
        ARRAY_PUSH(&marker->discovered, object);
    else
        grey(marker, referent);
}

static void run_marker(void *context, size_t task, unsigned worker) {
    (void)context, (void)worker;
    Marker *marker = &marking.markers[task];
    work_join(&marking.pool);
    for (Object *object; (object = work_next(&marking.pool, &marker->grey));) scan(marker, object);
}

static void drain(void) {
    marking.shared = marking.workers > 1;
    workers_run(marking.workers, marking.workers, run_marker, NULL);
    for (Marker *marker = first; marker < first + marking.workers; marker++) {
        if (marker != first) object_list_drain(&marker->discovered, &first->discovered);
        clock_spend((int64_t)marker->traced * NANOS_PER_OBJECT);
        marker->traced = 0;
    }
}

static Object *survivor(Object *object) {
    return !is_in_scope(object) || bitmap_has(object_marks, object) ? object : NULL;
}

static void keep(Ref *slot) {
    grey_slot(slot, first);
}

static void begin(bool clear_soft) {
    marking.clear_soft = clear_soft;
    marking.discovering = true;
    trace_unmark_loaders();
}

static void finish(unsigned workers) {
    marking.workers = workers;
    drain();
    marking.discovering = false;
    references_process(&first->discovered, &(Liveness){survivor, keep, drain});
    if (loader_unload_unmarked()) history_forget_code();
}

void mark_roots(void) {
    trace_strong_roots(grey_root, first);
    // A loader that was traced before may have gained classes since.
    for (Loader *loader = &loaders.boot; mark_is_concurrent && loader; loader = loader->next)
        if (loader->marked && !loader->permanent) trace_loader(loader, grey_root, first);
}

void mark_heap(unsigned workers, bool clear_soft) {
    marking.shared = false;
    begin(clear_soft);
    mark_roots();
    finish(workers);
}

void mark_begin_concurrent(void) {
    mark_is_concurrent = marking.shared = true;
    begin(false);
}

void mark_from(Object *object, void *context) {
    (void)context;
    trace_loaders_of(object, grey_loader, first);
    trace_all_slots(object, grey_slot, first);
}

bool mark_slice(void) {
    pthread_mutex_lock(&marking.pool.lock);
    object_list_drain(&marking.pool.spare, &first->grey);
    pthread_mutex_unlock(&marking.pool.lock);
    marking.beside_program = true;
    while (first->traced < SLICE_OBJECTS && first->grey.count)
        scan(first, first->grey.items[--first->grey.count]);
    marking.beside_program = false;

    first->traced = 0;
    return first->grey.count;
}

void mark_finish_concurrent(unsigned workers) {
    snapshot_active = false;
    finish(workers);
    mark_is_concurrent = false;
}

void mark_abandon(void) {
    mark_is_concurrent = snapshot_active = false;
    first->grey.count = first->discovered.count = marking.pool.spare.count = 0;
}

void mark_new_old_object(const void *object, bool shared) {
    bitmap_set(object_starts, object, shared);
    if (!mark_is_concurrent) return;
    bitmap_set(object_marks, object, shared);
    card_dirty(object); // So that CMS's remark looks at it.
}

void snapshot_report(Object *object) {
    if (!(chunk_flags(object) & CHUNK_OLD) || !bitmap_set(object_marks, object, true)) return;
    ARRAY_PUSH(&thread_current->overwritten, object);
    if (thread_current->overwritten.count >= REPORTS_PER_BATCH) mark_take_reports(thread_current);
}

void mark_take_reports(Thread *thread) {
    if (!thread->overwritten.count) return;
    pthread_mutex_lock(&marking.pool.lock);
    while (thread->overwritten.count)
        ARRAY_PUSH(&marking.pool.spare, thread->overwritten.items[--thread->overwritten.count]);
    pthread_mutex_unlock(&marking.pool.lock);
}

void mark_forget_dead(const char *start, const char *end) {
    for (const char *span = start; span < end; span += BITMAP_SPAN)
        *bitmap_word(object_starts, span) &= *bitmap_word(object_marks, span);
    bitmap_clear(object_marks, start, end);
}
