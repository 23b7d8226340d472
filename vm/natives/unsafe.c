// jdk.internal.misc.Unsafe. An access names an object (or null) in args[1] and an offset (or address) in
// args[2].
#include "vm/natives/natives.h"

#include "vm/runtime/options.h"

static void *place(const Value *object_and_offset) {
    return object_at(history_use(object_and_offset[0].ref), (size_t)object_and_offset[1].j);
}

// Plain accesses need not be aligned.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define ACCESSORS(name, Type)                                                                                \
    NATIVE(get_##name) {                                                                                     \
        Type value;                                                                                          \
        memcpy(&value, place(args + 1), sizeof value);                                                       \
        return of_int(value);                                                                                \
    }                                                                                                        \
    NATIVE(put_##name) {                                                                                     \
        memcpy(place(args + 1), &(Type){(Type)args[4].j}, sizeof(Type));                                     \
        return NOTHING;                                                                                      \
    }                                                                                                        \
    NATIVE(get_##name##_volatile) {                                                                          \
        return of_int(__atomic_load_n((Type *)place(args + 1), __ATOMIC_SEQ_CST));                           \
    }                                                                                                        \
    NATIVE(put_##name##_volatile) {                                                                          \
        __atomic_store_n((Type *)place(args + 1), (Type)args[4].j, __ATOMIC_SEQ_CST);                        \
        return NOTHING;                                                                                      \
    }
// NOLINTEND(bugprone-macro-parentheses)

ACCESSORS(byte, int8_t)
ACCESSORS(char, uint16_t)
ACCESSORS(short, int16_t)
ACCESSORS(int, int32_t)
ACCESSORS(long, int64_t)

NATIVE(get_boolean) {
    return of_int(__atomic_load_n((uint8_t *)place(args + 1), __ATOMIC_SEQ_CST) != 0);
}

// The slot may be a Reference's referent.
NATIVE(get_reference) {
    return of_ref(snapshot_keep(ref_load(history_use(args[1].ref), (size_t)args[2].j)));
}

NATIVE(put_reference) {
    ref_store(history_use(args[1].ref), (size_t)args[2].j, args[4].ref);
    return NOTHING;
}

NATIVE(put_reference_volatile) {
    value_store_volatile(history_use(args[1].ref), (size_t)args[2].j, 'L', args[4]);
    return NOTHING;
}

NATIVE(exchange_reference) {
    return of_ref(
        ref_compare_exchange(history_use(args[1].ref), (size_t)args[2].j, args[4].ref, args[5].ref));
}

NATIVE(exchange_int) {
    return of_int(__sync_val_compare_and_swap((int32_t *)place(args + 1), args[4].i, args[5].i));
}

NATIVE(exchange_long) {
    return of_int(__sync_val_compare_and_swap((int64_t *)place(args + 1), args[4].j, args[6].j));
}

NATIVE(set_reference) {
    return of_int(exchange_reference(thread, args).ref == args[4].ref);
}

NATIVE(set_int) {
    return of_int(exchange_int(thread, args).j == args[4].j);
}

NATIVE(set_long) {
    return of_int(exchange_long(thread, args).j == args[4].j);
}

NATIVE(fence) {
    __sync_synchronize();
    return NOTHING;
}

NATIVE(allocate_memory) {
    return of_address(native_memory_resize(NULL, (size_t)args[1].j));
}

NATIVE(reallocate_memory) {
    return of_address(native_memory_resize(native_address(args[1]), (size_t)args[3].j));
}

NATIVE(free_memory) {
    native_memory_free(native_address(args[1]));
    return NOTHING;
}

NATIVE(set_memory) {
    memset(place(args + 1), args[6].i, (size_t)args[4].j);
    return NOTHING;
}

NATIVE(copy_memory) {
    memmove(place(args + 4), place(args + 1), (size_t)args[7].j);
    return NOTHING;
}

NATIVE(copy_swapped) {
    copy_memory(thread, args);
    size_t size = (size_t)args[9].j;
    for (char *element = place(args + 4), *end = element + args[7].j; element < end; element += size)
        for (char *low = element, *high = element + size - 1; low < high; low++, high--) {
            char byte = *low;
            *low = *high;
            *high = byte;
        }
    return NOTHING;
}

static Value offset_of_reflected(Thread *thread, const Object *object, bool is_static) {
    const Field *field = reflected_field(object);
    return !!(field->flags & ACC_STATIC) == is_static ? of_int(field->offset)
                                                      : THROW("IllegalArgumentException", NULL);
}

NATIVE(instance_field_offset) {
    return offset_of_reflected(thread, args[1].ref, false);
}

NATIVE(static_field_offset) {
    return offset_of_reflected(thread, args[1].ref, true);
}

NATIVE(static_field_base) {
    return of_class(reflected_field(args[1].ref)->owner);
}

NATIVE(named_field_offset) {
    const Field *field = class_declared_field(mirror_class(args[1].ref), string_to_symbol(args[2].ref), NULL);
    return field ? of_int(field->offset) : THROW("InternalError", NULL);
}

NATIVE(array_base) {
    return of_int(ARRAY_HEADER);
}

NATIVE(array_scale) {
    return of_int(1 << mirror_class(args[1].ref)->element_shift);
}

NATIVE(needs_initializing) {
    return of_int(!class_is_initialized(mirror_class(args[1].ref)));
}

NATIVE(initialize) {
    class_initialize(thread, mirror_class(args[1].ref));
    return NOTHING;
}

NATIVE(allocate_instance) {
    return args[1].ref ? of_ref(native_allocate_instance(thread, mirror_class(args[1].ref)))
                       : THROW_NULL_POINTER();
}

NATIVE(throw_exception) {
    thread->exception = args[1].ref;
    return args[1].ref ? NOTHING : THROW_NULL_POINTER();
}

NATIVE(load_average) {
    return of_int(vm_options.deterministic ? -1 : getloadavg(ELEMENTS(double, args[1].ref), args[2].i));
}

typedef struct {
    const Object *scope;
    const Class *accessor;
    bool in_use;
} ScopeSearch;

static void find_scope(Object **slot, const Frame *frame, void *context) {
    ScopeSearch *search = context;
    search->in_use |= *slot == search->scope && frame->method->owner == search->accessor;
}

// The scope is marked as closed already, so only accesses that are past their check have to end before its
// memory is freed.
NATIVE(close_scope) {
    for (;;) {
        world_stop();
        ScopeSearch search = {args[1].ref, thread->frame->method->owner, false};
        for (const Thread *other = threads.first; other; other = other->next)
            if (other != thread) frames_visit(thread_all_frames(other), find_scope, &search);
        world_resume();
        if (!search.in_use) return of_int(true);
        scheduler_yield(thread);
    }
}

// clang-format off
#define ACCESSOR_ROWS(Name, name) \
    {"get" #Name, get_##name}, {"put" #Name, put_##name}, \
    {"get" #Name "Volatile", get_##name##_volatile}, {"put" #Name "Volatile", put_##name##_volatile}
// clang-format on

const Native UNSAFE_NATIVES[] = {
    {.name = "jdk/internal/misc/Unsafe"},
    ACCESSOR_ROWS(Byte, byte),
    ACCESSOR_ROWS(Char, char),
    ACCESSOR_ROWS(Short, short),
    ACCESSOR_ROWS(Int, int),
    ACCESSOR_ROWS(Float, int),
    ACCESSOR_ROWS(Long, long),
    ACCESSOR_ROWS(Double, long),
    {"getBoolean", get_boolean},
    {"getBooleanVolatile", get_boolean},
    {"putBoolean", put_byte},
    {"putBooleanVolatile", put_byte_volatile},
    {"getReference", get_reference},
    {"getReferenceVolatile", get_reference},
    {"putReference", put_reference},
    {"putReferenceVolatile", put_reference_volatile},
    {"compareAndExchangeReference", exchange_reference},
    {"compareAndExchangeInt", exchange_int},
    {"compareAndExchangeLong", exchange_long},
    {"compareAndSetReference", set_reference},
    {"compareAndSetInt", set_int},
    {"compareAndSetLong", set_long},
    {"loadFence", fence},
    {"storeFence", fence},
    {"fullFence", fence},
    {"allocateMemory0", allocate_memory},
    {"reallocateMemory0", reallocate_memory},
    {"freeMemory0", free_memory},
    {"setMemory0", set_memory},
    {"copyMemory0", copy_memory},
    {"copySwapMemory0", copy_swapped},
    {"objectFieldOffset0", instance_field_offset},
    {"objectFieldOffset1", named_field_offset},
    {"staticFieldOffset0", static_field_offset},
    {"staticFieldBase0", static_field_base},
    {"arrayBaseOffset0", array_base},
    {"arrayIndexScale0", array_scale},
    {"shouldBeInitialized0", needs_initializing},
    {"ensureClassInitialized0", initialize},
    {"allocateInstance", allocate_instance},
    {"throwException", throw_exception},
    {"getLoadAverage0", load_average},
    {.name = "jdk/internal/misc/ScopedMemoryAccess"},
    {"closeScope0", close_scope},
    {.name = "java/util/concurrent/atomic/AtomicLong"},
    {"VMSupportsCS8", native_true},
    {0},
};
