#include "vm/gc/references.h"

#include "vm/gc/heap.h"
#include "vm/gc/trace.h"
#include "vm/runtime/options.h"
#include "vm/runtime/scheduler.h"

Object *heap_pending_references;
static int64_t oldest_soft_use_kept = INT64_MIN; // In milliseconds of uptime.

bool references_wanted(const Object *reference, bool clear_soft) {
    switch (object_class(reference)->strength) {
    case STRENGTH_SOFT:
        return clear_soft || __atomic_load_n(&FIELD(int64_t, reference, offsets.SoftReference_timestamp),
                                             __ATOMIC_RELAXED) < oldest_soft_use_kept;
    case STRENGTH_FINAL:
        return !ref_load(reference, offsets.Reference_next); // Once it is queued, it holds on strongly.
    default: return true;
    }
}

void references_update_clock(size_t free_bytes) {
    if (!offsets.SoftReference_clock) return;
    int64_t now = clock_uptime() / NANOS_PER_MILLI;
    FIELD(int64_t, known.SoftReference->mirror, offsets.SoftReference_clock) = now;
    oldest_soft_use_kept = now - (int64_t)((free_bytes >> 20) * vm_options.soft_ms_per_mb);
}

// Without the snapshot barrier, which is for the program's own stores.
static void store(Object *object, size_t offset, const Object *value) {
    FIELD(Ref, object, offset) = ref_encode(value);
    card_dirty(object_at(object, offset));
}

static void process(const ObjectList *discovered, const Liveness *liveness, Strength weakest,
                    Strength strongest) {
    for (size_t i = 0; i < discovered->count; i++) {
        Object *reference = discovered->items[i];
        Strength strength = object_class(reference)->strength;
        Ref *slot = referent_slot(reference);
        if (strength < strongest || strength > weakest || !*slot) continue;
        bool dead = !liveness->survivor(ref_decode(*slot));
        if (dead && strength != STRENGTH_FINAL)
            *slot = 0;
        else
            liveness->keep(slot);
        if (!dead) continue;
        if (strength == STRENGTH_FINAL) store(reference, offsets.Reference_next, reference);
        store(reference, offsets.Reference_discovered, heap_pending_references);
        heap_pending_references = reference;
    }
}

void references_process(ObjectList *discovered, const Liveness *liveness) {
    process(discovered, liveness, STRENGTH_WEAK, STRENGTH_SOFT);
    process(discovered, liveness, STRENGTH_FINAL, STRENGTH_FINAL);
    liveness->drain();
    process(discovered, liveness, STRENGTH_PHANTOM, STRENGTH_PHANTOM);
    trace_sweep_weak_roots(liveness->survivor);
    discovered->count = 0;
    if (heap_pending_references) scheduler_announce(&heap_pending_references);
}
