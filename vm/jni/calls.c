// Calls from Java into C: finding a native method's function, and passing its arguments through libffi.
#include "vm/jni/env.h"
#include "vm/jni/jni.h"
#include "vm/runtime/monitor.h"

#include <ffi.h>
#include <stdio.h>

enum { LEADING_ARGUMENTS = 2 }; // The JNIEnv, and the receiver or the class.

struct JniBinding {
    void *function;
    ffi_cif interface;
    const char *parameters; // A letter for each.
};

static ffi_type *ffi_type_of(char type) {
    switch (type) {
    case 'Z': return &ffi_type_uint8;
    case 'B': return &ffi_type_sint8;
    case 'C': return &ffi_type_uint16;
    case 'S': return &ffi_type_sint16;
    case 'I': return &ffi_type_sint32;
    case 'J': return &ffi_type_sint64;
    case 'F': return &ffi_type_float;
    case 'D': return &ffi_type_double;
    case 'V': return &ffi_type_void;
    default: return &ffi_type_pointer;
    }
}

Value jni_narrow(char type, int64_t number) {
    switch (type) {
    case 'Z': return of_int((uint8_t)number != 0);
    case 'B': return of_int((int8_t)number);
    case 'C': return of_int((uint16_t)number);
    case 'S': return of_int((int16_t)number);
    case 'I':
    case 'F': return of_int((int32_t)number);
    default: return of_int(number);
    }
}

static Value call_function(Thread *thread, const Method *method, Value *args, Handle self) {
    JniBinding *binding = method->binding;
    unsigned count = binding->interface.nargs;
    Value values[count], result = NOTHING;
    void *pointers[count];
    values[0] = of_address(&JNI_ENV);
    values[1] = of_address(self);
    args += !(method->flags & ACC_STATIC);
    for (unsigned i = LEADING_ARGUMENTS; i < count; i++) {
        char type = binding->parameters[i - LEADING_ARGUMENTS];
        values[i] = type == 'L' ? of_int((int64_t)jni_ref_of_slot(&args->ref)) : *args;
        args += type_slots(type);
    }
    for (unsigned i = 0; i < count; i++) pointers[i] = &values[i];

    size_t scopes = jni_locals_open(&thread->locals, thread->frame);
    unsigned outer_regions = thread->critical_regions;
    thread->critical_regions = 0;
    scheduler_begin_blocking();
    ffi_call(&binding->interface, FFI_FN(__atomic_load_n(&binding->function, __ATOMIC_RELAXED)), &result,
             pointers);
    if (!thread->critical_regions) scheduler_end_blocking();
    thread->critical_regions = outer_regions;
    if (thread->exception)
        result = NOTHING;
    else
        result = method->result_type == 'L' ? of_ref(OBJECT((JniRef)result.j))
                                            : jni_narrow(method->result_type, result.j);
    jni_locals_close(&thread->locals, scopes);
    return result;
}

NATIVE(call_library) {
    const Method *method = thread->frame->method;
    if (!thread_check_native_stack(thread)) return NOTHING;
    Handle self = method->flags & ACC_STATIC ? &method->owner->mirror : &args[0].ref;
    if (method->flags & ACC_SYNCHRONIZED) monitor_enter(thread, *self);
    Value result = call_function(thread, method, args, self);
    if (method->flags & ACC_SYNCHRONIZED) monitor_exit(thread, *self);
    return result;
}

// StrictMath's functions are plain arithmetic, which takes less time than a call through libffi.
NATIVE(call_arithmetic) {
    const Method *method = thread->frame->method;
    double (*function)(void *, void *, double, double) = method->binding->function;
    return of_double(function(NULL, NULL, args[0].d, args[method->argument_slots - 2].d));
}

static JniBinding *create_binding(const Method *method) {
    Pool *pool = &method->owner->pool;
    unsigned count = descriptor_parameter_count(method->descriptor), index = 0;
    JniBinding *binding = pool_new(pool, 1, sizeof *binding);
    char *letters = pool_new(pool, count + 1, 1);
    ffi_type **types = pool_new(pool, LEADING_ARGUMENTS + count, sizeof *types);
    types[0] = types[1] = &ffi_type_pointer;
    FOR_EACH_PARAMETER (parameter, method->descriptor) {
        letters[index] = descriptor_type(parameter);
        types[LEADING_ARGUMENTS + index++] = ffi_type_of(*parameter);
    }
    binding->parameters = letters;
    ffi_prep_cif(&binding->interface, FFI_DEFAULT_ABI, LEADING_ARGUMENTS + count,
                 ffi_type_of(method->result_type), types);
    return binding;
}

static NativeFunction *bind(Method *method, void *function) {
    JniBinding *fresh = __atomic_load_n(&method->binding, __ATOMIC_ACQUIRE) ? NULL : create_binding(method);
    vm_lock();
    if (!method->binding) __atomic_store_n(&method->binding, fresh, __ATOMIC_RELEASE);
    __atomic_store_n(&method->binding->function, function, __ATOMIC_RELAXED);
    vm_unlock();
    return strcmp(method->owner->name, "java/lang/StrictMath") == 0 ? call_arithmetic : call_library;
}

void jni_bind(Method *method, void *function) {
    if (!natives_find(method))
        __atomic_store_n(&method->native, function ? bind(method, function) : NULL, __ATOMIC_RELEASE);
}

// As the specification's "Resolving Native Method Names" has it. The text is in modified UTF-8.
static void mangle(FILE *name, const char *text, const char *end) {
    for (const uint8_t *at = (const uint8_t *)text; at < (const uint8_t *)end;) {
        unsigned unit = *at++;
        int more = (unit >= 0xc0) + (unit >= 0xe0);
        if (more) unit &= 0x3fU >> more;
        while (more--) unit = unit << 6 | (*at++ & 0x3f);
        if ((unit >= '0' && unit <= '9') || ((unit | 0x20) >= 'a' && (unit | 0x20) <= 'z'))
            fputc((int)unit, name);
        else if (unit == '/')
            fputc('_', name);
        else if (unit == '_' || unit == ';' || unit == '[')
            fprintf(name, "_%d", unit == '_' ? 1 : unit == ';' ? 2 : 3);
        else
            fprintf(name, "_0%04x", unit);
    }
}

static void *find_function(const Method *method, bool with_parameters) {
    char *text;
    size_t size;
    FILE *name = open_memstream(&text, &size);
    if (!name) memory_exhausted(BUFSIZ);
    fputs("Java_", name);
    mangle(name, method->owner->name, strchr(method->owner->name, '\0'));
    fputc('_', name);
    mangle(name, method->name, strchr(method->name, '\0'));
    if (with_parameters) {
        fputs("__", name);
        mangle(name, method->descriptor + 1, descriptor_result(method->descriptor) - 1);
    }
    fclose(name);
    void *function = libraries_find(method->owner->loader, text);
    free(text);
    return function;
}

NativeFunction *jni_find_native(Method *method) {
    NativeFunction *own = natives_find(method);
    if (own) return own;
    void *function = find_function(method, false);
    if (!function) function = find_function(method, true);
    return function ? bind(method, function) : NULL;
}
