// The classes and fields of the class library that the VM itself relies on. All are loaded at start-up.
// Where a release has none (release.h), the class is NULL and the offset 0.
#pragma once

#include "vm/classfile/descriptor.h"
#include "vm/runtime/object.h"

// clang-format off
#define KNOWN_CLASSES(X) \
    X(Object, "java/lang/Object") X(Class, "java/lang/Class") X(String, "java/lang/String") \
    X(Cloneable, "java/lang/Cloneable") X(Serializable, "java/io/Serializable") \
    X(ClassLoader, "java/lang/ClassLoader") X(System, "java/lang/System") X(Module, "java/lang/Module") \
    X(Thread, "java/lang/Thread") X(ThreadGroup, "java/lang/ThreadGroup") \
    X(ThreadFields, "java/lang/Thread$FieldHolder") X(VirtualThread, "java/lang/VirtualThread") \
    X(Continuation, "jdk/internal/vm/Continuation") X(StackChunk, "jdk/internal/vm/StackChunk") \
    X(Synchronizer, "java/util/concurrent/locks/AbstractOwnableSynchronizer") \
    X(Throwable, "java/lang/Throwable") X(Error, "java/lang/Error") \
    X(LinkageError, "java/lang/LinkageError") X(ClassNotFoundException, "java/lang/ClassNotFoundException") \
    X(OutOfMemoryError, "java/lang/OutOfMemoryError") X(StackOverflowError, "java/lang/StackOverflowError") \
    X(StackTraceElement, "java/lang/StackTraceElement") X(Reference, "java/lang/ref/Reference") \
    X(SoftReference, "java/lang/ref/SoftReference") X(Finalizer, "java/lang/ref/Finalizer") \
    X(Field, "java/lang/reflect/Field") X(Method, "java/lang/reflect/Method") \
    X(Constructor, "java/lang/reflect/Constructor") \
    X(Accessor, "jdk/internal/reflect/MagicAccessorImpl") \
    X(MethodHandle, "java/lang/invoke/MethodHandle") X(VarHandle, "java/lang/invoke/VarHandle") \
    X(MethodType, "java/lang/invoke/MethodType") X(LambdaForm, "java/lang/invoke/LambdaForm") \
    X(MemberName, "java/lang/invoke/MemberName") \
    X(MethodHandleNatives, "java/lang/invoke/MethodHandleNatives")

#define KNOWN_FIELDS(X) \
    X(Class, vmClass) X(Class, vmSize) X(Class, vmStaticRefs) X(Class, vmConstants) X(Class, vmDomain) \
    X(Class, vmSigners) X(Class, name) X(Class, module) X(Class, classLoader) X(Class, componentType) \
    X(Class, classData) X(String, value) X(String, coder) X(String, hash) X(ClassLoader, vmLoader) \
    X(ClassLoader, unnamedModule) X(ClassLoader, parallelLockMap) X(ClassLoader, name) \
    X(ClassLoader, nameAndId) X(Module, vmModule) X(Module, name) X(Module, loader) \
    X(Thread, name) X(Thread, eetop) X(Thread, interrupted) X(Thread, tid) X(Thread, parkBlocker) \
    X(Thread, holder) X(ThreadFields, daemon) X(ThreadFields, threadStatus) X(ThreadFields, stackSize) \
    X(ThreadFields, priority) X(ThreadFields, group) X(VirtualThread, cont) X(Continuation, tail) \
    X(StackChunk, size) X(StackChunk, bottom) X(StackChunk, vmSize) X(StackChunk, vmRefs) \
    X(Synchronizer, exclusiveOwnerThread) X(Class, modifiers) X(Class, primitive) \
    X(Throwable, backtrace) X(Throwable, depth) \
    X(Throwable, detailMessage) X(Throwable, cause) X(Reference, referent) \
    X(Reference, discovered) X(Reference, next) X(SoftReference, timestamp) X(SoftReference, clock) \
    X(Field, clazz) X(Field, slot) X(Method, clazz) X(Method, slot) X(Method, parameterTypes) \
    X(Constructor, clazz) X(Constructor, slot) X(Constructor, parameterTypes) X(MethodHandle, form) \
    X(LambdaForm, vmentry) X(MethodType, rtype) X(MethodType, ptypes) X(MemberName, clazz) \
    X(MemberName, name) X(MemberName, type) X(MemberName, flags) X(MemberName, vmTarget)
// clang-format on

typedef struct {
#define X(id, name) Class *id;
    KNOWN_CLASSES(X)
#undef X
    Class *primitives[PRIMITIVE_COUNT], *boxes[PRIMITIVE_COUNT - 1];
    Class *bytes, *longs, *objects; // Array classes.
    Symbol init, clinit;
} Known;

typedef struct {
#define X(class, field) uint32_t class##_##field;
    KNOWN_FIELDS(X)
#undef X
} Offsets;

extern Known known;
extern Offsets offsets;

// Loads the known classes, before any Java code runs.
void known_load(Thread *thread);

static inline Class *known_primitive(char type) {
    return known.primitives[primitive_of(type) - PRIMITIVES];
}
