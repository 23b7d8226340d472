#include "analyzer/heap/vars.h"

#include "analyzer/heap/values.h"

enum { MOST_STEPS = 3, LONGEST_NAME = 200 };

ObjectIndex var_name_string(const Heap *heap, ObjectIndex var, FieldSet part) {
    ObjectIndex object = heap_reference(heap, var, part);
    for (unsigned step = 0; step < MOST_STEPS && !heap_is(heap, object, CLASSES_STRING); step++)
        object = heap_reference(heap, object, FIELD_SYMBOL_NAME);
    return heap_is(heap, object, CLASSES_STRING) ? object : NO_OBJECT;
}

const char *var_name_of_slot(Query *query, ObjectIndex object, Slot slot, Arena *arena) {
    const Heap *heap = query->heap;
    const FieldHandle *value = heap_field(heap, object, FIELD_VAR_VALUE);
    if (!value || slot != binding_slot(&heap->binding, heap_class_index(heap, object), value)) return NULL;
    const char *space = values_string(query, var_name_string(heap, object, FIELD_VAR_NAMESPACE), LONGEST_NAME,
                                      arena),
               *name =
                   values_string(query, var_name_string(heap, object, FIELD_VAR_NAME), LONGEST_NAME, arena);
    return space && name ? arena_format(arena, "%s/%s", space, name) : NULL;
}
