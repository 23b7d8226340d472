#include "vm/runtime/jni_refs.h"

#include "vm/runtime/scheduler.h"

enum { KIND_BITS = 2, CHUNK_SLOTS = 1 << 14, MAX_CHUNKS = 1 << 16 };

// Chunks never move, so that a reference can be read without the lock.
typedef struct {
    Object **chunks[MAX_CHUNKS];
    size_t count;
    ARRAY(uint32_t) vacant;
} Globals;

static Globals strong, weak;

static Globals *globals_of(JniRefKind kind) {
    return kind == JNI_REF_WEAK ? &weak : &strong;
}

static Object **global_slot(const Globals *globals, size_t index) {
    return &globals->chunks[index / CHUNK_SLOTS][index % CHUNK_SLOTS];
}

JniRef jni_ref_new_local(JniLocals *locals, Object *object) {
    if (!object) return 0;
    size_t index = locals->slots.count;
    if (locals->vacant.count > locals->scopes.items[locals->scopes.count - 1].vacant)
        locals->slots.items[index = locals->vacant.items[--locals->vacant.count]] = object;
    else
        ARRAY_PUSH(&locals->slots, object);
    return index << KIND_BITS | JNI_REF_LOCAL;
}

JniRef jni_ref_new_global(JniRefKind kind, Object *object) {
    if (!object) return 0;
    Globals *globals = globals_of(kind);
    vm_lock();
    size_t index = globals->vacant.count ? globals->vacant.items[--globals->vacant.count] : globals->count++;
    if (index / CHUNK_SLOTS == MAX_CHUNKS) vm_fatal("too many JNI global references");
    Object ***chunk = &globals->chunks[index / CHUNK_SLOTS];
    if (!*chunk) *chunk = memory_new(CHUNK_SLOTS, sizeof **chunk);
    *global_slot(globals, index) = object;
    vm_unlock();
    return index << KIND_BITS | kind;
}

Object *jni_ref_get(const JniLocals *locals, JniRef ref) {
    size_t index = ref >> KIND_BITS;
    switch (jni_ref_kind(ref)) {
    case JNI_REF_SLOT: return ref ? *(Object **)ref : NULL;
    case JNI_REF_LOCAL:
        if (index >= locals->slots.count) vm_fatal("JNI code used a local reference after its end");
        return locals->slots.items[index];
    case JNI_REF_GLOBAL: return *global_slot(&strong, index);
    default: return snapshot_keep(*global_slot(&weak, index));
    }
}

void jni_ref_delete(JniLocals *locals, JniRef ref) {
    uint32_t index = (uint32_t)(ref >> KIND_BITS);
    JniRefKind kind = jni_ref_kind(ref);
    if (kind == JNI_REF_LOCAL && index < locals->slots.count && locals->slots.items[index]) {
        locals->slots.items[index] = NULL;
        if (index >= locals->scopes.items[locals->scopes.count - 1].slots) ARRAY_PUSH(&locals->vacant, index);
    } else if (kind >= JNI_REF_GLOBAL) {
        Globals *globals = globals_of(kind);
        vm_lock();
        *global_slot(globals, index) = NULL;
        ARRAY_PUSH(&globals->vacant, index);
        vm_unlock();
    }
}

size_t jni_locals_open(JniLocals *locals, const void *frame) {
    ARRAY_PUSH(&locals->scopes,
               (LocalScope){.slots = locals->slots.count, .vacant = locals->vacant.count, .frame = frame});
    return locals->scopes.count - 1;
}

void jni_locals_close(JniLocals *locals, size_t kept) {
    locals->slots.count = locals->scopes.items[kept].slots;
    locals->vacant.count = locals->scopes.items[kept].vacant;
    locals->scopes.count = kept;
}

void jni_locals_destroy(JniLocals *locals) {
    free(locals->slots.items);
    free(locals->vacant.items);
    free(locals->scopes.items);
}

void jni_refs_visit_globals(void (*visit)(Object **root, void *context), void *context) {
    for (size_t i = 0; i < strong.count; i++)
        if (*global_slot(&strong, i)) visit(global_slot(&strong, i), context);
}

void jni_refs_sweep(Object *(*survivor)(Object *object)) {
    for (size_t i = 0; i < weak.count; i++) {
        Object **slot = global_slot(&weak, i);
        if (*slot) *slot = survivor(*slot);
    }
}
