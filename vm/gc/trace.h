// What a collector needs from the VM: the references in an object, and the roots.
#pragma once

#include "vm/runtime/loader.h"
#include "vm/runtime/thread.h"

typedef void SlotVisitor(Ref *slot, void *context);
typedef void RootVisitor(Object **root, void *context);

// Forced inline, so that each collector gets a loop with its own visitor compiled in.
#define TRACE_INLINE static inline __attribute__((always_inline))

static inline Ref *referent_slot(const Object *reference) {
    return object_at(reference, offsets.Reference_referent);
}

// Visits the slots that lie from `low` up to `high`, but for a Reference's referent.
TRACE_INLINE void trace_slots_between(Object *object, const Ref *low, const Ref *high, SlotVisitor *visit,
                                      void *context) {
    const Class *class = object_class(object);
    Ref *run = NULL, *run_end = NULL;
    if (class->shape == SHAPE_REF_ARRAY) {
        run = ELEMENTS(Ref, object);
        run_end = run + object->length;
    } else if (class->shape == SHAPE_MIRROR || class->shape == SHAPE_STACK_CHUNK) {
        run = object_at(object, class->instance_size);
        run_end = run + FIELD(uint32_t, object,
                              class->shape == SHAPE_MIRROR ? offsets.Class_vmStaticRefs
                                                           : offsets.StackChunk_vmRefs);
    }
    for (uint32_t i = class->ref_count; i--;) {
        Ref *slot = object_at(object, class->ref_offsets[i]);
        if (!low || (slot >= low && slot < high)) visit(slot, context);
    }
    if (low && run) {
        run = MAX(run, (Ref *)low);
        run_end = MIN(run_end, (Ref *)high);
    }
    for (; run < run_end; run++) visit(run, context);
}

TRACE_INLINE void trace_strong_slots(Object *object, SlotVisitor *visit, void *context) {
    trace_slots_between(object, NULL, NULL, visit, context);
}

TRACE_INLINE void trace_all_slots(Object *object, SlotVisitor *visit, void *context) {
    trace_strong_slots(object, visit, context);
    if (object_class(object)->shape == SHAPE_REFERENCE) visit(referent_slot(object), context);
}

// Visits every root once, those of all class loaders too. Null roots are left out.
void trace_all_roots(RootVisitor *visit, void *context);
// The roots that the VM's C code holds, for a thread and for the VM as a whole. The second include JNI's
// global references.
void trace_native_roots(Thread *thread, RootVisitor *visit, void *context);
void trace_vm_roots(RootVisitor *visit, void *context);
// Replaces each interned string and weak JNI reference by what `survivor` returns, which may be NULL.
void trace_sweep_weak_roots(Object *(*survivor)(Object *object));

// A collection that unloads classes uses the functions below instead. A loader is then live only if something
// reaches it: an instance or a frame of one of its classes, one of its mirrors, or its own object.
void trace_unmark_loaders(void);
void trace_strong_roots(RootVisitor *visit, void *context);
// Visits what a loader holds. A root may be visited more than once.
void trace_loader(Loader *loader, RootVisitor *visit, void *context);

typedef void LoaderVisitor(Loader *loader, void *context);

static inline bool trace_claim_loader(Loader *loader) {
    return !__atomic_load_n(&loader->marked, __ATOMIC_RELAXED) &&
           !__atomic_exchange_n(&loader->marked, true, __ATOMIC_RELAXED);
}

// Marks the loaders that an object keeps alive, and visits those that were not marked before.
TRACE_INLINE void trace_loaders_of(const Object *object, LoaderVisitor *visit, void *context) {
    const Class *class = object_class(object);
    if (trace_claim_loader(class->lifetime)) visit(class->lifetime, context);
    Loader *named = NULL;
    if (class->shape == SHAPE_LOADER)
        named = __atomic_load_n(&FIELD(Loader *, object, offsets.ClassLoader_vmLoader), __ATOMIC_ACQUIRE);
    if (class->shape == SHAPE_MIRROR && mirror_class(object)) named = mirror_class(object)->lifetime;
    if (named && trace_claim_loader(named)) visit(named, context);
}
