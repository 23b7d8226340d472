// The knowledge, resolved against the classes of one dump. Each field that a pack names becomes a handle, in
// the class that declares it, so a subclass's field of the same name is never taken for it. A binding never
// changes, so threads may share it.
#pragma once

#include "analyzer/knowledge/knowledge.h"
#include "analyzer/store/classes.h"

// One field of one class. An instance has its own class's fields first and its superclasses' after them, so
// the distance from the end is the same in every subclass.
typedef struct {
    ClassIndex declarer;
    uint32_t index; // among the declarer's fields, or its statics
    HprofType type;
    bool is_static, is_referent;
    uint32_t references_from_end; // with itself; for a static, the references before it
    uint32_t bytes_from_end;      // in the dump's record
} FieldHandle;

typedef struct {
    FieldSet set;
    FieldHandle handle;
} BoundField;

// What the packs say of one class itself, in their order.
typedef struct Traits {
    ClassIndex klass;
    const struct Traits *inherited; // of the nearest superclass that has any
    const ClassSet *sets;
    const BoundField *fields;
    uint32_t set_count, field_count;
} Traits;

typedef struct {
    const Traits *traits;       // its own or else inherited; may be NULL
    uint32_t references, bytes; // of an instance's fields, inherited ones included
} BoundClass;

typedef struct {
    const Classes *classes;
    unsigned id_bytes;
    BoundClass *of_class;
    ClassIndex *first_declarers; // by FieldSet
} Binding;

Binding binding_create(const Knowledge *knowledge, const Classes *classes, unsigned id_bytes, Arena *arena);

// Whether the class or one of its superclasses is in the set.
bool binding_is(const Binding *binding, ClassIndex klass, ClassSet set);
// The field of the set that the class declares or, unless it is static, inherits. NULL if there is none.
const FieldHandle *binding_field(const Binding *binding, ClassIndex klass, FieldSet set, bool is_static);
// Whether the field at that place in its declarer is in the set.
bool binding_has_field(const Binding *binding, FieldSet set, ClassIndex declarer, const Field *field);
// The first class that declares a field of the set, or NO_CLASS. Other loaders may have defined it too.
static inline ClassIndex binding_declarer(const Binding *binding, FieldSet set) {
    return binding->first_declarers[set];
}
// The next such class after `klass`, or NO_CLASS.
ClassIndex binding_next_declarer(const Binding *binding, FieldSet set, ClassIndex klass);

// For a field that was found by looking through a class, rather than named by a pack.
FieldHandle binding_handle(const Binding *binding, ClassIndex declarer, const Field *field);

// The slot of a reference field in an instance of that class, or of a static one.
static inline Slot binding_slot(const Binding *binding, ClassIndex klass, const FieldHandle *field) {
    return SLOT_FIRST + (field->is_static ? field->references_from_end
                                          : binding->of_class[klass].references - field->references_from_end);
}
