// Resolution of symbolic references (JVMS 5.4.3), with access control. Results and failures are remembered.
#pragma once

#include "vm/runtime/class.h"

Class *resolve_class(Thread *thread, Class *from, unsigned index);
Field *resolve_field(Thread *thread, Class *from, unsigned index);
// For a signature-polymorphic method, the result is its declaration.
Method *resolve_method(Thread *thread, Class *from, unsigned index);
// A string, method type, method handle or dynamic constant. Returns its place for class_kept, or 0.
uint32_t resolve_kept_constant(Thread *thread, Class *from, unsigned index);
// Any loadable constant as an object, with numbers boxed.
Object *resolve_boxed_constant(Thread *thread, Class *from, unsigned index);

// The same lookups by name. A NULL `from` skips access control.
Field *resolve_field_in(Thread *thread, Class *from, Class *class, Symbol name, Symbol descriptor);
Method *resolve_method_in(Thread *thread, Class *from, Class *class, Symbol name, Symbol descriptor);
// What invokespecial runs when code in `from` names a method of `named`.
Method *resolve_special(Thread *thread, Class *from, Class *named, Method *method);

bool resolve_check_class_access(Thread *thread, Class *from, Class *class);
Class *resolve_nest_host(Thread *thread, Class *class);
// Whether a list of classes, such as NestMembers, is present in `class` and names `member`.
bool resolve_lists_class(const Class *class, const char *attribute, const Class *member);
