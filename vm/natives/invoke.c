// MethodHandleNatives. A resolved MemberName holds its Method or Field in the added field vmTarget.
#include "vm/natives/natives.h"

#include "vm/runtime/method_handles.h"
#include "vm/runtime/resolve.h"

#include <stdio.h>

enum {
    IS_METHOD = 1 << 16,
    IS_CONSTRUCTOR = 1 << 17,
    IS_FIELD = 1 << 18,
    CALLER_SENSITIVE = 1 << 20,
    TRUSTED_FINAL = 1 << 21,
};

static void set_member(Object *member, const Class *owner, const void *target, unsigned flags,
                       ReferenceKind kind) {
    ref_store(member, offsets.MemberName_clazz, owner->mirror);
    FIELD(const void *, member, offsets.MemberName_vmTarget) = target;
    FIELD(uint32_t, member, offsets.MemberName_flags) = flags | kind << MEMBER_KIND_SHIFT;
}

unsigned member_name_flags(const Method *method) {
    return (method->flags & METHOD_MODIFIERS) | (method->name == known.init ? IS_CONSTRUCTOR : IS_METHOD) |
           (method_has_annotation(method, "Ljdk/internal/reflect/CallerSensitive;") ? CALLER_SENSITIVE : 0);
}

// `named` is the class through which the method was found. `exact` means that a call is not dispatched.
static void set_method(Object *member, const Class *named, const Method *method, bool exact) {
    bool inherited_from_interface = class_is_interface(method->owner) && !class_is_interface(named);
    ReferenceKind kind = REF_INVOKE_VIRTUAL;
    if (method->flags & ACC_STATIC)
        kind = REF_INVOKE_STATIC;
    else if (exact || method->flags & ACC_PRIVATE ||
             (!class_is_interface(method->owner) && method->vtable_index < 0))
        kind = REF_INVOKE_SPECIAL;
    else if (class_is_interface(method->owner) && !inherited_from_interface)
        kind = REF_INVOKE_INTERFACE;
    set_member(member, kind == REF_INVOKE_VIRTUAL && inherited_from_interface ? named : method->owner, method,
               member_name_flags(method), kind);
}

void member_name_set_method(Object *member_name, Method *method) {
    set_method(member_name, method->owner, method, false);
}

static void set_field(Object *member, const Field *field, bool setter) {
    ReferenceKind kind = (setter ? REF_PUT_FIELD : REF_GET_FIELD) + !!(field->flags & ACC_STATIC);
    set_member(member, field->owner, field,
               (field->flags & FIELD_MODIFIERS) | IS_FIELD |
                   (field_is_trusted_final(field) ? TRUSTED_FINAL : 0),
               kind);
}

NATIVE(init_member) {
    if (object_class(args[1].ref) == known.Field)
        set_field(args[0].ref, reflected_field(args[1].ref), false);
    else if (!method_handles_is_polymorphic(reflected_method(args[1].ref)))
        member_name_set_method(args[0].ref, reflected_method(args[1].ref));
    return NOTHING;
}

static void print_descriptor(FILE *text, const Object *mirror) {
    const Class *class = mirror_class(mirror);
    if (class->primitive)
        fputc(class->primitive, text);
    else
        fprintf(text, class_is_array(class) ? "%s" : "L%s;", class->name);
}

// Of a Class, a MethodType or a String.
static Symbol descriptor_of(const Object *type) {
    if (object_class(type) == known.String) return string_to_symbol(type);
    char *buffer;
    size_t length;
    FILE *text = open_memstream(&buffer, &length);
    if (!text) memory_exhausted(BUFSIZ);
    if (object_class(type) == known.MethodType) {
        const Object *parameters = ref_load(type, offsets.MethodType_ptypes);
        fputc('(', text);
        for (size_t i = 0; i < (size_t)parameters->length; i++)
            print_descriptor(text, element_load(parameters, i));
        fputc(')', text);
        type = ref_load(type, offsets.MethodType_rtype);
    }
    print_descriptor(text, type);
    fclose(text);
    Symbol descriptor = symbol_of(buffer, length);
    free(buffer);
    return descriptor;
}

static bool resolve_invocable(Thread *thread, Handle member, Class *caller, Class *class, Symbol name,
                              Symbol descriptor) {
    ReferenceKind kind = member_name_kind(*member);
    Method *method = resolve_method_in(thread, NULL, class, name, descriptor);
    if (!method) return false;
    if (name == known.clinit ||
        (method_handles_is_polymorphic(method) && !method_handles_is_primitive(method)))
        return throw_new(thread, "NoSuchMethodError", "method resolution failed");
    if ((kind == REF_INVOKE_STATIC) != !!(method->flags & ACC_STATIC) ||
        (kind == REF_INVOKE_INTERFACE && !class_is_interface(class)))
        return throw_new(thread, "IncompatibleClassChangeError", "Wrong kind of call for method '%s'",
                         method_name(method).text);
    if (method_handles_is_polymorphic(method))
        method = method_handles_primitive(method, descriptor);
    else if (kind == REF_INVOKE_SPECIAL && !(method = resolve_special(thread, caller, class, method)))
        return false;
    set_method(*member, class, method, kind == REF_INVOKE_SPECIAL);
    return true;
}

// Access is checked afterwards, by the class library. The loaders must agree on the member's type.
NATIVE(resolve_member) {
    Object *member = args[0].ref;
    if (member_name_method(member)) return args[0];
    const Object *mirror = ref_load(member, offsets.MemberName_clazz),
                 *text = ref_load(member, offsets.MemberName_name);
    const Object *type = ref_load(member, offsets.MemberName_type);
    if (!mirror || !text || !type) return THROW("IllegalArgumentException", "nothing to resolve");
    Class *class = mirror_class(mirror), *caller = args[1].ref ? mirror_class(args[1].ref) : NULL;
    Symbol name = string_to_symbol(text), descriptor = descriptor_of(type);
    bool speculative = args[3].i;
    if (speculative && !class_find_method(class, name, descriptor) && *descriptor == '(') return NOTHING;
    if (*descriptor == '(') {
        resolve_invocable(thread, &args[0].ref, caller, class, name, descriptor);
    } else {
        const Field *field = resolve_field_in(thread, NULL, class, name, descriptor);
        if (field) set_field(member, field, member_name_kind(member) >= REF_PUT_FIELD);
    }
    if (!thread->exception && caller)
        loader_constrain(thread, caller->loader,
                         mirror_class(ref_load(args[0].ref, offsets.MemberName_clazz))->loader, descriptor);
    return speculative && exception_take(thread) ? NOTHING : args[0];
}

static const Field *field_of(const Object *member) {
    return FIELD(const Field *, member, offsets.MemberName_vmTarget);
}

NATIVE(expand_member) {
    Handle member = &args[0].ref;
    if (!member_name_method(*member) || FIELD(uint32_t, *member, offsets.MemberName_flags) & IS_FIELD)
        return NOTHING;
    const Method *method = member_name_method(*member);
    if (!ref_load(*member, offsets.MemberName_name) &&
        !native_set_new(thread, member, "name", string_new_interned(thread, method->name)))
        return NOTHING;
    if (!ref_load(*member, offsets.MemberName_type))
        native_set_new(thread, member, "type", string_new(thread, method->descriptor));
    return NOTHING;
}

NATIVE(field_offset) {
    return of_int(field_of(args[0].ref)->offset);
}

NATIVE(field_base) {
    return of_class(field_of(args[0].ref)->owner);
}

// For the class library's assertions: an index, negative for a call without dispatch, and what is called or
// read.
NATIVE(describe_member) {
    ReferenceKind kind = member_name_kind(args[0].ref);
    bool is_field = kind <= REF_PUT_STATIC;
    int64_t index = is_field ? (int64_t)field_of(args[0].ref)->offset
                    : kind == REF_INVOKE_VIRTUAL || kind == REF_INVOKE_INTERFACE ? 0
                                                                                 : -2;
    Handle info = handle_new(thread, array_new(thread, known.objects, 2));
    if (*info && native_store_new(thread, info, 0, box_new(thread, 'J', of_int(index))))
        element_store(*info, 1, is_field ? ref_load(args[0].ref, offsets.MemberName_clazz) : args[0].ref);
    return of_ref(*info);
}

NATIVE(set_call_site_target) {
    value_store_volatile(args[0].ref, class_library_field(object_class(args[0].ref), "target")->offset, 'L',
                         args[1]);
    return NOTHING;
}

const Native INVOKE_NATIVES[] = {
    {.name = "java/lang/invoke/MethodHandleNatives"},
    {"init", init_member},
    {"resolve", resolve_member},
    {"expand", expand_member},
    {"objectFieldOffset", field_offset},
    {"staticFieldOffset", field_offset},
    {"staticFieldBase", field_base},
    {"getMemberVMInfo", describe_member},
    {"setCallSiteTargetNormal", set_call_site_target},
    {"setCallSiteTargetVolatile", set_call_site_target},
    {"clearCallSiteContext", native_nothing},
    {"getNamedCon", native_nothing},
    {0},
};
