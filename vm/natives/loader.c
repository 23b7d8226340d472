// Defining classes and modules.
#include "vm/natives/natives.h"

#include "vm/classfile/boot_path.h"
#include "vm/classfile/jimage.h"
#include "vm/runtime/options.h"
#include "vm/runtime/resolve.h"

enum { NESTMATE = 1, HIDDEN = 2, STRONG = 4 };

// `bytes` may point into the heap: they are copied before anything is allocated.
static Class *define(Thread *thread, Definition definition, const Object *name, const Object *source) {
    Name source_text = string_to_name(source);
    if (!definition.source) definition.source = source ? source_text.text : "__JVM_DefineClass__";
    definition.name = name ? string_to_class_name(name) : NULL;
    return class_define(thread, &definition);
}

static bool take_bytes(Thread *thread, const Value *array_offset_length, Bytes *bytes) {
    const Object *array = array_offset_length[0].ref;
    int32_t offset = array_offset_length[1].i, length = array_offset_length[2].i;
    if (!array) return throw_null_pointer(thread);
    if (offset < 0 || length < 0 || offset > array->length - length)
        return throw_new(thread, "ArrayIndexOutOfBoundsException", NULL);
    *bytes = (Bytes){.at = ELEMENTS(uint8_t, array) + offset, .left = (size_t)length};
    return true;
}

NATIVE(define_from_array) {
    Definition definition = {.loader = loader_of(args[0].ref), .domain = &args[5].ref};
    return of_class(take_bytes(thread, args + 2, &definition.bytes)
                        ? define(thread, definition, args[1].ref, args[6].ref)
                        : NULL);
}

NATIVE(define_unsafely) {
    Definition definition = {.loader = loader_of(args[5].ref), .domain = &args[6].ref};
    return of_class(take_bytes(thread, args + 2, &definition.bytes)
                        ? define(thread, definition, args[1].ref, NULL)
                        : NULL);
}

NATIVE(define_from_buffer) {
    const uint8_t *start = (uint8_t *)native_address(native_get(args[2].ref, "address")) + args[3].i;
    Bytes image = jimage_contents();
    Definition definition = {.loader = loader_of(args[0].ref),
                             .domain = &args[5].ref,
                             .bytes = {.at = start, .left = (size_t)args[4].i}};
    definition.from_image = start >= image.at && start < image.at + image.left;
    return of_class(define(thread, definition, args[1].ref, args[6].ref));
}

NATIVE(define_for_lookup) {
    int32_t flags = args[8].i;
    Class *lookup = mirror_class(args[1].ref);
    Name source = class_name(lookup);
    Definition definition = {.loader = loader_of(args[0].ref),
                             .domain = &args[6].ref,
                             .class_data = &args[9].ref,
                             .hidden = flags & HIDDEN,
                             .strong = flags & STRONG,
                             .source = source.text};
    if (flags & NESTMATE && !(definition.nest_host = resolve_nest_host(thread, lookup))) return NOTHING;
    Class *class = take_bytes(thread, args + 3, &definition.bytes)
                       ? define(thread, definition, args[2].ref, NULL)
                       : NULL;
    if (!class) return NOTHING;
    Handle mirror = handle_new(thread, class->mirror);
    (args[7].i ? class_initialize : class_link)(thread, class);
    return of_ref(*mirror);
}

NATIVE(find_boot_class) {
    Symbol name = args[0].ref ? string_to_class_name(args[0].ref) : "";
    return of_class(classfile_is_class_name(name) ? loader_find(thread, &loaders.boot, name) : NULL);
}

NATIVE(find_loaded_class) {
    return of_class(
        args[1].ref ? loader_find_loaded(loader_of(args[0].ref), string_to_class_name(args[1].ref)) : NULL);
}

NATIVE(define_module) {
    Object *object = args[0].ref;
    Loader *loader = loader_of(ref_load(object, offsets.Module_loader));
    Module *module = memory_new(1, sizeof *module);
    *module = (Module){.object = object,
                       .name = string_to_symbol(ref_load(object, offsets.Module_name)),
                       .version = args[2].ref ? string_to_symbol(args[2].ref) : NULL,
                       .location = args[3].ref ? string_to_symbol(args[3].ref) : NULL};
    FIELD(Module *, object, offsets.Module_vmModule) = module;
    const Module *rival = NULL;
    vm_lock();
    module->next = loader->modules;
    loader->modules = module;
    for (int32_t i = 0; args[4].ref && i < args[4].ref->length && !rival; i++) {
        Symbol package = string_to_class_name(element_load(args[4].ref, (size_t)i));
        if (!(rival = symbol_map_get(&loader->packages, package)))
            symbol_map_put(&loader->packages, package, module);
    }
    // The classes that started the VM were loaded before java.base was defined.
    if (loader == &loaders.boot && !module->next)
        for (const Class *class = loader->defined; class; class = class->next_in_lifetime)
            class_assign_module(class);
    vm_unlock();
    return rival ? THROW("IllegalStateException", "A package of module %s is already in module %s",
                         module->name, rival->name)
                 : NOTHING;
}

NATIVE(set_boot_unnamed_module) {
    loaders.boot_unnamed_module = args[0].ref;
    return NOTHING;
}

// With the lock held: where a boot class came from, or NULL if it was made while the program ran.
static Symbol location_of(const Class *class) {
    const Module *module = class_module(class);
    Symbol entry = NULL;
    if (!module && !class_is_array(class)) boot_path_find(NULL, class->name, &entry);
    return module ? module->location : entry;
}

NATIVE(package_location) {
    Symbol package = string_to_symbol(args[0].ref), location = NULL;
    vm_lock();
    for (const Class *class = loaders.boot.defined; class && !location; class = class->next_in_lifetime)
        if (class->package == package) location = location_of(class);
    vm_unlock();
    return of_ref(string_new(thread, location));
}

NATIVE(package_names) {
    Map seen = {0};
    TextList names = {0};
    vm_lock();
    for (Class *class = loaders.boot.defined; class; class = class->next_in_lifetime) {
        if (symbol_map_get(&seen, class->package) || !location_of(class)) continue;
        ARRAY_PUSH(&names, class->package);
        symbol_map_put(&seen, class->package, class);
    }
    vm_unlock();
    Object *array = string_array(thread, names.items, names.count);
    map_destroy(&seen);
    free(names.items);
    return of_ref(array);
}

NATIVE(image_buffer) {
    if (string_to_symbol(args[0].ref) != symbol_format("%s/lib/modules", vm_options.java_home))
        return NOTHING;
    return of_ref(native_byte_buffer(thread, jimage_contents().at, jimage_contents().left));
}

const Native LOADER_NATIVES[] = {
    {.name = "java/lang/ClassLoader"},
    {"defineClass0", define_for_lookup},
    {"defineClass1", define_from_array},
    {"defineClass2", define_from_buffer},
    {"findBootstrapClass", find_boot_class},
    {"findLoadedClass0", find_loaded_class},
    {.name = "jdk/internal/misc/Unsafe"},
    {"defineClass0", define_unsafely},
    // Access between modules is checked against the class library's own tables, so the VM keeps no copy.
    {.name = "java/lang/Module"},
    {"defineModule0", define_module},
    {"addReads0", native_nothing},
    {"addExports0", native_nothing},
    {"addExportsToAll0", native_nothing},
    {"addExportsToAllUnnamed0", native_nothing},
    {.name = "jdk/internal/loader/BootLoader"},
    {"setBootLoaderUnnamedModule0", set_boot_unnamed_module},
    {"getSystemPackageLocation", package_location},
    {"getSystemPackageNames", package_names},
    {.name = "jdk/internal/jimage/NativeImageBuffer"},
    {"getNativeMap", image_buffer},
    // There is no class data sharing.
    {.name = "jdk/internal/misc/CDS"},
    {"isDumpingClassList0", native_nothing},
    {"isDumpingArchive0", native_nothing},
    {"isSharingEnabled0", native_nothing},
    {"getCDSConfigStatus", native_nothing},
    {"needsClassInitBarrier0", native_nothing},
    {"initializeFromArchive", native_nothing},
    {"getRandomSeedForDumping", native_nothing},
    {0},
};
