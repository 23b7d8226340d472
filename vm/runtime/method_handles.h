// The VM's side of java.lang.invoke. The class library builds call sites out of LambdaForms, and the VM
// supplies the few primitives that they end in: invokeBasic and the linkTo methods.
#pragma once

#include "vm/runtime/class.h"

// A linked invokedynamic or signature-polymorphic call: a static method, and maybe one more argument for it.
typedef struct {
    Method *adapter;
    Class *owner;
    uint32_t appendix; // A place for class_kept, or 0.
} CallLink;

static inline Method *member_name_method(const Object *member_name) {
    return FIELD(Method *, member_name, offsets.MemberName_vmTarget);
}

enum { MEMBER_KIND_SHIFT = 24 };

static inline ReferenceKind member_name_kind(const Object *member_name) {
    return FIELD(uint32_t, member_name, offsets.MemberName_flags) >> MEMBER_KIND_SHIFT & 15;
}

bool method_handles_is_polymorphic(const Method *method);
// Whether a polymorphic method is one of the primitives.
bool method_handles_is_primitive(const Method *method);
// A primitive as a method with this descriptor.
Method *method_handles_primitive(const Method *declared, Symbol descriptor);

Object *method_handles_type(Thread *thread, Class *from, const char *descriptor);
Object *method_handles_constant(Thread *thread, Class *from, unsigned index);
Object *method_handles_dynamic_constant(Thread *thread, Class *from, unsigned index);
bool method_handles_link_call_site(Thread *thread, Class *from, unsigned index, CallLink *link);
bool method_handles_link_invoker(Thread *thread, Class *from, unsigned index, const Method *declared,
                                 CallLink *link);
// Class[] for the parameters of a descriptor.
Object *method_handles_parameter_types(Thread *thread, Class *from, const char *descriptor);
