// Which classes have their assertions enabled, by -ea and -da.
#include "vm/natives/natives.h"

#include "vm/runtime/options.h"

// A rule for the class wins, then the one for the nearest package, then the default; the last of equals.
NATIVE(assertion_status) {
    const Class *class = mirror_class(args[0].ref);
    Name name = class_name(class);
    bool enabled = class->loader->object ? vm_options.user_assertions : vm_options.system_assertions;
    size_t best = 0;
    for (size_t i = 0; i < vm_options.assertions.count; i++) {
        const AssertionRule *rule = &vm_options.assertions.items[i];
        size_t length = strlen(rule->name), rank = rule->package ? length + 1 : SIZE_MAX;
        bool applies = !rule->package ? strcmp(rule->name, name.text) == 0
                       : length ? strncmp(rule->name, name.text, length) == 0 && name.text[length] == '.'
                                : !*class->package;
        if (applies && rank >= best) best = rank, enabled = rule->enabled;
    }
    return of_int(enabled);
}

static bool fill_directives(Thread *thread, Handle directives, bool packages, const char *names_field,
                            const char *flags_field) {
    TextList names = {0};
    ARRAY(bool) flags = {0};
    for (const AssertionRule *rule = vm_options.assertions.items;
         rule < vm_options.assertions.items + vm_options.assertions.count; rule++) {
        if (rule->package != packages) continue;
        ARRAY_PUSH(&names, rule->name);
        ARRAY_PUSH(&flags, rule->enabled);
    }
    Object *enabled =
        native_set_new(thread, directives, names_field, string_array(thread, names.items, names.count))
            ? array_new_of(thread, known_primitive('Z'), (int64_t)flags.count)
            : NULL;
    for (size_t i = 0; enabled && i < flags.count; i++) ELEMENTS(bool, enabled)[i] = flags.items[i];
    free(names.items);
    free(flags.items);
    return native_set_new(thread, directives, flags_field, enabled);
}

NATIVE(assertion_directives) {
    Handle directives = native_instance(thread, "java/lang/AssertionStatusDirectives");
    if (!directives || !fill_directives(thread, directives, false, "classes", "classEnabled") ||
        !fill_directives(thread, directives, true, "packages", "packageEnabled"))
        return NOTHING;
    native_set(*directives, "deflt", of_int(vm_options.user_assertions));
    return of_ref(*directives);
}

const Native ASSERTION_NATIVES[] = {
    {.name = "java/lang/Class"},
    {"desiredAssertionStatus0", assertion_status},
    {.name = "java/lang/ClassLoader"},
    {"retrieveDirectives", assertion_directives},
    {0},
};
