// What the files of the JNI layer share.
//
// Native code runs while its thread is safe, so collections go on beside it. Each JNI function makes the
// thread run again for as long as it lasts. Only in a critical region does native code see the heap itself,
// and there the thread stays running, which keeps every collector from moving anything.
#pragma once

#include "vm/natives/natives.h"

enum { JNI_OK = 0, JNI_ERROR = -1, JNI_DETACHED = -2, JNI_BAD_VERSION = -3 };

// These are pointers to tables of functions. The functions find their thread by themselves, so all threads
// share one JNIEnv.
typedef const void *const *JniEnv;
extern const void *const *const JNI_ENV, *const *const JNI_VM;

// A function with its index in the JNI specification. Where a family of functions differs only in the type
// of an integer or of an array, one function serves for `count` of them, `step` apart. An empty row ends
// the table.
typedef struct {
    uint8_t index;
    const void *function;
    uint8_t count, step;
} JniFunction;

#define JNI_ROW(index_, function_)                                                                           \
    { .index = (index_), .function = (function_), .count = 1 }

extern const JniFunction JNI_ARRAY_FUNCTIONS[], JNI_MEMBER_FUNCTIONS[], JNI_OBJECT_FUNCTIONS[];

typedef struct {
    Handle pending; // The exception that was pending. It is again afterwards, unless there is a new one.
    int error;
} JniEntry;

JniEntry jni_enter(Thread *thread);
void jni_leave(const JniEntry *entry);

// Opens a function that native code calls. It declares `thread` and `entry`.
#define JNI_ENTER()                                                                                          \
    Thread *thread = thread_current;                                                                         \
    __attribute__((cleanup(jni_leave), unused)) const JniEntry entry = jni_enter(thread)
#define ENV __attribute__((unused)) JniEnv env
#define OBJECT(ref) jni_ref_get(&thread->locals, ref)
#define CLASS(ref) mirror_class(OBJECT(ref))
#define LOCAL(object) jni_ref_new_local(&thread->locals, object)

bool jni_supports_version(int32_t version);
// An integer as a slot of that type holds it.
Value jni_narrow(char type, int64_t number);

// Makes a native method call this C function, or look for one again if it is NULL.
void jni_bind(Method *method, void *function);

// A C function of the libraries that this loader has loaded, or NULL.
void *libraries_find(const Loader *loader, const char *name);
// The loader in which FindClass looks.
Loader *libraries_current_loader(Thread *thread);

// A table of C functions by name. An empty row ends it.
typedef struct {
    const char *name;
    const void *function;
} Export;

const void *export_find(const Export *table, const char *name);

extern const Export LIBRARY_EXPORTS[], VM_EXPORTS[];
