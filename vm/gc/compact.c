// No forwarding address is stored in an object. The plan records, for each word of the mark bitmap, where the
// first object that starts in its span goes, and sets the bits of the objects' bodies within that word. An
// object then goes to that address plus 8 bytes for each bit below its own.
#include "vm/gc/compact.h"

#include "base/workers.h"
#include "vm/gc/history.h"
#include "vm/gc/mark.h"
#include "vm/runtime/options.h"
#include "vm/runtime/scheduler.h"

#include <sched.h>

enum { STRETCH_SIZE = 256 << 10 };

// One task: live objects that are neighbours before the move and after it.
typedef struct {
    char *start, *end, *new_start, *new_end;
    bool moved;
} Stretch;

static Ref *span_destinations;
static ARRAY(Stretch) stretches;

static inline Ref *destination_of_span(const void *address) {
    return &span_destinations[((uintptr_t)address - HEAP_START) / BITMAP_SPAN];
}

static inline Object *new_address(Object *object) {
    uint64_t below = *bitmap_word(object_marks, object) & (bitmap_bit(object) - 1);
    return ref_decode(*destination_of_span(object) + (Ref)__builtin_popcountll(below));
}

// Sets the bits of the bodies of the objects that start in one span. Returns their size, and the end of the
// last.
static size_t measure_span(char *first, char **end) {
    uint64_t *word = bitmap_word(object_marks, first), bodies = 0;
    char *span = first - (uintptr_t)first % BITMAP_SPAN;
    size_t total = 0;
    for (uint64_t starts = *word; starts; starts &= starts - 1) {
        unsigned bit = (unsigned)__builtin_ctzll(starts);
        char *object = span + (size_t)bit * OBJECT_ALIGNMENT;
        size_t size = object_size((Object *)object), bits = size / OBJECT_ALIGNMENT;
        bodies |= (bits < 64 ? ((uint64_t)1 << bits) - 1 : UINT64_MAX) << bit;
        total += size;
        *end = object + size;
    }
    *word = bodies;
    return total;
}

static void plan(CompactedSpace *spaces, size_t count, char **new_tops) {
    stretches.count = 0;
    for (size_t i = 0; i < count; i++) new_tops[i] = spaces[i].space->start;
    for (size_t source = 0, target = 0; source < count; source++) {
        const Space *space = spaces[source].space;
        Stretch *stretch = NULL;
        for (char *at = space->start, *end = at;
             (at = bitmap_next(object_marks, end, space->top)) < space->top;) {
            size_t size = measure_span(at, &end);
            spaces[source].live += size;
            while (!spaces[source].pinned &&
                   (spaces[target].pinned || size > (size_t)(spaces[target].space->limit - new_tops[target])))
                target++;
            char **top = &new_tops[spaces[source].pinned ? source : target];
            *destination_of_span(at) = ref_encode((Object *)*top);
            if (!stretch || stretch->new_end != *top || at - stretch->start > STRETCH_SIZE) {
                ARRAY_PUSH(&stretches, (Stretch){.start = at, .new_start = *top});
                stretch = &stretches.items[stretches.count - 1];
            }
            stretch->end = end;
            stretch->new_end = *top += size;
        }
    }
}

static inline void adjust_slot(Ref *slot, void *context) {
    (void)context;
    if (*slot) *slot = ref_encode(new_address(ref_decode(*slot)));
}

static void adjust_root(Object **root, void *context) {
    (void)context;
    *root = new_address(*root);
}

static void adjust_stretch(void *context, size_t task, unsigned worker) {
    (void)worker;
    const Stretch *stretch = &stretches.items[task];
    FOR_EACH_IN_BITMAP (object, object_marks, stretch->start, stretch->end)
        trace_all_slots(object, adjust_slot, context);
}

// A stretch may move once the earlier ones that lie where it is going have left.
static void await_room(const Stretch *stretch) {
    for (const Stretch *other = stretches.items; other < stretch; other++)
        while (other->start < stretch->new_end && stretch->new_start < other->end &&
               !__atomic_load_n(&other->moved, __ATOMIC_ACQUIRE))
            sched_yield();
}

static void move_stretch(void *parallel, size_t task, unsigned worker) {
    (void)worker;
    Stretch *stretch = &stretches.items[task];
    if (parallel) await_room(stretch);
    bool old = chunk_flags(stretch->new_start) & CHUNK_OLD;
    char *to = stretch->new_start;
    for (char *from = stretch->start; from < stretch->end;) {
        // Neighbours go in one move, after their sizes have been read.
        char *run = from, *run_to = to;
        do {
            size_t size = object_size((Object *)from);
            if (old) bitmap_set(object_starts, to, parallel);
            history_move(from, to);
            from += size;
            to += size;
        } while (from < stretch->end && bitmap_has(object_marks, from));
        if (run != run_to) memmove(run_to, run, (size_t)(from - run));
        from = bitmap_next(object_marks, from, stretch->end);
    }
    __atomic_store_n(&stretch->moved, true, __ATOMIC_RELEASE);
}

void compact_heap(CompactedSpace *spaces, size_t count, Collection *collection, bool clear_soft) {
    if (!span_destinations)
        span_destinations = heap_side_table(vm_options.max_heap / BITMAP_SPAN * sizeof(Ref));
    unsigned workers = collection->workers;
    mark_heap(workers, clear_soft);
    collection_end_phase(collection, "Phase 1: Mark live objects");

    char **new_tops = memory_new(count, sizeof *new_tops);
    plan(spaces, count, new_tops);
    collection_end_phase(collection, "Phase 2: Compute new object addresses");

    trace_all_roots(adjust_root, NULL);
    trace_sweep_weak_roots(new_address);
    workers_run(workers, stretches.count, adjust_stretch, NULL);
    collection_end_phase(collection, "Phase 3: Adjust pointers");

    for (size_t i = 0; i < count; i++)
        bitmap_clear(object_starts, spaces[i].space->start, spaces[i].space->top);
    workers_run(workers, stretches.count, move_stretch, workers > 1 ? collection : NULL);
    for (size_t i = 0; i < count; i++) {
        Space *space = spaces[i].space;
        bitmap_clear(object_marks, space->start, space->top);
        if (vm_options.verify_heap && new_tops[i] < space->top)
            memset(new_tops[i], 0xdd, (size_t)(space->top - new_tops[i]));
        space->top = new_tops[i];
        space->end = MAX(space->end, space->start + round_up(space_usage(space).used, CHUNK_SIZE));
    }
    free(new_tops);
    collection_end_phase(collection, "Phase 4: Move objects");
}
