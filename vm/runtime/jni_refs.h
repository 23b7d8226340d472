// The references that JNI code holds. Each is a number, so objects may move, and a run repeats the numbers.
// Everything here is for a running thread, and nothing collects.
#pragma once

#include "base/memory.h"
#include "vm/runtime/object.h"

// The low two bits are its kind. Zero is null.
typedef uintptr_t JniRef;

typedef enum {
    JNI_REF_SLOT, // The address of a slot that the collector knows of already, such as an argument.
    JNI_REF_LOCAL,
    JNI_REF_GLOBAL,
    JNI_REF_WEAK
} JniRefKind;

typedef struct {
    size_t slots, vacant; // Where it starts in those two of JniLocals.
    const void *frame;    // The Frame of the native method.
    bool pushed;          // By the native code, and not for the call of its method.
} LocalScope;

typedef struct {
    ARRAY(Object *) slots;
    ARRAY(uint32_t) vacant;
    ARRAY(LocalScope) scopes;
} JniLocals;

static inline JniRefKind jni_ref_kind(JniRef ref) {
    return (JniRefKind)(ref & 3);
}

static inline JniRef jni_ref_of_slot(Object *const *slot) {
    return *slot ? (JniRef)slot : 0;
}

JniRef jni_ref_new_local(JniLocals *locals, Object *object);
JniRef jni_ref_new_global(JniRefKind kind, Object *object);
Object *jni_ref_get(const JniLocals *locals, JniRef ref);
void jni_ref_delete(JniLocals *locals, JniRef ref);

// Returns how many scopes were open before.
size_t jni_locals_open(JniLocals *locals, const void *frame);
// Closes all but that many scopes, and deletes their references.
void jni_locals_close(JniLocals *locals, size_t kept);
void jni_locals_destroy(JniLocals *locals);

// For the collector: visits the global references that are in use.
void jni_refs_visit_globals(void (*visit)(Object **root, void *context), void *context);
// Replaces each weak reference by what `survivor` returns.
void jni_refs_sweep(Object *(*survivor)(Object *object));
