// Any bytes as a class file: they must be verified or refused. No VM boots: this file defines what the
// verifier asks of the runtime, so the linker takes only the parser and the verifier from the library.
// With HEAPSIFT_FUZZ_OUTCOMES set, it prints the outcome of each input.
#include "tests/fuzz/fuzz.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loader.h"
#include "vm/verify/verify.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Bits of the minor version say what other classes are like. With none, whatever javac writes is accepted.
enum { OTHERS_MISSING = 1, OTHERS_INTERFACES = 2, OTHERS_UNRELATED = 4, OTHERS_PROTECTED = 8 };

Known known;
static Class *subject;
static Map others;
static Refusal refusal;

static bool others_are(unsigned trait) {
    return subject->file.minor & trait;
}

static Class *stand_in(Symbol name) {
    Class *class = symbol_map_get(&others, name);
    if (class) return class;
    class = pool_new(&subject->pool, 1, sizeof *class);
    class->name = class->file.name = name;
    class->super = known.Object;
    class->display_index = DISPLAY_SIZE;
    class->flags = others_are(OTHERS_INTERFACES) ? ACC_INTERFACE : 0;
    symbol_map_put(&others, name, class);
    return class;
}

bool throw_new(Thread *thread, const char *name, const char *format, ...) {
    static Object thrown;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(refusal.message, sizeof refusal.message, format, arguments);
    va_end(arguments);
    refusal.exception = name;
    thread->exception = &thrown;
    return false;
}

Class *loader_require(Thread *thread, Loader *loader, Symbol name) {
    (void)loader;
    if (!classfile_is_class_name(name)) abort();
    return others_are(OTHERS_MISSING) ? THROW_NULL(thread, "NoClassDefFoundError", "%s", name)
                                      : stand_in(name);
}

bool class_search_supertypes(Class *class, const Class *super) {
    while (class && class != super) class = class->super;
    return class || !others_are(OTHERS_UNRELATED);
}

bool class_same_package(const Class *a, const Class *b) {
    return a == b;
}

Field *class_find_field(const Class *class, Symbol name, Symbol descriptor) {
    static Field field;
    field = (Field){.owner = (Class *)class, .name = name, .descriptor = descriptor, .flags = ACC_PROTECTED};
    return others_are(OTHERS_PROTECTED) ? &field : NULL;
}

Method *class_find_method(const Class *class, Symbol name, Symbol descriptor) {
    static Method method;
    method =
        (Method){.owner = (Class *)class, .name = name, .descriptor = descriptor, .flags = ACC_PROTECTED};
    return others_are(OTHERS_PROTECTED) ? &method : NULL;
}

static void prepare(Class *class) {
    const ClassFile *file = &class->file;
    known = (Known){.init = symbol("<init>"), .clinit = symbol("<clinit>")};
    known.Object = stand_in(symbol("java/lang/Object"));
    known.Cloneable = stand_in(symbol("java/lang/Cloneable"));
    known.Serializable = stand_in(symbol("java/io/Serializable"));
    known.Throwable = stand_in(symbol("java/lang/Throwable"));
    class->name = file->name;
    class->flags = file->flags;
    class->super = stand_in(classfile_class_name(file, file->super_class));
    class->interfaces = pool_new(&class->pool, file->interface_count, sizeof(Class *));
    for (size_t i = 0; i < file->interface_count; i++)
        class->interfaces[i] = stand_in(classfile_class_name(file, be16(file->interfaces + 2 * i)));
    class->method_count = file->method_count;
    class->methods = pool_new(&class->pool, file->method_count, sizeof(Method));
    for (size_t i = 0; i < file->method_count; i++) {
        const Member *member = &file->methods[i];
        class->methods[i] = (Method){.owner = class,
                                     .name = member->name,
                                     .descriptor = member->descriptor,
                                     .member = member,
                                     .flags = member->name == known.clinit ? ACC_STATIC : member->flags};
    }
}

// Stack traces and messages read these tables later, on the word of the format check.
static void read_debug_tables(const ClassFile *file) {
    classfile_text_attribute(file, file->attributes, "SourceFile");
    for (size_t i = 0; i < file->method_count; i++) {
        const Bytecode *code = &file->methods[i].code;
        bytecode_line(file, code, code->length / 2);
        bytecode_local_name(file, code, 1, code->length / 2);
    }
}

static bool accepts(Class *class, Bytes bytes) {
    if (!classfile_parse(&class->file, bytes, "input", &class->pool, &refusal) ||
        !classfile_check_format(&class->file, &refusal))
        return false;
    read_debug_tables(&class->file);
    prepare(class);
    Thread thread = {0};
    return verify_class(&thread, class);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Class class = {.display_index = DISPLAY_SIZE};
    subject = &class;
    refusal.exception = NULL;
    // A copy of the exact size lets AddressSanitizer see a read past the end.
    bool accepted = accepts(&class, (Bytes){.at = pool_copy(&class.pool, data, size, 1), .left = size});
    if (accepted != !refusal.exception) abort();
    if (getenv("HEAPSIFT_FUZZ_OUTCOMES")) puts(accepted ? "verified" : refusal.exception);
    map_destroy(&others);
    others = (Map){0};
    pool_destroy(&class.pool);
    subject = NULL;
    return 0;
}
