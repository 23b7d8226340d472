#include "analyzer/knowledge/binding.h"

#include <string.h>

typedef struct {
    const Knowledge *knowledge;
    Binding *binding;
    Arena *arena;
    bool *is_bound;
    ARRAY(ClassSet) sets;
    ARRAY(BoundField) fields;
} Binder;

static bool is_among(Fields fields, const Field *field) {
    return (uintptr_t)field - (uintptr_t)fields.items < fields.count * sizeof *field;
}

static FieldHandle locate(const Binding *binding, ClassIndex declarer, const Field *field) {
    const Class *klass = &binding->classes->items[declarer];
    FieldHandle handle = {
        .declarer = declarer, .type = field->type, .is_static = is_among(klass->statics, field)};
    const Field *first = handle.is_static ? klass->statics.items : klass->fields.items;
    handle.index = (uint32_t)(field - first);
    uint32_t references = 0, bytes = 0;
    for (const Field *before = first; before < field; before++) {
        references += before->type == HPROF_OBJECT;
        bytes += hprof_type_bytes(before->type, binding->id_bytes);
    }
    const BoundClass *bound = &binding->of_class[declarer];
    handle.references_from_end = handle.is_static ? references : bound->references - references;
    handle.bytes_from_end = handle.is_static ? 0 : bound->bytes - bytes;
    return handle;
}

FieldHandle binding_handle(const Binding *binding, ClassIndex declarer, const Field *field) {
    FieldHandle handle = locate(binding, declarer, field);
    handle.is_referent = binding_has_field(binding, FIELD_REFERENT, declarer, field);
    return handle;
}

// Scala puts the class's name before a private field that an inner class uses: "com$acme$Cache$$size".
static int find_instance_field(Fields fields, const char *name) {
    int place = fields_find(fields, name);
    for (uint32_t i = 0; place < 0 && i < fields.count; i++) {
        const char *mark = strstr(fields.items[i].name, "$$");
        if (mark && strcmp(mark + 2, name) == 0) place = (int)i;
    }
    return place;
}

static void bind_mentions(Binder *binder, ClassIndex index, const char *name) {
    const Class *klass = &binder->binding->classes->items[index];
    const Mention *mentions = binder->knowledge->mentions.items;
    uint64_t first = map_get(&binder->knowledge->first_mentions, map_text_key(name));
    for (uint32_t at = first == MAP_MISSING ? 0 : (uint32_t)first; at; at = mentions[at].next) {
        const Mention *mention = &mentions[at];
        if (!mention->field) {
            ARRAY_PUSH(&binder->sets, (ClassSet)mention->set);
            continue;
        }
        int place = find_instance_field(klass->fields, mention->field);
        Fields fields = place < 0 ? klass->statics : klass->fields;
        if (place < 0 && (place = fields_find(fields, mention->field)) < 0) continue;
        ARRAY_PUSH(&binder->fields,
                   (BoundField){mention->set, locate(binder->binding, index, &fields.items[place])});
        ClassIndex *declarer = &binder->binding->first_declarers[mention->set];
        *declarer = MIN(*declarer, index);
    }
}

static const Traits *make_traits(Binder *binder, ClassIndex index, const Traits *inherited) {
    BoundField *fields =
        arena_copy(binder->arena, binder->fields.items, binder->fields.count, sizeof *fields);
    for (size_t i = 0; i < binder->fields.count; i++)
        for (size_t k = 0; fields[i].set == FIELD_REFERENT && k < binder->fields.count; k++)
            fields[k].handle.is_referent |=
                !fields[k].handle.is_static && fields[k].handle.index == fields[i].handle.index;
    Traits traits = {index,
                     inherited,
                     arena_copy(binder->arena, binder->sets.items, binder->sets.count, sizeof(ClassSet)),
                     fields,
                     (uint32_t)binder->sets.count,
                     (uint32_t)binder->fields.count};
    return arena_copy(binder->arena, &traits, 1, sizeof traits);
}

// It recurses as deep as the superclasses go, which is limited.
static const BoundClass *bind_class(Binder *binder, ClassIndex index) {
    Binding *binding = binder->binding;
    BoundClass *bound = &binding->of_class[index];
    if (binder->is_bound[index]) return bound;
    binder->is_bound[index] = true;
    const Class *klass = &binding->classes->items[index];
    if (klass->super < binding->classes->count) *bound = *bind_class(binder, klass->super);
    for (uint32_t i = 0; i < klass->fields.count; i++) {
        bound->references += klass->fields.items[i].type == HPROF_OBJECT;
        bound->bytes += hprof_type_bytes(klass->fields.items[i].type, binding->id_bytes);
    }
    binder->sets.count = binder->fields.count = 0;
    bind_mentions(binder, index, klass->name);
    for (size_t i = 0; !klass->element_type && i < binder->knowledge->prefixes.count; i++) {
        const char *prefix = binder->knowledge->prefixes.items[i], *letter = prefix, *own = klass->name;
        while (*letter == *own && *own) letter++, own++;
        if (*letter == '*') bind_mentions(binder, index, prefix);
    }
    if (binder->sets.count + binder->fields.count > 0)
        bound->traits = make_traits(binder, index, bound->traits);
    return bound;
}

Binding binding_create(const Knowledge *knowledge, const Classes *classes, unsigned id_bytes, Arena *arena) {
    Binding binding = {classes, id_bytes, arena_new(arena, classes->count, sizeof(BoundClass)),
                       arena_new(arena, knowledge->field_set_count, sizeof(ClassIndex))};
    for (uint32_t i = 0; i < knowledge->field_set_count; i++) binding.first_declarers[i] = NO_CLASS;
    Binder binder = {.knowledge = knowledge,
                     .binding = &binding,
                     .arena = arena,
                     .is_bound = memory_new(classes->count, sizeof(bool))};
    for (ClassIndex i = 0; i < classes->count; i++) bind_class(&binder, i);
    free(binder.is_bound);
    free(binder.sets.items);
    free(binder.fields.items);
    return binding;
}

bool binding_is(const Binding *binding, ClassIndex klass, ClassSet set) {
    for (const Traits *traits = binding->of_class[klass].traits; traits; traits = traits->inherited)
        for (uint32_t i = 0; i < traits->set_count; i++)
            if (traits->sets[i] == set) return true;
    return false;
}

const FieldHandle *binding_field(const Binding *binding, ClassIndex klass, FieldSet set, bool is_static) {
    for (const Traits *traits = binding->of_class[klass].traits;
         traits && (!is_static || traits->klass == klass); traits = traits->inherited)
        for (const BoundField *field = traits->fields; field < traits->fields + traits->field_count; field++)
            if (field->set == set && field->handle.is_static == is_static) return &field->handle;
    return NULL;
}

bool binding_has_field(const Binding *binding, FieldSet set, ClassIndex declarer, const Field *field) {
    const Traits *traits = binding->of_class[declarer].traits;
    const Class *klass = &binding->classes->items[declarer];
    for (uint32_t i = 0; traits && traits->klass == declarer && i < traits->field_count; i++) {
        const FieldHandle *handle = &traits->fields[i].handle;
        if (traits->fields[i].set == set &&
            &(handle->is_static ? klass->statics : klass->fields).items[handle->index] == field)
            return true;
    }
    return false;
}

ClassIndex binding_next_declarer(const Binding *binding, FieldSet set, ClassIndex klass) {
    while (++klass < binding->classes->count) {
        const Traits *traits = binding->of_class[klass].traits;
        for (uint32_t i = 0; traits && traits->klass == klass && i < traits->field_count; i++)
            if (traits->fields[i].set == set) return klass;
    }
    return NO_CLASS;
}
