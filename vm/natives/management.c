// The management beans of the VM and of the system. Those of memory and of threads have files of their own.
#include "vm/natives/natives.h"

#include "base/machine.h"
#include "vm/diag/diag.h"
#include "vm/gc/heap.h"
#include "vm/runtime/options.h"

#include <dirent.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <time.h>

enum { UNKNOWN = -1 };

NATIVE(management_version) {
    return of_ref(string_new(thread, "4.0"));
}

NATIVE(dump_heap) {
    if (!args[1].ref) return THROW_NULL_POINTER();
    char *path = string_to_utf8(args[1].ref);
    if (args[2].i) heap_collect(CAUSE_DUMP);
    Error error;
    diag_make_way(path);
    bool written = dump_write(path, NULL, &error);
    free(path);
    return written ? NOTHING : THROW("java/io/IOException", "%s", error.message);
}

NATIVE(declare_support) {
    static const char *const SUPPORTED[] = {"currentThreadCpuTimeSupport", "otherThreadCpuTimeSupport",
                                            "objectMonitorUsageSupport", "synchronizerUsageSupport",
                                            "threadAllocatedMemorySupport"};
    const Class *class = thread->frame->method->owner;
    for (size_t i = 0; i < COUNT_OF(SUPPORTED); i++)
        FIELD(bool, class->mirror, class_library_field(class, SUPPORTED[i])->offset) = true;
    return NOTHING;
}

// The flags that libraries ask about, to learn the sizes of objects and the limits of memory.
static const struct {
    const char *name;
    const bool *on;
    const uint64_t *number;
} FLAGS[] = {
    {"UseCompressedOops", .on = &(const bool){true}},
    {"UseCompressedClassPointers", .on = &(const bool){true}},
    {"ObjectAlignmentInBytes", .number = &(const uint64_t){OBJECT_ALIGNMENT}},
    {"InitialHeapSize", .number = &vm_options.initial_heap},
    {"MaxHeapSize", .number = &vm_options.max_heap},
    {"MaxMetaspaceSize", .number = &vm_options.max_metaspace},
    {"MaxDirectMemorySize", .number = &vm_options.max_direct_memory},
    {"HeapDumpOnOutOfMemoryError", .on = &vm_options.dump_on_out_of_memory},
    {"DisableExplicitGC", .on = &vm_options.explicit_gc_disabled},
    {"UseG1GC", .on = &vm_options.use_g1},
    {"UseParallelGC", .on = &vm_options.use_parallel},
};

NATIVE(flag_count) {
    return of_int(COUNT_OF(FLAGS));
}

static Object *flag_object(Thread *thread, size_t index) {
    const Class *origin = loader_library_class(thread, "com/sun/management/VMOption$Origin");
    Handle flag = origin ? native_instance(thread, "com/sun/management/internal/Flag") : NULL;
    if (!flag) return NULL;
    native_set(*flag, "origin",
               value_load(origin->mirror, class_library_field(origin, "OTHER")->offset, 'L'));
    native_set(*flag, "external", of_int(true));
    if (native_set_new(thread, flag, "name", string_new(thread, FLAGS[index].name)))
        native_set_new(thread, flag, "value",
                       FLAGS[index].on ? box_new(thread, 'Z', of_int(*FLAGS[index].on))
                                       : box_new(thread, 'J', of_int((int64_t)*FLAGS[index].number)));
    return handle_close(thread, flag);
}

// The class library names one flag, or none for all.
NATIVE(find_flags) {
    Symbol wanted = args[0].ref ? string_to_symbol(element_load(args[0].ref, 0)) : NULL;
    int32_t count = 0;
    for (size_t i = 0; i < COUNT_OF(FLAGS) && count < args[1].ref->length && !thread->exception; i++)
        if (!wanted || strcmp(wanted, FLAGS[i].name) == 0)
            native_store_new(thread, &args[1].ref, (size_t)count++, flag_object(thread, i));
    return of_int(count);
}

static int64_t count_threads(bool daemons_only) {
    int64_t count = 0;
    for (const Thread *thread = threads.first; thread; thread = thread->next)
        count += thread_is_visible(thread) && (thread->daemon || !daemons_only);
    return count;
}

static int64_t process_time(void) {
    struct timespec time;
    return clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time) == 0 ? time.tv_sec * NANOS_PER_SECOND + time.tv_nsec
                                                               : UNKNOWN;
}

static int64_t open_files(void) {
    DIR *folder = opendir("/proc/self/fd");
    if (!folder) return UNKNOWN;
    int64_t count = -1; // The folder is one itself.
    for (const struct dirent *entry; (entry = readdir(folder));) count += *entry->d_name != '.';
    closedir(folder);
    return count;
}

static int64_t file_limit(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? (int64_t)limit.rlim_cur : UNKNOWN;
}

static struct sysinfo system_state(void) {
    struct sysinfo state = {0};
    sysinfo(&state);
    return state;
}

// A deterministic run must not depend on the machine, so it is told the fixed value.
#define MEASURE(name, value, fixed)                                                                          \
    NATIVE(name) {                                                                                           \
        return of_int(vm_options.deterministic ? (int64_t)(fixed) : (int64_t)(value));                       \
    }

MEASURE(free_memory, MIN(machine_free_memory(), vm_options.max_ram), vm_options.max_ram / 2)
MEASURE(total_swap, system_state().totalswap *system_state().mem_unit, 0)
MEASURE(free_swap, system_state().freeswap *system_state().mem_unit, 0)
MEASURE(processor_time, process_time(), clock_uptime())
MEASURE(files_open, open_files(), UNKNOWN)
MEASURE(files_allowed, file_limit(), 65536)

NATIVE(unknown_size) {
    return of_int(UNKNOWN);
}

NATIVE(unknown_load) {
    return of_double(UNKNOWN);
}

#define COUNTER(name, value)                                                                                 \
    NATIVE(name) {                                                                                           \
        vm_lock();                                                                                           \
        int64_t count = (int64_t)(value);                                                                    \
        vm_unlock();                                                                                         \
        return of_int(count);                                                                                \
    }

COUNTER(total_memory, vm_options.max_ram)
COUNTER(classes_loaded, loaders.loaded_count)
COUNTER(classes_unloaded, loaders.unloaded_count)
COUNTER(threads_started, threads.started - threads.services)
COUNTER(threads_live, count_threads(false))
COUNTER(threads_peak, threads.peak - threads.services)
COUNTER(daemon_threads, count_threads(true))
COUNTER(uptime_millis, clock_uptime() / NANOS_PER_MILLI)
COUNTER(start_millis, (clock_wall() - clock_uptime()) / NANOS_PER_MILLI)

const Native MANAGEMENT_NATIVES[] = {
    {.name = "sun/management/VMManagementImpl"},
    {"getVersion0", management_version},
    {"initOptionalSupportFields", declare_support},
    {"getVerboseClass", native_nothing},
    {"getVerboseGC", native_nothing},
    {"getTotalClassCount", classes_loaded},
    {"getUnloadedClassCount", classes_unloaded},
    {"getTotalThreadCount", threads_started},
    {"getLiveThreadCount", threads_live},
    {"getPeakThreadCount", threads_peak},
    {"getDaemonThreadCount", daemon_threads},
    {"getUptime0", uptime_millis},
    {"getStartupTime", start_millis},
    {.name = "com/sun/management/internal/OperatingSystemImpl"},
    {"initialize0", native_nothing},
    {"getTotalMemorySize0", total_memory},
    {"getFreeMemorySize0", free_memory},
    {"getTotalSwapSpaceSize0", total_swap},
    {"getFreeSwapSpaceSize0", free_swap},
    {"getProcessCpuTime0", processor_time},
    {"getOpenFileDescriptorCount0", files_open},
    {"getMaxFileDescriptorCount0", files_allowed},
    {"getCommittedVirtualMemorySize0", unknown_size},
    {"getCpuLoad0", unknown_load},
    {"getProcessCpuLoad0", unknown_load},
    {.name = "com/sun/management/internal/Flag"},
    {"initialize", native_nothing},
    {"getInternalFlagCount", flag_count},
    {"getFlags", find_flags},
    {.name = "com/sun/management/internal/HotSpotDiagnostic"},
    {"dumpHeap0", dump_heap},
    {0},
};
