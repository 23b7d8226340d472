// StrictMath's natives, and the bits of floating-point numbers.
#include "vm/natives/natives.h"

#include "vm/runtime/options.h"

#include <dlfcn.h>

// StrictMath promises the very bits of one implementation, which the C library's functions do not give. So
// these few come from the JDK's own libjava. They are plain arithmetic, and ignore their two JNI arguments.
static void *strict_function(Thread *thread, const char *name) {
    // libjava will not load without the symbols of libjvm, which is mapped for that and never started.
    dlopen(symbol_format("%s/lib/server/libjvm.so", vm_options.java_home), RTLD_LAZY);
    void *library = dlopen(symbol_format("%s/lib/libjava.so", vm_options.java_home), RTLD_LAZY);
    void *function = library ? dlsym(library, symbol_format("Java_java_lang_StrictMath_%s", name)) : NULL;
    return function ? function
                    : THROW_NULL(thread, "UnsatisfiedLinkError", "StrictMath.%s: %s", name, dlerror());
}

static Value call_strict(Thread *thread, const Value *args, void **cache) {
    const Method *method = thread->frame->method;
    void *function = __atomic_load_n(cache, __ATOMIC_ACQUIRE);
    if (!function) {
        if (!(function = strict_function(thread, method->name))) return NOTHING;
        __atomic_store_n(cache, function, __ATOMIC_RELEASE);
    }
    if (method->argument_slots == 2)
        return of_double(((double (*)(void *, void *, double))function)(NULL, NULL, args[0].d));
    return of_double(
        ((double (*)(void *, void *, double, double))function)(NULL, NULL, args[0].d, args[2].d));
}

// clang-format off
#define FUNCTIONS(X) \
    X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(atan2) X(sinh) X(cosh) X(tanh) \
    X(log) X(log10) X(log1p) X(expm1) X(sqrt) X(IEEEremainder)
#define DEFINE(name) NATIVE(strict_##name) { static void *cache; return call_strict(thread, args, &cache); }
#define ROW(name) {#name, strict_##name},
// clang-format on

FUNCTIONS(DEFINE)

NATIVE(same_bits) {
    return args[0];
}

const Native MATH_NATIVES[] = {
    {.name = "java/lang/Float"},        {"floatToRawIntBits", same_bits},
    {"intBitsToFloat", same_bits},      {.name = "java/lang/Double"},
    {"doubleToRawLongBits", same_bits}, {"longBitsToDouble", same_bits},
    {.name = "java/lang/StrictMath"},   FUNCTIONS(ROW){0},
};
