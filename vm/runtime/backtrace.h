// Places in a program, and the stack traces that are made of them.
#pragma once

#include "vm/runtime/thread.h"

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
void backtrace_collect(Frames frames, const Object *throwable, CodePoints *points);
// Throwable.fillInStackTrace. If memory is short, the trace stays empty.
void backtrace_fill(Thread *thread, Handle throwable);
// Makes handles that keep the classes of another thread's frames loaded.
void backtrace_keep_classes(Thread *thread, const CodePoints *points);
// StackTraceElement[]
Object *backtrace_elements(Thread *thread, const CodePoints *points);
bool backtrace_describe(Thread *thread, Handle element, CodePoint point);
