#include "analyzer/growth/field_names.h"

#include <string.h>

static size_t class_length(const char *field) {
    const char *dot = strrchr(field, '.');
    return dot ? (size_t)(dot - field) : 0;
}

static uint64_t class_key(const char *field) {
    Arena scratch = {0};
    uint64_t key = map_text_key(arena_text_of(&scratch, field, class_length(field)));
    arena_destroy(&scratch);
    return key;
}

static void add_fields(FieldNames *names, uint64_t declarer, Fields fields) {
    for (const Field *field = fields.items; field < fields.items + fields.count; field++)
        if (field->type == HPROF_OBJECT)
            map_put(&names->fields, map_mix(declarer, map_text_key(field->name)), 0);
}

FieldNames field_names_of(const Heap *heap) {
    FieldNames names = {0};
    Arena scratch = {0};
    for (const Class *klass = heap->classes.items; klass < heap->classes.items + heap->classes.count;
         klass++) {
        uint64_t key = map_text_key(heap_stable_name(heap, klass->name, &scratch));
        map_put(&names.classes, key, 0);
        add_fields(&names, key, klass->fields);
        add_fields(&names, key, klass->statics);
    }
    arena_destroy(&scratch);
    return names;
}

void field_names_destroy(FieldNames *names) {
    map_destroy(&names->classes);
    map_destroy(&names->fields);
}

bool field_names_have(const FieldNames *names, const char *field) {
    size_t length = class_length(field);
    return length > 0 && map_has(&names->fields, map_mix(class_key(field), map_text_key(field + length + 1)));
}

bool field_names_have_class_of(const FieldNames *names, const char *field) {
    return map_has(&names->classes, class_key(field));
}

bool field_names_share_class(const char *field, const char *other) {
    return strncmp(field, other, class_length(field) + 1) == 0 && class_length(field) == class_length(other);
}
