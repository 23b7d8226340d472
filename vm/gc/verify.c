#include "vm/gc/collector.h"

#include "vm/gc/space.h"
#include "vm/gc/trace.h"
#include "vm/runtime/options.h"

static struct {
    Bitmap objects;
    const char *when;
    const Object *holder;
} check;

_Noreturn static void fail(const char *problem, const void *address) {
    vm_fatal("the heap is corrupt %s a collection: %s %p, in %s %p", check.when, problem, address,
             check.holder ? object_class(check.holder)->name : "a root", (const void *)check.holder);
}

static void list_object(Object *object, void *context) {
    (void)context;
    uintptr_t class = object->class_bits;
    if (class < CLASS_SPACE_START || class >= HEAP_START || (class - CLASS_SPACE_START) % sizeof(Class) ||
        !object_class(object)->name || object->mark & MARK_FORWARDED)
        fail("bad header at", object);
    bitmap_set(check.objects, object, false);
}

static void unlist_object(Object *object, void *context) {
    (void)context;
    *bitmap_word(check.objects, object) = 0;
}

static Object *check_target(Object *target) {
    uintptr_t offset = (uintptr_t)target - HEAP_START;
    if (offset >= vm_options.max_heap || offset % OBJECT_ALIGNMENT || !bitmap_has(check.objects, target))
        fail("no object at", target);
    return target;
}

static void check_root(Object **root, void *context) {
    (void)context;
    check_target(*root);
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is a SlotVisitor.
static void check_slot(Ref *slot, void *context) {
    (void)context;
    if (!*slot) return;
    const Object *target = check_target(ref_decode(*slot));
    if (chunk_flags(slot) & CHUNK_OLD && chunk_flags(target) & CHUNK_YOUNG && !*card_of(slot))
        fail("a clean card points to young", target);
}

static void check_object(Object *object, void *context) {
    check.holder = object;
    trace_all_slots(object, check_slot, context);
}

void heap_verify(const char *when) {
    if (!check.objects.words)
        check.objects.words = heap_side_table(vm_options.max_heap / BITMAP_SPAN * sizeof(uint64_t));
    check.when = when;
    check.holder = NULL;
    heap_walk(list_object, NULL);
    trace_all_roots(check_root, NULL);
    trace_sweep_weak_roots(check_target);
    heap_walk(check_object, NULL);
    heap_walk(unlist_object, NULL);
}
