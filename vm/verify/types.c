#include "vm/verify/checker.h"

#include "vm/runtime/loader.h"

#include <string.h>

Type type_of_letter(char letter) {
    switch (letter) {
    case 'J': return (Type){.kind = TYPE_LONG};
    case 'F': return (Type){.kind = TYPE_FLOAT};
    case 'D': return (Type){.kind = TYPE_DOUBLE};
    default: return (Type){.kind = TYPE_INT};
    }
}

static Symbol class_name_in(Checker *checker, const char *descriptor) {
    Symbol name = descriptor_class_name(descriptor);
    checker_spend(checker, strlen(name));
    return name;
}

Type type_of_descriptor(Checker *checker, const char *descriptor) {
    return descriptor_type(descriptor) == 'L' ? type_object(class_name_in(checker, descriptor))
                                              : type_of_letter(*descriptor);
}

static Class *load(Checker *checker, Symbol name) {
    if (checker_failed(checker)) return NULL;
    return name == checker->file->name ? checker->class
                                       : loader_require(checker->thread, checker->class->loader, name);
}

static bool holds_references(Symbol name) {
    return *name == '[' && descriptor_type(name + 1) == 'L';
}

static bool is_name_assignable(Checker *checker, Symbol from, Symbol to) {
    if (from == to || to == known.Object->name) return true;
    if (*to == '[')
        return holds_references(from) && holds_references(to) &&
               is_name_assignable(checker, class_name_in(checker, from + 1), class_name_in(checker, to + 1));
    if (*from == '[') return to == known.Cloneable->name || to == known.Serializable->name;
    // Any object passes for an interface, since every call of an interface method checks for itself.
    const Class *target = load(checker, to);
    if (!target || class_is_interface(target)) return target;
    Class *source = load(checker, from);
    return source && class_is_subtype(source, target);
}

bool type_is_assignable(Checker *checker, Type from, Type to) {
    if (to.kind == TYPE_TOP || type_equals(from, to)) return true;
    return to.kind == TYPE_OBJECT &&
           (from.kind == TYPE_NULL ||
            (from.kind == TYPE_OBJECT && is_name_assignable(checker, from.name, to.name)));
}

static Symbol common_supertype(Checker *checker, Symbol a, Symbol b) {
    if (a == b) return a;
    if (holds_references(a) && holds_references(b))
        return descriptor_array_name(
            common_supertype(checker, class_name_in(checker, a + 1), class_name_in(checker, b + 1)));
    if (*a == '[' || *b == '[' || a == known.Object->name || b == known.Object->name)
        return known.Object->name;
    Class *first = load(checker, a), *second = load(checker, b);
    while (first && second && !class_is_subtype(second, first)) first = first->super;
    return first ? first->file.name : known.Object->name;
}

Type type_merge(Checker *checker, Type a, Type b) {
    if (type_equals(a, b) || (a.kind == TYPE_OBJECT && b.kind == TYPE_NULL)) return a;
    if (a.kind == TYPE_NULL && b.kind == TYPE_OBJECT) return b;
    return a.kind == TYPE_OBJECT && b.kind == TYPE_OBJECT
               ? type_object(common_supertype(checker, a.name, b.name))
               : (Type){.kind = TYPE_TOP};
}
