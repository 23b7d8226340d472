// System, Runtime and the process.
#include "vm/natives/natives.h"

#include "vm/diag/diag.h"
#include "vm/gc/heap.h"
#include "vm/runtime/options.h"

// Reading a clock takes time in deterministic mode too, so two readings differ.
enum { NANOS_PER_READING = 50 };

static int64_t read_wall_clock(void) {
    clock_spend(NANOS_PER_READING);
    return clock_wall();
}

NATIVE(current_millis) {
    return of_int(read_wall_clock() / NANOS_PER_MILLI);
}

NATIVE(nano_time) {
    clock_spend(NANOS_PER_READING);
    return of_int(clock_uptime() + (int64_t)vm_options.seed * NANOS_PER_SECOND);
}

NATIVE(nanos_since) {
    int64_t now = read_wall_clock(), seconds = now / NANOS_PER_SECOND - args[0].j;
    return of_int(seconds >= UINT32_MAX || seconds <= -(int64_t)UINT32_MAX
                      ? -1
                      : seconds * NANOS_PER_SECOND + now % NANOS_PER_SECOND);
}

NATIVE(nanos_per_second) {
    return of_int(NANOS_PER_SECOND);
}

static Value set_stream(const char *field, Value stream) {
    value_store_volatile(known.System->mirror, class_library_field(known.System, field)->offset, 'L', stream);
    return NOTHING;
}

NATIVE(set_in) {
    return set_stream("in", args[0]);
}

NATIVE(set_out) {
    return set_stream("out", args[0]);
}

NATIVE(set_err) {
    return set_stream("err", args[0]);
}

NATIVE(processors) {
    return of_int((int64_t)vm_options.processors);
}

NATIVE(total_memory) {
    return of_int((int64_t)heap_usage().capacity);
}

NATIVE(free_memory) {
    HeapUsage usage = heap_usage();
    return of_int((int64_t)(usage.capacity - heap_used(usage)));
}

NATIVE(max_memory) {
    return of_int((int64_t)heap_max_capacity());
}

NATIVE(collect) {
    if (!vm_options.explicit_gc_disabled) heap_collect(CAUSE_EXPLICIT);
    return NOTHING;
}

NATIVE(halt) {
    diag_exit(args[0].i);
}

NATIVE(vm_arguments) {
    return of_ref(string_array(thread, vm_options.arguments.items, vm_options.arguments.count));
}

NATIVE(process_id) {
    return of_int(vm_options.deterministic ? DETERMINISTIC_PID : getpid());
}

// The class library counts its class loading in these, and nobody else reads them.
NATIVE(create_counter) {
    int64_t *counter = native_memory_resize(NULL, sizeof *counter);
    if (!counter) memory_exhausted(sizeof *counter);
    *counter = args[4].j;
    return of_ref(native_byte_buffer(thread, counter, sizeof *counter));
}

const Native SYSTEM_NATIVES[] = {
    {.name = "java/lang/System"},
    {"currentTimeMillis", current_millis},
    {"nanoTime", nano_time},
    {"setIn0", set_in},
    {"setOut0", set_out},
    {"setErr0", set_err},
    {.name = "java/lang/Runtime"},
    {"availableProcessors", processors},
    {"totalMemory", total_memory},
    {"freeMemory", free_memory},
    {"maxMemory", max_memory},
    {"gc", collect},
    {.name = "java/lang/Shutdown"},
    {"beforeHalt", native_nothing},
    {"halt0", halt},
    {.name = "jdk/internal/misc/VM"},
    {"initialize", native_nothing},
    {"getNanoTimeAdjustment", nanos_since},
    {"getRuntimeArguments", vm_arguments},
    {.name = "java/lang/ProcessHandleImpl"},
    {"getCurrentPid0", process_id},
    {.name = "jdk/internal/perf/Perf"},
    {"createLong", create_counter},
    {"highResCounter", nano_time},
    {"highResFrequency", nanos_per_second},
    {.name = "jdk/internal/platform/CgroupMetrics"},
    {"isUseContainerSupport", native_nothing},
    {.name = "sun/management/VMManagementImpl"},
    {"getProcessId", process_id},
    {"getVmArguments0", vm_arguments},
    {"getAvailableProcessors", processors},
    {0},
};
