#include "vm/runtime/known.h"

#include "vm/runtime/exceptions.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/release.h"

Known known;
Offsets offsets;

static Class *load(Thread *thread, const char *name) {
    Class *class = loader_find(thread, &loaders.boot, symbol(name));
    if (!class) vm_fatal("this JDK is not supported: it has no class %s", name);
    return class;
}

static Class *load_known(Thread *thread, const char *id, const char *usual_name) {
    const char *name = release_rename(release->members, "", id, usual_name);
    return name ? load(thread, name) : NULL;
}

static void find_offset(const Class *class, const char *id, const char *field, uint32_t *offset) {
    const char *name = class && !*offset ? release_rename(release->members, id, field, field) : NULL;
    if (name) *offset = class_library_field(class, name)->offset;
}

static void find_offsets(void) {
#define X(class, field) find_offset(known.class, #class, #field, &offsets.class##_##field);
    KNOWN_FIELDS(X)
#undef X
}

void known_load(Thread *thread) {
    known.init = symbol("<init>");
    known.clinit = symbol("<clinit>");

    // No class can have its mirror until the layout of java.lang.Class is known.
    known.Class = load(thread, "java/lang/Class");
    find_offsets();
    for (Class *class = loaders.boot.defined; class; class = class->next_in_lifetime)
        class_create_mirror(thread, class);

#define X(id, name) known.id = load_known(thread, #id, name);
    KNOWN_CLASSES(X)
#undef X
    find_offsets();
    for (size_t i = 0; i < PRIMITIVE_COUNT; i++)
        known.primitives[i] = class_define_primitive(thread, &PRIMITIVES[i]);
    for (size_t i = 0; i < COUNT_OF(known.boxes); i++) known.boxes[i] = load(thread, PRIMITIVES[i].box);
    known.bytes = load(thread, "[B");
    known.longs = load(thread, "[J");
    known.objects = load(thread, "[Ljava/lang/Object;");
    for (size_t i = 0; i < COUNT_OF(known.boxes); i++) class_array_of(thread, known.primitives[i]);
}
