#include "analyzer/diagnose/probe.h"

size_t probe_member_parts(const Probe *probe, const Entry *entry, ObjectIndex parts[MOST_MEMBER_PARTS]) {
    const Heap *heap = probe->query->heap;
    size_t count = 0;
    if (entry->value != NO_OBJECT) parts[count++] = entry->value;
    if (entry->key != NO_OBJECT) parts[count++] = entry->key;
    for (size_t next = 0; next < count; next++) {
        ObjectIndex part = parts[next];
        bool is_closed = heap_is_class(heap, part) || heap_class(heap, part)->element_type ||
                         collection_kind(heap, heap_class_index(heap, part));
        Edges edges = is_closed ? (Edges){0} : heap_edges(heap, part);
        for (uint64_t edge = edges.first; edge < edges.end && count < MOST_MEMBER_PARTS; edge++) {
            ObjectIndex target = heap_target(heap, edge);
            // A JDK object inside a member, such as a stream or a future, may have ended while the member
            // lives on. A point in time says nothing of that.
            if (heap_slot(heap, edge) >= SLOT_FIRST && heap_above(heap, COLUMN_HOLDER, target) == part &&
                heap_class_index(heap, target) != heap_class_index(heap, part) &&
                (heap_is(heap, target, CLASSES_INSTANT) || heap_is(heap, target, CLASSES_DATE) ||
                 heap_origin(heap, heap_class(heap, target)->name) != ORIGIN_PLATFORM))
                parts[count++] = target;
        }
    }
    return count;
}

const char *probe_field_name(const Probe *probe, const FieldValue *field) {
    return arena_format(probe->arena, "%s.%s", probe->query->heap->classes.items[field->declarer].name,
                        field->name);
}

// A chain goes from a thread to a ThreadLocal's value in one step, which is named after the ThreadLocal.
static bool has_thread_locals(const Heap *heap, ObjectIndex thread, FieldSet fields) {
    const FieldHandle *named = heap_field(heap, thread, fields),
                      *locals = heap_field(heap, thread, FIELD_THREAD_LOCALS);
    return named && locals && named->declarer == locals->declarer && named->index == locals->index;
}

bool probe_is_held_by(const Probe *probe, FieldSet fields) {
    const Heap *heap = probe->query->heap;
    const Step *steps = probe->chain.steps;
    for (size_t i = 0; i < probe->chain.count; i++)
        if (knowledge_has_field(heap->knowledge, fields, steps[i].link.name) ||
            (i > 0 && steps[i].link.kind == LINK_THREAD_LOCAL &&
             has_thread_locals(heap, steps[i - 1].object, fields)))
            return true;
    return false;
}
