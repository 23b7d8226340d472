// Throwing from C, and stack traces. A thrown exception is pending in thread->exception.
#pragma once

#include "vm/runtime/thread.h"

// Each returns false. A name without a slash is in java.lang, and a NULL format means no message.
bool throw_new(Thread *thread, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool throw_null_pointer(Thread *thread);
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

// A place in a program, in one word that is the same in every run.
typedef uint64_t CodePoint;
typedef ARRAY(CodePoint) CodePoints;

// Set on the first point of a trace if a hidden frame lay above it.
#define CODE_POINT_BELOW_HIDDEN ((CodePoint)1 << 63)

CodePoint code_point_at(const Method *method, unsigned bci);
CodePoint code_point_of(const Frame *frame);
Method *code_point_method(CodePoint point);
unsigned code_point_bci(CodePoint point);
enum { LINE_NATIVE = -2 };
// -1 if it is unknown.
int code_point_line(CodePoint point);

// A backtrace is a heap object that lists code points and keeps their classes loaded.
Object *backtrace_allocate(Thread *thread, size_t depth, size_t unloadable_frames);
void backtrace_store(Object *backtrace, const CodePoints *points);
CodePoint backtrace_point(const Object *backtrace, size_t index);
// Appends the frames that a stack trace shows. For a throwable, those of its construction are left out.
void backtrace_collect(const Thread *thread, const Object *throwable, CodePoints *points);
// Throwable.fillInStackTrace. If memory is short, the trace stays empty.
void backtrace_fill(Thread *thread, Handle throwable);
bool backtrace_describe(Thread *thread, Handle element, CodePoint point);
