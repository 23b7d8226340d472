// The system properties that the VM and the platform supply.
#include "vm/natives/natives.h"

#include "vm/runtime/options.h"

#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <pwd.h>
#include <sys/utsname.h>

// Keys and values by turns. A later one takes the place of an earlier.
NATIVE(vm_properties) {
    const char *const FIXED[] = {
        "java.vm.specification.name",
        "Java Virtual Machine Specification",
        "java.vm.specification.vendor",
        "Oracle Corporation",
        "java.vm.specification.version",
        "17",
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
        "",
        "sun.java.launcher",
        "SUN_STANDARD",
    };
    TextList texts = {0};
    for (size_t i = 0; i < COUNT_OF(FIXED); i++) ARRAY_PUSH(&texts, FIXED[i]);
    for (size_t i = 0; i < vm_options.properties.count; i++) {
        const char *property = vm_options.properties.items[i], *equals = strchrnul(property, '=');
        ARRAY_PUSH(&texts, symbol_of(property, (size_t)(equals - property)));
        ARRAY_PUSH(&texts, equals + (*equals == '='));
    }
    Object *array = string_array(thread, texts.items, texts.count);
    free(texts.items);
    return of_ref(array);
}

typedef struct {
    const char *language, *country;
} Region;

// From a locale name such as "de_CH.UTF-8".
static Region region_of(locale_t locale, int category) {
    const char *name = locale ? nl_langinfo_l(_NL_LOCALE_NAME(category), locale) : "C";
    size_t length = strcspn(name, "_.@");
    Symbol language = symbol_of(name, length);
    if (strcmp(language, "C") == 0 || strcmp(language, "POSIX") == 0) return (Region){.language = "en"};
    return (Region){language, name[length] == '_'
                                  ? symbol_of(name + length + 1, strcspn(name + length + 1, ".@"))
                                  : NULL};
}

static int32_t raw_constant(const Class *raw, const char *name) {
    return FIELD(int32_t, raw->mirror, class_library_field(raw, name)->offset);
}

// An array in an order that SystemProps.Raw gives in constants, one for each name.
NATIVE(platform_properties) {
    // The process's own locale is left alone, so that logs keep their decimal points.
    locale_t locale = newlocale(LC_ALL_MASK, "", NULL);
    const char *encoding = locale ? symbol(nl_langinfo_l(CODESET, locale)) : "ANSI_X3.4-1968";
    Region display = region_of(locale, LC_MESSAGES), format = region_of(locale, LC_CTYPE);
    if (locale) freelocale(locale);
    struct utsname system;
    uname(&system);
    const struct passwd *user = getpwuid(getuid());
    char directory[PATH_MAX];
    if (!getcwd(directory, sizeof directory))
        return THROW("Error", "Properties init: Could not determine current working directory.");
    const char *const VALUES[][2] = {
        {"display_language", display.language},
        {"display_country", display.country},
        {"format_language", format.language},
        {"format_country", format.country},
        {"file_encoding", encoding},
        {"sun_jnu_encoding", encoding},
        {"sun_stdout_encoding", isatty(STDOUT_FILENO) ? encoding : NULL},
        {"sun_stderr_encoding", isatty(STDERR_FILENO) ? encoding : NULL},
        {"file_separator", "/"},
        {"path_separator", ":"},
        {"line_separator", "\n"},
        {"java_io_tmpdir", "/tmp"},
        {"os_name", system.sysname},
        {"os_version", system.release},
        {"os_arch", strcmp(system.machine, "x86_64") == 0 ? "amd64" : system.machine},
        {"sun_arch_data_model", "64"},
        {"sun_cpu_endian", "little"},
        {"sun_io_unicode_encoding", "UnicodeLittle"},
        {"user_dir", directory},
        {"user_name", user ? user->pw_name : "?"},
        {"user_home", user ? user->pw_dir : "?"},
    };
    const Class *raw = thread->frame->method->owner;
    Handle array = handle_new(thread, array_new_of(thread, known.String, raw_constant(raw, "FIXED_LENGTH")));
    for (size_t i = 0; i < COUNT_OF(VALUES) && !thread->exception; i++)
        native_store_new(thread, array, (size_t)raw_constant(raw, symbol_format("_%s_NDX", VALUES[i][0])),
                         string_new(thread, VALUES[i][1]));
    return of_ref(*array);
}

const Native PROPERTY_NATIVES[] = {
    {.name = "jdk/internal/util/SystemProps$Raw"},
    {"vmProperties", vm_properties},
    {"platformProperties", platform_properties},
    {0},
};
