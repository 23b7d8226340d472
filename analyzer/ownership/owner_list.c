#include "analyzer/ownership/owner_list.h"

#include "analyzer/heap/threads.h"
#include "analyzer/ownership/owner.h"

static uint32_t add_owner(OwnerList *list, LinkKind kind, const char *name) {
    uint64_t owner = map_put_first(&list->by_name, map_text_key(name), list->links.count);
    if (owner == list->links.count) ARRAY_PUSH(&list->links, (Link){kind, name});
    return (uint32_t)owner;
}

static SlotOwners list_fields(OwnerList *list, const Heap *heap, ClassIndex index, LinkKind kind) {
    const Class *klass = &heap->classes.items[index];
    Fields fields = kind == LINK_STATIC ? klass->statics : klass->fields;
    bool are_owners = kind == LINK_STATIC || !owner_excludes_class(heap, index);
    SlotOwners slots = {arena_new(&list->arena, fields.count, sizeof *slots.owners), 0};
    for (const Field *field = fields.items; field < fields.items + fields.count; field++) {
        if (field->type != HPROF_OBJECT) continue;
        slots.owners[slots.count++] =
            are_owners && field->name[0] != '<'
                ? add_owner(list, kind, link_field_name(heap, (DeclaredField){field, index}, &list->arena))
                : NO_OWNER;
    }
    return slots;
}

static void list_class(OwnerList *list, const Heap *heap, ClassIndex index) {
    const Class *klass = &heap->classes.items[index];
    OwningClass *owning = &list->classes[index];
    owning->is_container = collection_kind(heap, index) != COLLECTION_NONE || klass->element_type;
    owning->is_data = owning->is_container || binding_is(&heap->binding, index, CLASSES_STRING);
    owning->origin = heap_origin(heap, klass->name);
    owning->is_thread = binding_is(&heap->binding, index, CLASSES_THREAD);
    owning->is_boundary = binding_is(&heap->binding, index, CLASSES_BOUNDARY);
    owning->is_wrapper = binding_field(&heap->binding, index, FIELD_WRAPPED, false);
    owning->fields = list_fields(list, heap, index, LINK_FIELD);
    owning->statics = list_fields(list, heap, index, LINK_STATIC);
}

static void list_methods(OwnerList *list, Query *query) {
    const Stacks *stacks = threads_stacks(query->heap);
    for (size_t i = 0; i < stacks->frames.count; i++)
        add_owner(list, LINK_LOCAL, threads_method(query, &stacks->frames.items[i]));
    list->of_locals = arena_new(&list->arena, stacks->locals.count, sizeof *list->of_locals);
    for (size_t i = 0; i < stacks->locals.count; i++) {
        const Local *local = &stacks->locals.items[i];
        const Frame *frame = threads_telling_frame(query->heap, local->thread, local->depth);
        list->of_locals[i] = frame ? add_owner(list, LINK_LOCAL, threads_method(query, frame)) : NO_OWNER;
    }
}

static void find_present(OwnerList *list, const Heap *heap) {
    const Class *classes = heap->classes.items;
    list->is_present = arena_new(&list->arena, list->links.count, sizeof *list->is_present);
    for (size_t i = 0; i < list->links.count; i++)
        list->is_present[i] = list->links.items[i].kind != LINK_FIELD;
    for (ClassIndex i = 0; i < heap->classes.count; i++)
        for (ClassIndex at = i; at != NO_CLASS && classes[i].totals.instances > 0; at = classes[at].super) {
            SlotOwners fields = list->classes[at].fields;
            for (uint32_t slot = 0; slot < fields.count; slot++)
                if (fields.owners[slot] != NO_OWNER) list->is_present[fields.owners[slot]] = true;
        }
}

OwnerList owner_list_create(Query *query) {
    const Heap *heap = query->heap;
    OwnerList list = {0};
    list.classes = arena_new(&list.arena, heap->classes.count, sizeof *list.classes);
    for (ClassIndex i = 0; i < heap->classes.count; i++) list_class(&list, heap, i);
    list_methods(&list, query);
    find_present(&list, heap);
    return list;
}

void owner_list_destroy(OwnerList *list) {
    free(list->links.items);
    map_destroy(&list->by_name);
    arena_destroy(&list->arena);
}
