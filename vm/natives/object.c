// Object, String, the bits of floating-point numbers, and references.
#include "vm/natives/natives.h"

#include "vm/gc/heap.h"
#include "vm/runtime/monitor.h"

NATIVE(get_class) {
    return of_class(object_class(args[0].ref));
}

NATIVE(identity_hash) {
    return of_int(args[0].ref ? object_hash(thread, args[0].ref) : 0);
}

NATIVE(clone_object) {
    Class *class = object_class(args[0].ref);
    if (!class_is_subtype(class, known.Cloneable) || class->shape == SHAPE_REFERENCE)
        return THROW("CloneNotSupportedException", "%s", class_name(class).text);
    return of_ref(object_clone(thread, &args[0].ref));
}

NATIVE(notify_one) {
    monitor_notify(thread, args[0].ref, false);
    return NOTHING;
}

NATIVE(notify_all) {
    monitor_notify(thread, args[0].ref, true);
    return NOTHING;
}

NATIVE(wait_for_notice) {
    if (args[1].j < 0) return THROW("IllegalArgumentException", "timeout value is negative");
    monitor_wait(thread, &args[0].ref, args[1].j);
    return NOTHING;
}

NATIVE(intern) {
    return of_ref(string_intern(args[0].ref));
}

NATIVE(refers_to) {
    return of_int(ref_load(args[0].ref, offsets.Reference_referent) == args[1].ref);
}

// Not through ref_store, whose snapshot barrier would keep the referent alive.
NATIVE(clear_referent) {
    __atomic_store_n(&FIELD(Ref, args[0].ref, offsets.Reference_referent), 0, __ATOMIC_SEQ_CST);
    return NOTHING;
}

NATIVE(take_pending) {
    vm_lock();
    Object *pending = heap_pending_references;
    heap_pending_references = NULL;
    vm_unlock();
    return of_ref(pending);
}

NATIVE(has_pending) {
    vm_lock();
    bool any = heap_pending_references;
    vm_unlock();
    return of_int(any);
}

NATIVE(await_pending) {
    vm_lock();
    while (!heap_pending_references) scheduler_await(thread, &heap_pending_references);
    vm_unlock();
    return NOTHING;
}

NATIVE(same_bits) {
    return args[0];
}

const Native OBJECT_NATIVES[] = {
    {.name = "java/lang/Object"},
    {"getClass", get_class},
    {"hashCode", identity_hash},
    {"clone", clone_object},
    {"notify", notify_one},
    {"notifyAll", notify_all},
    {"wait", wait_for_notice},
    {.name = "java/lang/System"},
    {"identityHashCode", identity_hash},
    {.name = "java/lang/String"},
    {"intern", intern},
    {.name = "java/lang/Float"},
    {"floatToRawIntBits", same_bits},
    {"intBitsToFloat", same_bits},
    {.name = "java/lang/Double"},
    {"doubleToRawLongBits", same_bits},
    {"longBitsToDouble", same_bits},
    {.name = "java/lang/StringUTF16"},
    {"isBigEndian", native_nothing},
    {.name = "java/lang/ref/Reference"},
    {"refersTo0", refers_to},
    {"clear0", clear_referent},
    {"getAndClearReferencePendingList", take_pending},
    {"hasReferencePendingList", has_pending},
    {"waitForReferencePendingList", await_pending},
    {.name = "java/lang/ref/PhantomReference"},
    {"refersTo0", refers_to},
    {"clear0", clear_referent},
    {.name = "java/lang/ref/Finalizer"},
    {"isFinalizationEnabled", native_true},
    {"reportComplete", native_nothing},
    {0},
};
