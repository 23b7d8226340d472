#include "analyzer/ownership/delegates.h"

#include "base/bits.h"

static bool has_delegate(const Delegates *delegates, ObjectIndex object) {
    for (size_t i = 0; i < delegates->count; i++)
        if (delegates->items[i] == object) return true;
    return false;
}

static bool refers_to_one_object(const Heap *heap, Edges edges) {
    ObjectIndex only = NO_OBJECT;
    for (uint64_t edge = edges.first; edge < edges.end; edge++) {
        if (heap_slot(heap, edge) < SLOT_FIRST) continue;
        if (only != NO_OBJECT && only != heap_target(heap, edge)) return false;
        only = heap_target(heap, edge);
    }
    return true;
}

// One of many like objects, such as a logger, refers to what they all share, unless it is a mere wrapper.
static bool leads_on(const Heap *heap, const OwningClass *owning, ObjectIndex object) {
    if (owning->is_data || owning->is_boundary) return owning->is_thread;
    return owning->is_wrapper || heap_class(heap, object)->totals.instances <= FEW_INSTANCES ||
           refers_to_one_object(heap, heap_edges(heap, object));
}

void delegates_find(Delegates *delegates, const Heap *heap, const OwnerList *list,
                    const CrossReferences *crossing, ObjectIndex object, DelegateFilter *admits,
                    void *context) {
    delegates->items[0] = object;
    delegates->count = 1;
    for (size_t next = 0; next < delegates->count; next++) {
        const OwningClass *source = owner_list_class_of(list, heap, delegates->items[next]);
        if (!leads_on(heap, source, delegates->items[next])) continue;
        Edges edges = heap_edges(heap, delegates->items[next]);
        for (uint64_t edge = edges.first; edge < edges.end && delegates->count < MOST_DELEGATES; edge++) {
            if (heap_slot(heap, edge) < SLOT_FIRST) continue;
            ObjectIndex target = heap_target(heap, edge);
            const OwningClass *owning = owner_list_class_of(list, heap, target);
            // The JDK's locks and queues refer to whichever thread happens to use them.
            bool is_own_thread = owning->is_thread && source->origin != ORIGIN_PLATFORM;
            if ((!owning->is_boundary || is_own_thread) && !bits_has(crossing->hubs, target) &&
                !has_delegate(delegates, target) && (!admits || admits(context, target)))
                delegates->items[delegates->count++] = target;
        }
    }
}
