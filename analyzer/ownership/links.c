#include "analyzer/ownership/links.h"

#include "analyzer/heap/names.h"
#include "analyzer/heap/threads.h"
#include "analyzer/heap/vars.h"
#include "base/text.h"

#include <string.h>

#define UNNAMED_THREAD_LOCAL "java.lang.Thread.threadLocals"

static const char *const IMPLICIT_NAMES[SLOT_FIRST] = {
    [SLOT_CLASS] = "its class",
    [SLOT_SUPER] = "its superclass",
    [SLOT_LOADER] = "its loader",
    [SLOT_DEFINED] = "a class it defined",
    [SLOT_INTERNAL] = "internal to the VM",
};

Link link_of_root(const Heap *heap, ObjectIndex root, Arena *arena) {
    if (heap_is_class(heap, root))
        return (Link){LINK_CLASS_ROOT, heap_stable_name(heap, heap->classes.items[root].name, arena)};
    if (threads_find(heap, root) != NO_THREAD) return (Link){LINK_THREAD, ""};
    const char *kind = heap_root_kind(heap, root);
    return (Link){LINK_ROOT, kind ? kind : ""};
}

const char *link_field_name(const Heap *heap, DeclaredField field, Arena *arena) {
    const char *class_name = heap_stable_name(heap, heap->classes.items[field.declarer].name, arena);
    return arena_format(arena, "%s.%s", class_name, field.field->name);
}

static const char *field_name(const Heap *heap, ObjectIndex source, Slot slot, Arena *arena) {
    DeclaredField found = heap_slot_field(heap, source, slot);
    return found.field ? link_field_name(heap, found, arena) : "";
}

// A ThreadLocal has no name but that of the field that holds it.
static const char *thread_local_name(const Heap *heap, ObjectIndex entry, Arena *arena) {
    ObjectIndex key = heap_reference(heap, entry, FIELD_REFERENT);
    ObjectIndex holder = key == NO_OBJECT ? NO_OBJECT : heap_above(heap, COLUMN_HOLDER, key);
    Slot slot = holder == NO_OBJECT ? SLOT_LOCAL : heap_holder_slot(heap, key);
    const char *name = slot >= SLOT_FIRST ? field_name(heap, holder, slot, arena) : "";
    return *name ? name : UNNAMED_THREAD_LOCAL;
}

ObjectIndex link_class_value(const Heap *heap, ObjectIndex entry) {
    if (!heap_field(heap, entry, FIELD_CLASS_VALUE_CONTENTS)) return NO_OBJECT;
    return heap_reference(heap, heap_reference(heap, entry, FIELD_REFERENT), FIELD_CLASS_VALUE_OF_VERSION);
}

// A ClassValue's value is named after the field that holds the ClassValue. The name is empty if there is
// none.
static Link link_of_class_value(const Heap *heap, ObjectIndex entry, ObjectIndex target, Arena *arena) {
    ObjectIndex key = link_class_value(heap, entry);
    ObjectIndex holder = key == NO_OBJECT ? NO_OBJECT : heap_above(heap, COLUMN_HOLDER, key);
    if (holder == NO_OBJECT || heap_reference(heap, entry, FIELD_CLASS_VALUE_CONTENTS) != target)
        return (Link){LINK_FIELD, ""};
    return (Link){heap_is_class(heap, holder) ? LINK_STATIC : LINK_FIELD,
                  field_name(heap, holder, heap_holder_slot(heap, key), arena)};
}

static Link link_of_local(Query *query, ObjectIndex thread, ObjectIndex target) {
    const Local *local = threads_find_local(query->heap, thread, target);
    const Frame *frame = local ? threads_telling_frame(query->heap, local->thread, local->depth) : NULL;
    return (Link){LINK_LOCAL, frame ? threads_method(query, frame) : ""};
}

Link link_of_edge(Query *query, ObjectIndex source, Slot slot, ObjectIndex target, Role role,
                  ObjectIndex container, Arena *arena) {
    const Heap *heap = query->heap;
    if (slot == SLOT_LOCAL) return link_of_local(query, source, target);
    if (slot_is_referent(slot)) return (Link){LINK_REFERENT, REACHABILITY_NAMES[slot]};
    if (slot < SLOT_FIRST) return (Link){LINK_IMPLICIT, IMPLICIT_NAMES[slot]};
    if (role == ROLE_VALUE && heap_is(heap, source, CLASSES_THREAD_LOCAL_ENTRY))
        return (Link){LINK_THREAD_LOCAL, thread_local_name(heap, source, arena)};
    const char *var = var_name_of_slot(query, source, slot, arena);
    if (var) return (Link){LINK_STATIC, var};
    Link class_value = link_of_class_value(heap, source, target, arena);
    if (*class_value.name) return class_value;
    bool is_in_set = collection_kind(heap, heap_class_index(heap, container)) == COLLECTION_SET;
    if (role == ROLE_ELEMENT || (role == ROLE_KEY && is_in_set) || heap_class(heap, source)->element_type)
        return (Link){LINK_ELEMENT, ""};
    if (role == ROLE_KEY || role == ROLE_VALUE) return (Link){role == ROLE_KEY ? LINK_KEY : LINK_VALUE, ""};
    return (Link){heap_is_class(heap, source) ? LINK_STATIC : LINK_FIELD,
                  field_name(heap, source, slot, arena)};
}

const char *link_text(Link link, Arena *arena) {
    const char *member = name_simple_member(link.name);
    switch (link.kind) {
    case LINK_CLASS_ROOT: return arena_format(arena, "class %s", link.name);
    case LINK_THREAD: return "thread";
    case LINK_STATIC: return arena_format(arena, name_is_var(member) ? "Var %s" : "static %s", member);
    case LINK_FIELD: return member;
    case LINK_LOCAL: return *member ? arena_format(arena, "local in %s", member) : "local";
    case LINK_THREAD_LOCAL:
        return arena_format(arena, "Thread.threadLocals[%s]",
                            strcmp(link.name, UNNAMED_THREAD_LOCAL) == 0 ? "unnamed" : member);
    case LINK_KEY: return "key";
    case LINK_VALUE: return "value";
    case LINK_ELEMENT: return "element";
    case LINK_REFERENT: return arena_format(arena, "%s reference", link.name);
    default: return link.name;
    }
}

bool link_is_in_source(Link link) {
    if (link.kind == LINK_STATIC && name_is_var(link.name)) return true;
    const char *dot = strrchr(link.name, '.');
    if (!dot || link.kind < LINK_STATIC || link.kind > LINK_THREAD_LOCAL) return false;
    return link.kind == LINK_LOCAL || !(text_starts_with(dot, ".arg$") || text_starts_with(dot, ".this$") ||
                                        text_starts_with(dot, ".val$") || dot[1] == '<');
}

bool link_is_clearable(Link link) {
    return link.kind == LINK_REFERENT && strcmp(link.name, REACHABILITY_NAMES[REACH_FINAL]) != 0;
}
