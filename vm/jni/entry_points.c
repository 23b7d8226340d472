// The functions of libjvm that the JDK's libraries call in the methods that the VM leaves to them.
#include "vm/jni/env.h"

#include <stdarg.h>
#include <stdio.h>

// Text that does not fit is cut, and counts as an error.
static int format_list(char *text, size_t size, const char *format, va_list list) {
    int length = vsnprintf(text, size, format, list);
    return length < 0 || (size_t)length >= size ? -1 : length;
}

static int format_text(char *text, size_t size, const char *format, ...) {
    va_list list;
    va_start(list, format);
    int length = format_list(text, size, format, list);
    va_end(list);
    return length;
}

static int32_t created_vms(const void **vms, int32_t room, int32_t *count) {
    if (room > 0) *vms = &JNI_VM;
    if (count) *count = 1;
    return JNI_OK;
}

static const char *same_path(const char *path) {
    return path;
}

static int64_t zero(void) {
    return 0;
}

const Export VM_EXPORTS[] = {
    {"jio_vsnprintf", format_list},
    {"jio_snprintf", format_text},
    {"jio_vfprintf", vfprintf},
    {"jio_fprintf", fprintf},
    {"JNI_GetCreatedJavaVMs", created_vms},
    {"JVM_IsSupportedJNIVersion", jni_supports_version},
    {"JVM_NanoTime", clock_uptime},
    {"JVM_NativePath", same_path},
    {"JVM_IsStaticallyLinked", zero},
    // RMI asks how long ago the last full collection was, to force one if that is too long.
    {"JVM_MaxObjectInspectionAge", zero},
    // libzip names these for reading archives on HotSpot's behalf, which it never does here.
    {"JVM_RawMonitorCreate", zero},
    {"JVM_RawMonitorDestroy", zero},
    {"JVM_RawMonitorEnter", zero},
    {"JVM_RawMonitorExit", zero},
    {"JVM_LoadZipLibrary", zero},
    {0},
};
