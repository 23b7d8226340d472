// The system properties that the VM supplies.
#include "vm/natives/natives.h"

#include "vm/runtime/options.h"
#include "vm/runtime/release.h"

#include <locale.h>
#include <sys/utsname.h>

// The folders that HotSpot has, and those in which Debian puts JNI libraries.
static const char *library_path(void) {
    const char *own = getenv("LD_LIBRARY_PATH");
    struct utsname system;
    uname(&system);
    return symbol_format(
        "%s%s/usr/java/packages/lib:/usr/lib/%s-linux-gnu/jni:/lib/%s-linux-gnu:/usr/lib/%s-linux-gnu:"
        "/usr/lib/jni:/usr/lib64:/lib64:/lib:/usr/lib",
        own ? own : "", own ? ":" : "", system.machine, system.machine, system.machine);
}

// Keys and values by turns. A later one takes the place of an earlier.
NATIVE(vm_properties) {
    // libjava has just taken on the user's locale, but logs keep their decimal points.
    setlocale(LC_NUMERIC, "C");
    const char *const FIXED[] = {
        "java.vm.specification.name",
        "Java Virtual Machine Specification",
        "java.vm.specification.vendor",
        "Oracle Corporation",
        "java.vm.name",
        "heapsift-vm",
        "java.vm.vendor",
        "heapsift",
        "java.vm.version",
        HEAPSIFT_VERSION,
        "java.vm.info",
        "interpreted mode",
        "jdk.debug",
        "release",
        "java.home",
        vm_options.java_home,
        "sun.boot.library.path",
        symbol_format("%s/lib", vm_options.java_home),
        "java.library.path",
        library_path(),
        "sun.java.launcher",
        "SUN_STANDARD",
    };
    TextList texts = {0};
    for (size_t i = 0; i < COUNT_OF(FIXED); i++) ARRAY_PUSH(&texts, FIXED[i]);
    for (const char *const *text = release->properties; *text; text++) ARRAY_PUSH(&texts, *text);
    for (size_t i = 0; i < vm_options.properties.count; i++) {
        const char *property = vm_options.properties.items[i], *equals = strchrnul(property, '=');
        ARRAY_PUSH(&texts, symbol_of(property, (size_t)(equals - property)));
        ARRAY_PUSH(&texts, equals + (*equals == '='));
    }
    Object *array = string_array(thread, texts.items, texts.count);
    free(texts.items);
    return of_ref(array);
}

NATIVE(preview_enabled) {
    return of_int(vm_options.preview);
}

const Native PROPERTY_NATIVES[] = {
    {.name = "jdk/internal/util/SystemProps$Raw"},
    {"vmProperties", vm_properties},
    {.name = "jdk/internal/misc/PreviewFeatures"},
    {"isPreviewEnabled", preview_enabled},
    {.name = "jdk/internal/vm/ForeignLinkerSupport"},
    {"isSupported0", native_nothing},
    {0},
};
