// The native methods of the class library that need the VM's insides, as rows of tables. The rest are left to
// the JDK's own libraries (jni/jni.h).
#pragma once

#include "vm/interp/interp.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/scheduler.h"
#include "vm/runtime/strings.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

// NULL if it is in no table.
NativeFunction *natives_find(const Method *method);

// Starts one of the VM's own Java threads.
void natives_start_daemon(Thread *thread, Handle group, const char *name, ThreadBody *body);
// Starts the one that runs Java's signal handlers.
void natives_start_signal_thread(Thread *thread, Handle group);
// The body of the one that tells the management beans of memory thresholds.
ThreadBody natives_send_notifications;

// Runs the premain method of each -javaagent.
void natives_start_agents(Thread *thread);

// What follows is for the files that define natives.

// A row without a function names the class of the rows after it, and an empty row ends the table.
typedef struct {
    const char *name;
    NativeFunction *function;
} Native;

extern const Native AGENT_NATIVES[], ARRAY_NATIVES[], ASSERTION_NATIVES[], CALLER_NATIVES[], CLASS_NATIVES[],
    INVOKE_NATIVES[], LOADER_NATIVES[], MANAGEMENT_NATIVES[], OBJECT_NATIVES[], PROPERTY_NATIVES[],
    REFLECT_NATIVES[], SIGNAL_NATIVES[], STACK_NATIVES[], SYSTEM_NATIVES[], THREAD_NATIVES[],
    UNSAFE_NATIVES[], MEMORY_BEAN_NATIVES[], STACK_WALK_NATIVES[], THREAD_BEAN_NATIVES[],
    VIRTUAL_THREAD_NATIVES[];

#define NATIVE(name)                                                                                         \
    static Value name(__attribute__((unused)) Thread *thread, __attribute__((unused)) Value *args)
#define THROW(...) (throw_new(thread, __VA_ARGS__), NOTHING)
#define THROW_NULL_POINTER() (throw_null_pointer(thread), NOTHING)

// For a method whose whole job is to set up JNI or class data sharing, or whose answer here is zero or one.
NativeFunction native_nothing, native_true;
// Thread[] of the live platform threads.
NativeFunction native_all_threads;

static inline Value of_class(const Class *class) {
    return of_ref(class ? class->mirror : NULL);
}

// Fields by name, for natives that are not hot.
Value native_get(const Object *object, const char *name);
void native_set(Object *object, const char *name, Value value);
// Stores what an allocating call has just returned; false if that call threw.
bool native_set_new(Thread *thread, Handle object, const char *field, Object *value);
bool native_store_new(Thread *thread, Handle array, size_t index, Object *value);
// An instance of a boot class, without running a constructor.
Handle native_instance(Thread *thread, const char *class_name);
// An array of a boot class. After a throw the handle holds NULL.
Handle native_array(Thread *thread, const char *class_name, size_t length);
Object *native_array_of_handles(Thread *thread, Class *element, Handle first, Handle end);

// Linux gives no process this id, so a program that looks for its own children finds nobody else's.
enum { DETERMINISTIC_PID = 1 << 22 };

// The access flags that reflection shows.
enum { FIELD_MODIFIERS = 0x50df, METHOD_MODIFIERS = 0x1dff };

// The members behind java.lang.reflect objects.
Field *reflected_field(const Object *field);
Method *reflected_method(const Object *executable);
Object *reflect_field(Thread *thread, const Field *field);
Object *reflect_method(Thread *thread, const Method *method);
// An instance of any class that may have one, initialized first.
Object *native_allocate_instance(Thread *thread, Class *class);
bool field_is_trusted_final(const Field *field);
bool class_is_record(const Class *class);
// Those of a MemberName for the method, but for its kind.
unsigned member_name_flags(const Method *method);
// Fills a MemberName for a frame of a stack walk.
void member_name_set_method(Object *member_name, Method *method);
// A java.nio.DirectByteBuffer over memory that is never freed.
Object *native_byte_buffer(Thread *thread, const void *memory, size_t size);

// Gives the thread a new java.lang.Thread. The group and the name may be NULL.
void native_become_thread(Thread *thread, Object *group, const char *name);
// The same, and tells the group. The first thread does that itself.
void native_adopt_thread(Thread *thread, Object *group, const char *name);

// Memory whose address Java code gets to see. In deterministic mode the address is the same in every run.
// Both also take memory that came from malloc.
void *native_memory_resize(void *memory, size_t size);
void native_memory_free(void *memory);
// Where to ask for a mapping of this size, for the same reason; or NULL.
void *native_memory_hint(size_t size);

// Repeats a system call that may block until no signal interrupts it. The call must not touch the heap.
#define BLOCKING(call)                                                                                       \
    __extension__({                                                                                          \
        scheduler_begin_blocking();                                                                          \
        int64_t blocking_result = TEMP_FAILURE_RETRY(call);                                                  \
        scheduler_end_blocking();                                                                            \
        blocking_result;                                                                                     \
    })

static inline void *native_address(Value value) {
    return (void *)(uintptr_t)value.j;
}

static inline Value of_address(const void *address) {
    return of_int((int64_t)(uintptr_t)address);
}
