#include "analyzer/views/object.h"

#include "analyzer/heap/values.h"

#include <string.h>

static DocValue field_value(FieldValue field) {
    if (field.type == HPROF_OBJECT) return doc_address(field.bits);
    if (field.type == HPROF_BOOLEAN) return doc_boolean(field.bits);
    if (field.type == HPROF_DOUBLE)
        return doc_real((union {
                            uint64_t bits;
                            double real;
                        }){field.bits}
                            .real);
    if (field.type == HPROF_FLOAT)
        return doc_real((union {
                            uint32_t bits;
                            float real;
                        }){(uint32_t)field.bits}
                            .real);
    return doc_integer(values_integer(field.type, field.bits));
}

void view_object(DocNode *parent, Heap *heap, ObjectIndex object, ViewOptions options) {
    (void)options;
    Arena arena = {0};
    doc_field(parent, "address", NULL, view_address(heap, object));
    doc_field(parent, "class", NULL, doc_name(heap_class(heap, object)->name));
    if (heap_is_class(heap, object))
        doc_field(parent, "class_object_of", NULL, doc_name(heap->classes.items[object].name));
    doc_field(parent, "shallow", "Shallow", doc_bytes(heap_get(heap, COLUMN_SHALLOW, object)));
    doc_field(parent, "retained", "Retained", doc_bytes(heap_get(heap, COLUMN_RETAINED, object)));
    doc_field(parent, "dominator", "Dominator",
              view_address(heap, heap_above(heap, COLUMN_DOMINATOR, object)));
    doc_field(parent, "reachability", "Reachability",
              doc_text(REACHABILITY_NAMES[heap_reachability(heap, object)]));
    DocNode *section = doc_section(parent, "fields", "Fields");
    FieldValues fields = values_fields(heap, object, &arena);
    for (const FieldValue *field = fields.items; field < fields.items + fields.count; field++)
        doc_field(section, field->name, field->name, field_value(*field));
    arena_destroy(&arena);
}
