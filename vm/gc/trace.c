#include "vm/gc/trace.h"

#include "vm/gc/heap.h"
#include "vm/interp/interp.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/strings.h"

typedef struct {
    RootVisitor *visit;
    void *context;
} Roots;

static void offer(const Roots *roots, Object **root) {
    if (*root) roots->visit(root, roots->context);
}

static void offer_frame_slot(Object **slot, const Frame *frame, void *roots) {
    (void)frame;
    offer(roots, slot);
}

void trace_native_roots(Thread *thread, RootVisitor *visit, void *context) {
    Roots roots = {visit, context};
    offer(&roots, &thread->exception);
    offer(&roots, &thread->monitor);
    offer(&roots, &thread->scoped_values);
    for (Handle handle = thread->handles; handle < thread->handles_top; handle++) offer(&roots, handle);
    for (size_t i = 0; i < thread->deep_locks.count; i++) offer(&roots, &thread->deep_locks.items[i]);
}

void trace_vm_roots(RootVisitor *visit, void *context) {
    Roots roots = {visit, context};
    offer(&roots, &exceptions_reserve);
    offer(&roots, &heap_pending_references);
    offer(&roots, &loaders.boot_unnamed_module);
    jni_refs_visit_globals(visit, context);
}

void trace_sweep_weak_roots(Object *(*survivor)(Object *object)) {
    string_table_sweep(survivor);
    jni_refs_sweep(survivor);
}

static void offer_all_but_loaders(Roots *roots) {
    for (Thread *thread = threads.first; thread; thread = thread->next) {
        offer(roots, &thread->object);
        offer(roots, &thread->current);
        trace_native_roots(thread, roots->visit, roots->context);
        for (size_t i = 0; i < thread->locals.slots.count; i++) offer(roots, &thread->locals.slots.items[i]);
        frames_visit(thread_all_frames(thread), offer_frame_slot, roots);
    }
    trace_vm_roots(roots->visit, roots->context);
}

static void offer_loader(const Roots *roots, Loader *loader) {
    offer(roots, &loader->object);
    for (Class *class = loader->defined; class; class = class->next_in_lifetime) offer(roots, &class->mirror);
    for (Module *module = loader->modules; module; module = module->next) offer(roots, &module->object);
}

void trace_all_roots(RootVisitor *visit, void *context) {
    Roots roots = {visit, context};
    offer_all_but_loaders(&roots);
    for (Loader *loader = &loaders.boot; loader; loader = loader->next) offer_loader(&roots, loader);
}

void trace_unmark_loaders(void) {
    for (Loader *loader = &loaders.boot; loader; loader = loader->next) loader->marked = loader->permanent;
}

// Another loader's class is kept through a copy of its mirror, since only that loader may update the
// original.
static void offer_foreign(const Roots *roots, const Loader *loader, const Class *class) {
    if (!class || class->lifetime == loader || class->lifetime->permanent) return;
    Object *mirror = __atomic_load_n(&class->mirror, __ATOMIC_RELAXED);
    offer(roots, &mirror);
}

void trace_loader(Loader *loader, RootVisitor *visit, void *context) {
    Roots roots = {visit, context};
    offer_loader(&roots, loader);
    for (size_t i = 0; i < loader->borrowed.count; i++)
        offer_foreign(&roots, loader, loader->borrowed.items[i]);
    for (const Class *class = loader->defined; class; class = class->next_in_lifetime)
        if (class->hidden)
            offer_foreign(&roots, loader, __atomic_load_n(&class->nest_host, __ATOMIC_RELAXED));
}

void trace_strong_roots(RootVisitor *visit, void *context) {
    Roots roots = {visit, context};
    offer_all_but_loaders(&roots);
    for (Loader *loader = &loaders.boot; loader; loader = loader->next)
        if (loader->permanent) trace_loader(loader, visit, context);
    for (const Thread *thread = threads.first; thread; thread = thread->next) {
        FOR_EACH_FRAME (frame, thread) offer_foreign(&roots, NULL, frame->method->owner);
    }
}
