// Addresses, thread ids and the time of day.
#include "vm/jni/repeatable.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/time.h>

struct timespec repeatable_real_start;

void repeatable_start(void) {
    clock_gettime(CLOCK_REALTIME_COARSE, &repeatable_real_start);
}

static void *allocate(size_t size) {
    return native_memory_resize(NULL, size);
}

static void *allocate_zeroed(size_t count, size_t size) {
    void *memory = __builtin_mul_overflow(count, size, &size) ? NULL : allocate(size);
    return memory ? memset(memory, 0, size) : NULL;
}

static void *map(void *start, size_t size, int protection, int flags, int descriptor, off_t offset) {
    return mmap(start ? start : native_memory_hint(size), size, protection, flags, descriptor, offset);
}

static uintptr_t thread_number(void) {
    return thread_current->id;
}

// The JDK signals a thread only to break off its system call.
static int signal_thread(uintptr_t number) {
    vm_lock();
    for (Thread *thread = threads.first; thread; thread = thread->next)
        if (thread->id == number) scheduler_wake(thread);
    vm_unlock();
    return 0;
}

static int time_of_day(struct timeval *now) {
    *now = (struct timeval){clock_wall() / NANOS_PER_SECOND, clock_wall() % NANOS_PER_SECOND / 1000};
    return 0;
}

// Without statx, the JDK uses the older calls, which have replacements.
static const void *find_symbol(void *library, const char *name) {
    const void *function = repeatable_function(name);
    return function || strcmp(name, "statx") == 0 ? function : dlsym(library, name);
}

static const Export REPEATABLE_PROCESS[] = {
    {"malloc", allocate},
    {"calloc", allocate_zeroed},
    {"realloc", native_memory_resize},
    {"free", native_memory_free},
    {"mmap", map},
    {"mmap64", map},
    {"pthread_self", thread_number},
    {"pthread_kill", signal_thread},
    {"gettimeofday", time_of_day},
    {"dlsym", find_symbol},
    {0},
};

const void *repeatable_function(const char *name) {
    const Export *const TABLES[] = {REPEATABLE_PROCESS, REPEATABLE_FILES, REPEATABLE_SOCKETS,
                                    REPEATABLE_WAITS};
    const void *function = NULL;
    for (size_t i = 0; i < COUNT_OF(TABLES) && !function; i++) function = export_find(TABLES[i], name);
    return function;
}
