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
// Visits exactly the slots of a stopped thread's frames that hold references.
void frames_visit(const Thread *thread, FrameVisitor *visit, void *context);

// Says what an instruction found to be null, in HotSpot's words. False if it cannot have found anything null.
bool interp_explain_null(const Method *method, unsigned bci, Name *message);
