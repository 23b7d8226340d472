// Virtual threads, continuations and scoped values, which came with Java 21.
#include "vm/natives/natives.h"

NATIVE(enter) {
    continuation_enter(thread, args[1].i, args[2].i);
    return NOTHING;
}

NATIVE(yield) {
    return of_int(continuation_yield(thread));
}

NATIVE(pinning) {
    return of_int(thread->mount ? continuation_pinning(thread) : PINNED_NOT);
}

NATIVE(pin) {
    if (thread->mount) thread->mount->pins++;
    return NOTHING;
}

NATIVE(unpin) {
    if (thread->mount && !thread->mount->pins) return THROW("IllegalStateException", "not pinned");
    if (thread->mount) thread->mount->pins--;
    return NOTHING;
}

NATIVE(carrier_thread) {
    return of_ref(thread->object);
}

NATIVE(set_current_thread) {
    thread->current = args[1].ref;
    return NOTHING;
}

// No virtual thread is ever unmounted in a monitor, so none needs unblocking.
NATIVE(await_unblocked) {
    vm_lock();
    scheduler_wait(thread, NO_DEADLINE);
    vm_unlock();
    return NOTHING;
}

NATIVE(scoped_value_cache) {
    return of_ref(thread->scoped_values);
}

NATIVE(set_scoped_value_cache) {
    thread->scoped_values = args[0].ref;
    return NOTHING;
}

NATIVE(find_bindings) {
    Frames frames = thread_frames(thread, thread->current);
    FOR_EACH_FRAME (frame, &frames)
        if ((method_is_library(frame->method, "java/lang/ScopedValue$Carrier", "runWith") ||
             method_is_library(frame->method, "java/lang/Thread", "runWith")) &&
            frame->slots[1].ref)
            return frame->slots[1];
    return NOTHING;
}

const Native VIRTUAL_THREAD_NATIVES[] = {
    {.name = "jdk/internal/vm/ContinuationSupport"},
    {"isSupported0", native_true},
    {.name = "jdk/internal/vm/Continuation"},
    {"enterSpecial", enter},
    {"doYield", yield},
    {"isPinned0", pinning},
    {"pin", pin},
    {"unpin", unpin},
    {.name = "java/lang/Thread"},
    {"currentCarrierThread", carrier_thread},
    {"setCurrentThread", set_current_thread},
    {"scopedValueCache", scoped_value_cache},
    {"setScopedValueCache", set_scoped_value_cache},
    {"findScopedValueBindings", find_bindings},
    {"ensureMaterializedForStackWalk", native_nothing},
    {.name = "java/lang/VirtualThread"},
    {"takeVirtualThreadListToUnblock", await_unblocked},
    // These tell debuggers and the flight recorder.
    {"notifyJvmtiStart", native_nothing},
    {"notifyJvmtiEnd", native_nothing},
    {"notifyJvmtiMount", native_nothing},
    {"notifyJvmtiUnmount", native_nothing},
    {"notifyJvmtiHideFrames", native_nothing},
    {"notifyJvmtiDisableSuspend", native_nothing},
    {"postPinnedEvent", native_nothing},
    {0},
};
