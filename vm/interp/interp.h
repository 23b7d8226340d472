// Running Java code. A method is translated on its first call into steps that name their operands' slots
// (steps.h), and the interpreter threads through those.
#pragma once

#include "vm/runtime/thread.h"

// Calls exactly this method, with one Value for each argument, the receiver first. The class of a static
// method is initialized first. The arguments are safe from collection from the moment of the call.
Value interp_call(Thread *thread, Method *method, const Value *arguments);
// The same for a method of the class library, found from `class` upward. A NULL descriptor matches any.
Value interp_call_named(Thread *thread, const Class *class, const char *name, const char *descriptor,
                        const Value *arguments);

#define CALL(thread, class, name, descriptor, ...)                                                           \
    interp_call_named(thread, class, name, descriptor, (const Value[]){__VA_ARGS__})

// Returns NULL for a native method that the VM lacks.
typedef NativeFunction *NativeFinder(Method *method);
void interp_start(NativeFinder *find_native);
// Gives a new method its first entry point and frame size.
void interp_prepare(Method *method);
// The same for invokeBasic or a linkTo method.
void interp_prepare_primitive(Method *method);

// The program counter of a frame, as a bytecode index.
unsigned frame_bci(const Frame *frame);

typedef void FrameVisitor(Object **slot, const Frame *frame, void *context);
// Visits exactly the slots that hold references, in frames of the caller or of a stopped thread.
void frames_visit(Frames frames, FrameVisitor *visit, void *context);
// Visits the slots of the monitors that those frames have entered and the thread holds, the innermost first.
void frames_visit_locks(const Thread *thread, Frames frames, FrameVisitor *visit, void *context);

// Why a continuation cannot yield. The values are those of jdk.internal.vm.Continuation.
typedef enum { PINNED_NOT, PINNED_ON_REQUEST = 2, PINNED_BY_NATIVE, PINNED_BY_MONITOR } Pinning;

// For the native Continuation.enterSpecial: runs its continuation until that ends or yields.
void continuation_enter(Thread *thread, bool resumes, bool is_virtual);
// For the native Continuation.doYield, which must return at once.
Pinning continuation_yield(Thread *thread);
Pinning continuation_pinning(const Thread *thread);
// Whether it has yielded, and not been resumed since. Accepts NULL.
bool continuation_has_frames(const Object *continuation);
// Copies those frames into memory that the caller frees. Their references are good until the next collection.
void *continuation_copy_frames(const Object *continuation, Frames *frames);

// Says what an instruction found to be null, in HotSpot's words. False if it cannot have found anything null.
bool interp_explain_null(const Method *method, unsigned bci, Name *message);
