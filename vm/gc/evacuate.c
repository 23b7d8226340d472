#include "vm/gc/evacuate.h"

#include "base/workers.h"
#include "vm/gc/history.h"
#include "vm/gc/mark.h"
#include "vm/gc/references.h"
#include "vm/gc/space.h"
#include "vm/runtime/options.h"
#include "vm/runtime/scheduler.h"

enum { BUFFER_SIZE = 16 << 10, SLOTS_PER_CLAIM = 256 };

typedef struct {
    char *top, *end;
    bool exhausted;
} Buffer;

typedef struct {
    Object *object;
    uint64_t mark;
} Stranded;

typedef struct {
    _Alignas(64) ObjectList grey;
    Buffer survivor, old;
    ObjectList discovered;
    ARRAY(Stranded) stranded;
    size_t promoted, bytes_of_age[MAX_AGE + 1];
} Copier;

static struct {
    Evacuation plan; // A copy, so that the inner loop finds its settings without a pointer.
    Copier copiers[MAX_GC_THREADS];
    WorkPool pool;
    size_t slots_claimed;
    bool shared, discovering;
} copying = {.pool = WORK_POOL_EMPTY};

static Copier *const first = copying.copiers;

static void retire(Buffer *buffer, const Destination *destination) {
    if (buffer->top < buffer->end) destination->give_back(buffer->top, buffer->end);
    buffer->top = buffer->end = NULL;
}

static char *refill(Buffer *buffer, const Destination *destination, size_t size) {
    if (buffer->exhausted || !destination->allocate) return NULL;
    if (copying.shared && size > BUFFER_SIZE / 16) return destination->allocate(size, NULL);
    retire(buffer, destination);
    size_t buffer_size = BUFFER_SIZE;
    char *start = destination->allocate(size, &buffer_size);
    if (start) *buffer = (Buffer){.top = start + size, .end = start + buffer_size};
    buffer->exhausted = !start && size <= BUFFER_SIZE / 256;
    return start;
}

static inline char *take(Buffer *buffer, const Destination *destination, size_t size) {
    if (size > (size_t)(buffer->end - buffer->top)) return refill(buffer, destination, size);
    buffer->top += size;
    return buffer->top - size;
}

static inline Object *forwarded_to(uint64_t mark) {
    return (Object *)(mark - MARK_FORWARDED);
}

// False if another thread forwarded the object first; `mark` then says where to.
static inline bool forward(Object *object, uint64_t *mark, const Object *copy) {
    uint64_t forwarded = (uintptr_t)copy | MARK_FORWARDED;
    uint64_t expected = *mark;
    if (copying.shared)
        *mark = __sync_val_compare_and_swap(&object->mark, expected, forwarded);
    else
        object->mark = forwarded;
    return *mark == expected;
}

static Object *strand(Copier *copier, Object *object, uint64_t mark) {
    if (!forward(object, &mark, object)) return forwarded_to(mark);
    ARRAY_PUSH(&copier->stranded, (Stranded){object, mark});
    ARRAY_PUSH(&copier->grey, object);
    return object;
}

static inline void copy_body(Object *copy, const Object *object, size_t size) {
    uint64_t *to = (uint64_t *)copy;
    const uint64_t *from = (const uint64_t *)object;
    if (size > 5 * sizeof *to) {
        memcpy(to + 1, from + 1, size - sizeof *to);
        return;
    }
    // Most objects are this small, and these moves overlap instead of branching on the size.
    size_t last = size / sizeof *to - 1, middle = (last + 1) / 2, late = last - (last > 1);
    to[1] = from[1], to[middle] = from[middle], to[late] = from[late], to[last] = from[last];
}

static inline Object *copy_object(Copier *copier, Object *object, uint64_t mark) {
    size_t size = object_size(object);
    unsigned age = (mark & MARK_AGE) >> MARK_AGE_SHIFT;
    bool young = age < copying.plan.tenuring_threshold && !(chunk_flags(object) & CHUNK_OLD);
    Object *copy = young ? (Object *)take(&copier->survivor, &copying.plan.survivor, size) : NULL;
    young = copy != NULL;
    if (!young && !(copy = (Object *)take(&copier->old, &copying.plan.old, size)))
        return strand(copier, object, mark);
    bool ages = young && age < MAX_AGE;
    copy->mark = mark + ((uint64_t)ages << MARK_AGE_SHIFT);
    copy_body(copy, object, size);
    if (!forward(object, &mark, copy)) {
        (young ? copying.plan.survivor : copying.plan.old).give_back((char *)copy, (char *)copy + size);
        return forwarded_to(mark);
    }
    if (young) {
        copier->bytes_of_age[age + ages] += size;
    } else {
        copier->promoted += size;
        mark_new_old_object(copy, copying.shared);
    }
    history_move(object, copy);
    if (object_class(copy)->shape != SHAPE_PRIMITIVE_ARRAY) ARRAY_PUSH(&copier->grey, copy);
    return copy;
}

static inline Object *evacuated(Copier *copier, Object *object) {
    uint64_t mark = __atomic_load_n(&object->mark, __ATOMIC_ACQUIRE);
    return mark & MARK_FORWARDED ? forwarded_to(mark) : copy_object(copier, object, mark);
}

static inline void update_slot(Ref *slot, void *copier) {
    Object *target = ref_decode(__atomic_load_n(slot, __ATOMIC_RELAXED));
    if (chunk_flags(target) & CHUNK_CONDEMNED) {
        target = evacuated(copier, target);
        __atomic_store_n(slot, ref_encode(target), __ATOMIC_RELAXED);
    }
    if (!target || !(chunk_flags(slot) & CHUNK_OLD)) return;
    unsigned shift = copying.plan.region_shift;
    if (chunk_flags(target) & CHUNK_YOUNG || (shift && ((uintptr_t)slot ^ (uintptr_t)target) >> shift))
        card_dirty(slot);
}

static void update_root(Object **root, void *copier) {
    if (chunk_flags(*root) & CHUNK_CONDEMNED) *root = evacuated(copier, *root);
}

static void update_loader(Loader *loader, void *copier) {
    trace_loader(loader, update_root, copier);
}

static Object *survivor(Object *object) {
    if (!(chunk_flags(object) & CHUNK_CONDEMNED)) return object;
    uint64_t mark = __atomic_load_n(&object->mark, __ATOMIC_ACQUIRE);
    return mark & MARK_FORWARDED ? forwarded_to(mark) : NULL;
}

static inline void scan(Copier *copier, Object *object) {
    if (copying.plan.whole_heap) trace_loaders_of(object, update_loader, copier);
    trace_strong_slots(object, update_slot, copier);
    if (object_class(object)->shape != SHAPE_REFERENCE) return;
    Ref *slot = referent_slot(object);
    if (copying.discovering && *slot && !survivor(ref_decode(*slot)) &&
        references_wanted(object, copying.plan.clear_soft))
        ARRAY_PUSH(&copier->discovered, object);
    else
        update_slot(slot, copier);
}

static void run_copier(void *context, size_t task, unsigned worker) {
    (void)context, (void)worker;
    Copier *copier = &copying.copiers[task];
    work_join(&copying.pool);
    size_t count = copying.plan.remembered.count;
    for (size_t start;
         (start = __atomic_fetch_add(&copying.slots_claimed, SLOTS_PER_CLAIM, __ATOMIC_RELAXED)) < count;)
        for (size_t i = start; i < MIN(start + SLOTS_PER_CLAIM, count); i++)
            update_slot(copying.plan.remembered.items[i], copier);
    for (Object *object; (object = work_next(&copying.pool, &copier->grey));) scan(copier, object);
}

static void keep(Ref *slot) {
    update_slot(slot, first);
}

static void drain(void) {
    run_copier(NULL, 0, 0);
}

static void gather(Copier *copier, Evacuation *evacuation) {
    retire(&copier->survivor, &evacuation->survivor);
    retire(&copier->old, &evacuation->old);
    copier->survivor.exhausted = copier->old.exhausted = false;
    for (size_t i = 0; i < copier->stranded.count; i++) {
        Stranded stranded = copier->stranded.items[i];
        stranded.object->mark = stranded.mark;
        ARRAY_PUSH(&evacuation->stranded, stranded.object);
    }
    evacuation->promoted += copier->promoted;
    evacuation->copied += copier->promoted;
    for (size_t age = 0; age <= MAX_AGE; age++) {
        evacuation->bytes_of_age[age] += copier->bytes_of_age[age];
        evacuation->copied += copier->bytes_of_age[age];
        copier->bytes_of_age[age] = 0;
    }
    copier->promoted = copier->stranded.count = 0;
}

void evacuate(Evacuation *evacuation) {
    copying.plan = *evacuation;
    copying.shared = evacuation->workers > 1;
    copying.discovering = true;
    copying.slots_claimed = 0;
    if (evacuation->whole_heap) {
        trace_unmark_loaders();
        trace_strong_roots(update_root, first);
    } else {
        trace_all_roots(update_root, first);
    }
    workers_run(evacuation->workers, evacuation->workers, run_copier, NULL);

    copying.discovering = false;
    for (Copier *copier = first + 1; copier < first + evacuation->workers; copier++)
        object_list_drain(&copier->discovered, &first->discovered);
    references_process(&first->discovered, &(Liveness){survivor, keep, drain});
    if (evacuation->whole_heap && loader_unload_unmarked()) history_forget_code();

    evacuation->copied = evacuation->promoted = evacuation->stranded.count = evacuation->remembered.count = 0;
    memset(evacuation->bytes_of_age, 0, sizeof evacuation->bytes_of_age);
    for (unsigned i = 0; i < evacuation->workers; i++) gather(&copying.copiers[i], evacuation);
    clock_spend((int64_t)evacuation->copied);
}

void evacuation_remember(Ref *slot, void *context) {
    Evacuation *evacuation = context;
    if (chunk_flags(ref_decode(*slot)) & CHUNK_CONDEMNED) ARRAY_PUSH(&evacuation->remembered, slot);
}

unsigned evacuation_next_threshold(const Evacuation *evacuation, size_t capacity) {
    size_t share = capacity / 100 * vm_options.target_survivor_ratio, total = 0;
    for (unsigned age = 1; age < vm_options.max_tenuring; age++)
        if ((total += evacuation->bytes_of_age[age]) > share) return age;
    return (unsigned)vm_options.max_tenuring;
}
