#include "hprof/format.h"

const HprofItemShape HPROF_ITEM_SHAPES[256] = {
    [HPROF_ROOT_UNKNOWN] = {.root_name = "unknown", .ids = 1},
    [HPROF_ROOT_JNI_GLOBAL] = {.root_name = "JNI global", .ids = 2},
    [HPROF_ROOT_JNI_LOCAL] = {.root_name = "JNI local", .ids = 1, .words = 2, .is_local = true},
    [HPROF_ROOT_JAVA_FRAME] = {.root_name = "local variable", .ids = 1, .words = 2, .is_local = true},
    [HPROF_ROOT_NATIVE_STACK] = {.root_name = "native stack", .ids = 1, .words = 1, .is_local = true},
    [HPROF_ROOT_STICKY_CLASS] = {.root_name = "system class", .ids = 1},
    [HPROF_ROOT_THREAD_BLOCK] = {.root_name = "thread block", .ids = 1, .words = 1, .is_local = true},
    [HPROF_ROOT_MONITOR] = {.root_name = "monitor", .ids = 1},
    [HPROF_ROOT_THREAD] = {.root_name = "thread", .ids = 1, .words = 2},
    [HPROF_ROOT_INTERNED_STRING] = {.root_name = "interned string", .ids = 1},
    [HPROF_ROOT_FINALIZING] = {.root_name = "finalizing", .ids = 1},
    [HPROF_ROOT_DEBUGGER] = {.root_name = "debugger", .ids = 1},
    [HPROF_ROOT_REFERENCE_CLEANUP] = {.root_name = "reference cleanup", .ids = 1},
    [HPROF_ROOT_VM_INTERNAL] = {.root_name = "VM internal", .ids = 1},
    [HPROF_ROOT_JNI_MONITOR] = {.root_name = "JNI monitor", .ids = 1, .words = 2},
    [HPROF_UNREACHABLE] = {.ids = 1},
    // The word comes before the id here, but only the size matters.
    [HPROF_HEAP_INFO] = {.ids = 1, .words = 1},
};

const HprofTypeInfo HPROF_TYPES[HPROF_TYPE_LIMIT] = {
    [HPROF_OBJECT] = {.name = "object", .descriptor = 'L'},
    [HPROF_BOOLEAN] = {.name = "boolean", .descriptor = 'Z', .bytes = 1},
    [HPROF_CHAR] = {.name = "char", .descriptor = 'C', .bytes = 2},
    [HPROF_FLOAT] = {.name = "float", .descriptor = 'F', .bytes = 4},
    [HPROF_DOUBLE] = {.name = "double", .descriptor = 'D', .bytes = 8},
    [HPROF_BYTE] = {.name = "byte", .descriptor = 'B', .bytes = 1},
    [HPROF_SHORT] = {.name = "short", .descriptor = 'S', .bytes = 2},
    [HPROF_INT] = {.name = "int", .descriptor = 'I', .bytes = 4},
    [HPROF_LONG] = {.name = "long", .descriptor = 'J', .bytes = 8},
};
