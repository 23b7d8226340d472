// Throwing from C. A thrown exception is pending in thread->exception.
#pragma once

#include "vm/runtime/thread.h"

// Each returns false. A name without a slash is in java.lang, and a NULL format means no message.
bool throw_new(Thread *thread, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool throw_null_pointer(Thread *thread);
bool throw_class_cast(Thread *thread, const Class *actual, const Class *wanted);
bool throw_stack_overflow(Thread *thread);
// The pending exception, if there is one, becomes the cause of the new one.
bool throw_wrapped(Thread *thread, const char *name, const char *message);

// For a function that returns a pointer.
#define THROW_NULL(...) (throw_new(__VA_ARGS__), NULL)

typedef enum {
    AREA_HEAP,
    AREA_ARRAY_SIZE,
    AREA_GC_OVERHEAD,
    AREA_METASPACE,
    AREA_DIRECT,
    AREA_THREADS,
    AREA_COUNT
} MemoryArea;

bool throw_out_of_memory(Thread *thread, MemoryArea area, uint64_t requested);
// For an error that Java code throws by itself.
void report_out_of_memory(Thread *thread, MemoryArea area, uint64_t requested);
// Told before the error is thrown, with the thread's frames as they were.
extern void (*out_of_memory_listener)(Thread *thread, MemoryArea area, const char *message,
                                      uint64_t requested);

// Makes the errors that must be at hand when there is no memory left to make them.
bool exceptions_preallocate(Thread *thread);
// The root that holds them.
extern Object *exceptions_reserve;

static inline Object *exception_take(Thread *thread) {
    Object *exception = thread->exception;
    thread->exception = NULL;
    return exception;
}
