// The tables that native code gets, and the way in and out of their functions.
#include "vm/jni/env.h"

#include "vm/runtime/options.h"

enum { FUNCTION_COUNT = 236, NEWEST_VERSION = 24 << 16 };

static const void *functions[FUNCTION_COUNT];
const void *const *const JNI_ENV = functions;

__attribute__((constructor)) static void list_functions(void) {
    const JniFunction *const TABLES[] = {JNI_ARRAY_FUNCTIONS, JNI_MEMBER_FUNCTIONS, JNI_OBJECT_FUNCTIONS};
    for (size_t i = 0; i < COUNT_OF(TABLES); i++)
        for (const JniFunction *row = TABLES[i]; row->function; row++)
            for (unsigned k = 0; k < row->count; k++) functions[row->index + k * row->step] = row->function;
}

JniEntry jni_enter(Thread *thread) {
    if (!thread) vm_fatal("JNI was called on a thread that is not attached");
    if (!thread->critical_regions) scheduler_end_blocking();
    return (JniEntry){handle_new(thread, exception_take(thread)), errno};
}

void jni_leave(const JniEntry *entry) {
    Thread *thread = thread_current;
    Object *pending = handle_close(thread, entry->pending);
    if (!thread->exception) thread->exception = pending;
    if (!thread->critical_regions) scheduler_begin_blocking();
    errno = entry->error;
}

bool jni_supports_version(int32_t version) {
    // Up to 1.8 a version has a minor number. The VM's tool interfaces have numbers far above these.
    return version > 1 << 16 && version <= NEWEST_VERSION;
}

static int32_t get_env(__attribute__((unused)) const void *vm, const void **env, int32_t version) {
    bool usable = thread_current && jni_supports_version(version);
    *env = usable ? &JNI_ENV : NULL;
    return usable ? JNI_OK : thread_current ? JNI_BAD_VERSION : JNI_DETACHED;
}

typedef struct {
    int32_t version;
    const char *name;
    JniRef group;
} Attachment;

static int32_t attach(const void **env, const Attachment *attachment, bool daemon) {
    if (!thread_current) {
        // A thread that a library has started comes at no fixed point of a run.
        Thread *thread = vm_options.deterministic ? NULL : thread_join_vm(daemon);
        if (!thread) return JNI_ERROR;
        jni_locals_open(&thread->locals, thread->frame);
        native_adopt_thread(thread, attachment ? OBJECT(attachment->group) : NULL,
                            attachment ? attachment->name : NULL);
        if (thread->exception) {
            thread_leave_vm(thread);
            return JNI_ERROR;
        }
        scheduler_begin_blocking();
    }
    *env = &JNI_ENV;
    return JNI_OK;
}

static int32_t attach_thread(__attribute__((unused)) const void *vm, const void **env,
                             const Attachment *how) {
    return attach(env, how, false);
}

static int32_t attach_daemon(__attribute__((unused)) const void *vm, const void **env,
                             const Attachment *how) {
    return attach(env, how, true);
}

static int32_t detach_thread(void) {
    Thread *thread = thread_current;
    if (!thread) return JNI_OK;
    if (thread->frame->method) return JNI_ERROR;
    scheduler_end_blocking();
    thread_finish(thread);
    thread_leave_vm(thread);
    return JNI_OK;
}

// Only the launcher ends the VM.
static int32_t destroy_vm(void) {
    return JNI_ERROR;
}

static const void *const VM_FUNCTIONS[] = {
    [3] = destroy_vm, [4] = attach_thread, [5] = detach_thread, [6] = get_env, [7] = attach_daemon};
const void *const *const JNI_VM = VM_FUNCTIONS;
