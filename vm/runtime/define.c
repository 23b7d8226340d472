// Making classes: from class files, for arrays and for primitive types. They live in the class space.
#include "vm/runtime/loader.h"

#include "vm/gc/heap.h"
#include "vm/interp/interp.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/options.h"
#include "vm/runtime/resolve.h"
#include "vm/runtime/scheduler.h"

#include <string.h>

static struct { Class *next, *free; } class_space = {.next = (Class *)CLASS_SPACE_START};

void *(*class_transformer)(Thread *thread, Definition *definition);

static Class *class_create(Thread *thread, Loader *loader) {
    vm_lock();
    Class *class = class_space.free;
    if (class)
        class_space.free = class->next_in_lifetime;
    else if ((uintptr_t)(class_space.next + 1) <= HEAP_START)
        class = class_space.next++;
    vm_unlock();
    if (!class) {
        throw_out_of_memory(thread, AREA_METASPACE, sizeof *class);
        return NULL;
    }
    *class = (Class){.loader = loader, .lifetime = loader};
    return class;
}

void class_destroy(Class *class) {
    loaders.metaspace_used -= class->metaspace_bytes;
    pool_destroy(&class->pool);
    *class = (Class){.next_in_lifetime = class_space.free};
    class_space.free = class;
}

static Class *discard(Class *class) {
    vm_lock();
    if (class->mirror) FIELD(Class *, class->mirror, offsets.Class_vmClass) = NULL;
    class_destroy(class);
    vm_unlock();
    return NULL;
}

static bool try_charge(Class *class, size_t bytes, bool after_collection) {
    vm_lock();
    if (after_collection) loaders.metaspace_threshold = (loaders.metaspace_used + bytes) / 3 * 5;
    size_t limit = MIN(MAX(loaders.metaspace_threshold, vm_options.metaspace_size), vm_options.max_metaspace);
    bool fits = loaders.metaspace_used + bytes <= limit;
    if (fits) loaders.metaspace_used += class->metaspace_bytes = bytes;
    vm_unlock();
    return fits;
}

// Metaspace grows freely up to a threshold. Passing that prompts a collection, which may unload classes.
static bool charge_metaspace(Thread *thread, Class *class, size_t mapped_bytes) {
    size_t bytes = sizeof *class + class->pool.bytes + mapped_bytes;
    if (try_charge(class, bytes, false)) return true;
    heap_collect(CAUSE_METASPACE);
    if (try_charge(class, bytes, true)) return true;
    heap_collect(CAUSE_METASPACE_LAST);
    return try_charge(class, bytes, true) || throw_out_of_memory(thread, AREA_METASPACE, bytes);
}

const Module *class_module(const Class *class) {
    return symbol_map_get(&class->loader->packages, class->package);
}

void class_assign_module(const Class *class) {
    if (!loaders.boot.modules) return; // Until java.base is defined, no class has a module.
    const Module *module = class_module(class);
    const Object *loader = class->loader->object;
    ref_store(class->mirror, offsets.Class_module,
              module   ? module->object
              : loader ? ref_load(loader, offsets.ClassLoader_unnamedModule)
                       : loaders.boot_unnamed_module);
}

bool class_create_mirror(Thread *thread, Class *class) {
    if (!known.Class) return true;
    uint32_t size = known.Class->instance_size + class->statics_size;
    Object *mirror = class->mirror = object_allocate(thread, known.Class, size);
    if (!mirror) return false;
    FIELD(Class *, mirror, offsets.Class_vmClass) = class;
    FIELD(uint32_t, mirror, offsets.Class_vmSize) = size;
    FIELD(uint32_t, mirror, offsets.Class_vmStaticRefs) = class->static_ref_count;
    ref_store(mirror, offsets.Class_classLoader, class->loader->object);
    if (offsets.Class_modifiers)
        FIELD(uint16_t, mirror, offsets.Class_modifiers) = (uint16_t)class_modifiers(class);
    if (offsets.Class_primitive) FIELD(bool, mirror, offsets.Class_primitive) = class->primitive;
    if (class->element) ref_store(mirror, offsets.Class_componentType, class->element->mirror);
    return true;
}

// With the lock held, and no collection since the mirror was made.
static void publish(Class *class) {
    class->next_in_lifetime = class->lifetime->defined;
    class->lifetime->defined = class;
    if (class->mirror) class_assign_module(class);
}

static Symbol package_of(Symbol name) {
    const char *slash = strrchr(name, '/');
    return symbol_of(name, slash ? (size_t)(slash - name) : 0);
}

static bool check_supertype(Thread *thread, Class *class, Class *super, bool interface) {
    if (class_is_interface(super) != interface)
        return throw_new(thread, "IncompatibleClassChangeError",
                         interface ? "class %s can not implement %s, because it is not an interface"
                                   : "class %s has interface %s as super class",
                         class_name(class).text, class_name(super).text);
    if (class->trusted) return true;
    if (super->flags & ACC_FINAL)
        return throw_new(thread, "IncompatibleClassChangeError",
                         "class %s cannot inherit from final class %s", class_name(class).text,
                         class_name(super).text);
    bool sealed = super->file.major >= 61 &&
                  classfile_attribute(&super->file, super->file.attributes, "PermittedSubclasses").at;
    if (sealed &&
        !(super->loader == class->loader && resolve_lists_class(super, "PermittedSubclasses", class)))
        return throw_new(thread, "IncompatibleClassChangeError", "class %s cannot %s sealed %s %s",
                         class_name(class).text, interface ? "implement" : "inherit from",
                         interface ? "interface" : "class", class_name(super).text);
    return resolve_check_class_access(thread, class, super);
}

static Class *load_supertype(Thread *thread, Class *class, unsigned index, bool interface) {
    Class *super = loader_require(thread, class->loader, classfile_class_name(&class->file, index));
    return super && check_supertype(thread, class, super, interface) ? super : NULL;
}

static bool load_supertypes(Thread *thread, Class *class) {
    for (const Loading *outer = thread->loading; outer; outer = outer->outer)
        if (outer->loader == class->loader && outer->name == class->name)
            return throw_new(thread, "ClassCircularityError", "%s", class->name);
    if (!thread_check_native_stack(thread)) return false;
    Loading loading = {class->loader, class->name, thread->loading};
    thread->loading = &loading;
    const ClassFile *file = &class->file;
    class->interface_count = file->interface_count;
    class->interfaces = pool_new(&class->pool, file->interface_count, sizeof(Class *));
    for (size_t i = 0; i < file->interface_count && !thread->exception; i++)
        class->interfaces[i] = load_supertype(thread, class, be16(file->interfaces + 2 * i), true);
    if (file->super_class && !thread->exception)
        class->super = load_supertype(thread, class, file->super_class, false);
    thread->loading = loading.outer;
    return !thread->exception;
}

// Reflection generates accessors that ignore access control, each in a loader of this kind.
static bool is_trusted(const Loader *loader) {
    const Class *class = loader->object ? object_class(loader->object) : NULL;
    return !class ||
           (class->trusted && strcmp(class->name, "jdk/internal/reflect/DelegatingClassLoader") == 0);
}

static bool parse(Class *class, const Definition *definition, Refusal *refusal) {
    Bytes bytes = definition->bytes;
    if (!definition->from_image) bytes.at = pool_copy(&class->pool, bytes.at, bytes.left, 1);
    const char *label = definition->name ? definition->name : "<Unknown>";
    ClassFile *file = &class->file;
    if (!classfile_parse(file, bytes, label, &class->pool, refusal)) return false;
    if (file->major == classfile_newest_version && file->minor && !vm_options.preview)
        return refuse(refusal, "UnsupportedClassVersionError",
                      "Preview features are not enabled for %s (class file version %u.%u). Try running with "
                      "'--enable-preview'",
                      label, file->major, file->minor);
    if (file->flags & ACC_MODULE && file->major >= 53)
        return refuse(refusal, "NoClassDefFoundError",
                      "%s is not a class because access_flag ACC_MODULE is set", label);
    if (!definition->from_image && !classfile_check_format(file, refusal)) return false;
    if (definition->name && definition->name != file->name && !definition->hidden)
        return refuse(refusal, "NoClassDefFoundError", "%s (wrong name: %s)", definition->name, file->name);

    class->name = definition->name ? definition->name : file->name;
    class->package = package_of(class->name);
    class->flags = file->flags;
    class->trusted = is_trusted(class->loader);
    class->from_image = definition->from_image;
    class->nest_host = definition->nest_host;
    class->hidden = definition->hidden;
    if (class->hidden) {
        class->name = symbol_format("%s+0x%016zx", class->name, (uintptr_t) class);
        file->constants[file->this_class].resolved = class;
    }
    return true;
}

static bool is_reserved_package(const Class *class) {
    return !class->loader->permanent && !class->trusted && strncmp(class->name, "java/", 5) == 0;
}

static bool build(Thread *thread, Class *class, const Definition *definition) {
    Refusal refusal;
    if (!parse(class, definition, &refusal))
        return throw_new(thread, refusal.exception, "%s", refusal.message);
    if (is_reserved_package(class))
        return throw_new(thread, "SecurityException", "Prohibited package name: %s",
                         name_dotted(class->package).text);
    if (!load_supertypes(thread, class)) return false;
    class_prepare_supertypes(class);
    class_prepare_fields(class);
    if (!class_prepare_methods(class, &refusal))
        return throw_new(thread, refusal.exception, "%s", refusal.message);
    if (!charge_metaspace(thread, class, definition->from_image ? definition->bytes.left : 0) ||
        !class_create_mirror(thread, class))
        return false;
    if (definition->domain) ref_store(class->mirror, offsets.Class_vmDomain, *definition->domain);
    if (definition->class_data) ref_store(class->mirror, offsets.Class_classData, *definition->class_data);
    return true;
}

static Class *define(Thread *thread, const Definition *definition) {
    Loader *loader = definition->loader;
    Class *class = class_create(thread, loader);
    if (!class) return NULL;
    if (!build(thread, class, definition)) return discard(class);

    Class *holder = class->hidden ? class : loader_record(thread, loader, class);
    if (holder != class) {
        // A throw may have moved the mirror, so discard() cannot reach it. loader_record has cut it off.
        class->mirror = NULL;
        discard(class);
        if (holder && !definition->may_race)
            return THROW_NULL(thread, "LinkageError",
                              "loader %s attempted duplicate class definition for %s.",
                              loader_name(loader).text, class_name(holder).text);
        return holder;
    }
    vm_lock();
    if (class->hidden && !definition->strong && vm_options.class_gc)
        class->lifetime = loader_create(loader->object);
    publish(class);
    loaders.loaded_count++;
    vm_unlock();
    if (loader_listener) loader_listener(class, definition->source);

    // The loader's own list is what holds its classes in a heap dump.
    if (loader->object && class->lifetime == loader)
        CALL(thread, known.ClassLoader, "addClass", NULL, of_ref(loader->object), of_ref(class->mirror));
    return thread->exception ? NULL : class;
}

Class *class_define(Thread *thread, const Definition *definition) {
    if (definition->hidden || !__atomic_load_n(&class_transformer, __ATOMIC_ACQUIRE))
        return define(thread, definition);
    Definition changed = *definition;
    void *bytes = class_transformer(thread, &changed);
    Class *class = thread->exception ? NULL : define(thread, &changed);
    free(bytes);
    return class;
}

Class *class_array_of(Thread *thread, Class *element) {
    Class *class = __atomic_load_n(&element->array_class, __ATOMIC_ACQUIRE);
    if (class || !(class = class_create(thread, element->loader))) return class;
    Class *interfaces[] = {known.Cloneable, known.Serializable};
    class->name =
        element->primitive ? symbol_format("[%c", element->primitive) : descriptor_array_name(element->name);
    class->package = element->package;
    class->lifetime = element->lifetime;
    class->flags = (element->flags & ACC_PUBLIC) | ACC_FINAL | ACC_ABSTRACT;
    class->element = element;
    class->element_shift = (uint8_t)__builtin_ctz(type_size(class_type(element)));
    class->shape = element->primitive ? SHAPE_PRIMITIVE_ARRAY : SHAPE_REF_ARRAY;
    class->state = CLASS_INITIALIZED;
    class->super = known.Object;
    class->vtable = known.Object->vtable;
    class->interfaces = interfaces;
    class->interface_count = COUNT_OF(interfaces);
    class_prepare_supertypes(class);
    if (!charge_metaspace(thread, class, 0) || !class_create_mirror(thread, class)) return discard(class);

    vm_lock();
    bool first = !element->array_class;
    if (first) {
        publish(class);
        __atomic_store_n(&element->array_class, class, __ATOMIC_RELEASE);
    }
    vm_unlock();
    if (!first) discard(class);
    return element->array_class;
}

Class *class_define_primitive(Thread *thread, const Primitive *primitive) {
    Class *class = class_create(thread, &loaders.boot);
    class->name = symbol(primitive->name);
    class->package = known.Object->package;
    class->primitive = primitive->letter;
    class->flags = ACC_PUBLIC | ACC_FINAL | ACC_ABSTRACT;
    class->state = CLASS_INITIALIZED;
    class_prepare_supertypes(class);
    class_create_mirror(thread, class);
    publish(class);
    return class;
}
