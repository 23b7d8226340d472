#include "vm/runtime/loader.h"

#include "vm/classfile/boot_path.h"
#include "vm/classfile/jimage.h"
#include "vm/interp/interp.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/monitor.h"
#include "vm/runtime/options.h"
#include "vm/runtime/scheduler.h"
#include "vm/runtime/strings.h"

#include <string.h>

Loaders loaders = {.boot = {.permanent = true}};
void (*loader_listener)(const Class *class, const char *source);

// The loaders of a constraint must all mean one class by its name. Those of one name are chained.
typedef struct Constraint {
    ARRAY(Loader *) members;
    struct Constraint *next;
} Constraint;

static Map constraints;

Loader *loader_create(Object *object) {
    Loader *loader = memory_new(1, sizeof *loader);
    // It counts as marked, in case a concurrent marking is under way.
    *loader = (Loader){.object = object, .marked = true, .next = loaders.boot.next};
    return loaders.boot.next = loader;
}

Loader *loader_of(Object *object) {
    if (!object) return &loaders.boot;
    Loader **slot = object_at(object, offsets.ClassLoader_vmLoader),
           *loader = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
    if (loader) return loader;
    static const char BUILT_IN[] = "jdk/internal/loader/ClassLoaders$";
    const Class *class = object_class(object);
    vm_lock();
    if (!(loader = *slot)) {
        loader = loader_create(object);
        loader->permanent =
            !vm_options.class_gc || (class->trusted && strncmp(class->name, BUILT_IN, strlen(BUILT_IN)) == 0);
        __atomic_store_n(slot, loader, __ATOMIC_RELEASE);
    }
    vm_unlock();
    return loader;
}

Name loader_name(const Loader *loader) {
    return loader->object ? string_to_name(ref_load(loader->object, offsets.ClassLoader_nameAndId))
                          : (Name){"'bootstrap'"};
}

Class *loader_find_loaded(Loader *loader, Symbol name) {
    vm_lock();
    Class *class = symbol_map_get(&loader->classes, name);
    vm_unlock();
    return class;
}

static Constraint *constraint_of(const Loader *loader, Symbol name) {
    for (Constraint *constraint = symbol_map_get(&constraints, name); constraint;
         constraint = constraint->next)
        for (size_t i = 0; i < constraint->members.count; i++)
            if (constraint->members.items[i] == loader) return constraint;
    return NULL;
}

// The class that a loader means by a name, or is bound to mean.
static Class *committed_class(const Loader *loader, Symbol name) {
    Class *class = symbol_map_get(&loader->classes, name);
    const Constraint *constraint = constraint_of(loader, name);
    for (size_t i = 0; !class && constraint && i < constraint->members.count; i++)
        class = symbol_map_get(&constraint->members.items[i]->classes, name);
    return class;
}

static bool add_constraint(Loader *a, Loader *b, Symbol name) {
    Class *class_a = committed_class(a, name), *class_b = committed_class(b, name);
    if (class_a && class_b) return class_a == class_b;
    Constraint *kept = constraint_of(a, name), *merged = constraint_of(b, name);
    if (!kept) {
        kept = memory_new(1, sizeof *kept);
        kept->next = symbol_map_get(&constraints, name);
        symbol_map_put(&constraints, name, kept);
        ARRAY_PUSH(&kept->members, a);
    }
    if (!merged) ARRAY_PUSH(&kept->members, b);
    while (merged && merged != kept && merged->members.count)
        ARRAY_PUSH(&kept->members, merged->members.items[--merged->members.count]);
    return true;
}

static bool throw_violation(Thread *thread, const Loader *loader, Symbol name) {
    return throw_new(
        thread, "LinkageError",
        "loader constraint violation: loader %s and a loader that it shares a signature with have "
        "different Class objects for the type %s",
        loader_name(loader).text, name_dotted(name).text);
}

bool loader_constrain(Thread *thread, Loader *a, Loader *b, const char *descriptor) {
    for (const char *at = descriptor; a != b && (at = strchr(at, 'L')); at = descriptor_skip(at)) {
        if (strncmp(at, "Ljava/", 6) == 0) continue; // Only the JDK's own loaders may define these.
        Symbol name = descriptor_class_name(at);
        vm_lock();
        bool held = add_constraint(a, b, name);
        vm_unlock();
        if (!held) return throw_violation(thread, a, name);
    }
    return true;
}

Class *loader_record(Thread *thread, Loader *loader, Class *class) {
    vm_lock();
    Class *holder = symbol_map_get(&loader->classes, class->name),
          *required = committed_class(loader, class->name);
    if (!holder && (!required || required == class)) {
        symbol_map_put(&loader->classes, class->name, holder = class);
        if (class->loader != loader && !class->loader->permanent) ARRAY_PUSH(&loader->borrowed, class);
    }
    vm_unlock();
    if (holder != class && class->loader == loader)
        FIELD(Class *, class->mirror, offsets.Class_vmClass) = NULL;
    if (!holder) throw_violation(thread, loader, class->name);
    return holder;
}

static Class *load_boot_class(Thread *thread, Symbol name) {
    const char *slash = strrchr(name, '/');
    Symbol package = symbol_of(name, slash ? (size_t)(slash - name) : 0);
    vm_lock();
    const Module *module = symbol_map_get(&loaders.boot.packages, package);
    bool booting = !loaders.boot.modules;
    vm_unlock();
    Symbol module_name = module ? module->name : booting ? symbol("java.base") : NULL;
    Definition definition = {.loader = &loaders.boot, .name = name, .may_race = true};
    definition.bytes = boot_path_find(module_name, name, &definition.source);
    Name source = {"jrt:/"};
    if (!definition.bytes.at && module_name) {
        name_append(&source, "%s", module_name);
        definition.source = source.text;
        definition.bytes = jimage_find_class(module_name, name);
        definition.from_image = true;
    }
    return definition.bytes.at ? class_define(thread, &definition) : NULL;
}

static Class *ask_loader(Thread *thread, Loader *loader, Symbol name) {
    char *dotted = memory_copy_text(name);
    for (char *at = dotted; (at = strchr(at, '/'));) *at = '.';
    Handle text = handle_new(thread, string_new(thread, dotted));
    free(dotted);
    Object *mirror = NULL;
    if (*text) {
        bool serial = !ref_load(loader->object, offsets.ClassLoader_parallelLockMap);
        if (serial) monitor_enter(thread, loader->object);
        mirror = CALL(thread, object_class(loader->object), "loadClass",
                      "(Ljava/lang/String;)Ljava/lang/Class;", of_ref(loader->object), of_ref(*text))
                     .ref;
        if (serial) monitor_exit(thread, loader->object);
    }
    handle_close(thread, text);
    Class *class = mirror ? mirror_class(mirror) : NULL;
    if (class && class->name == name && !class->primitive) return loader_record(thread, loader, class);
    return thread->exception ? NULL : THROW_NULL(thread, "ClassNotFoundException", "%s", name);
}

Class *loader_find(Thread *thread, Loader *loader, Symbol name) {
    if (*name == '[') {
        Class *element = descriptor_type(name + 1) == 'L'
                             ? loader_find(thread, loader, descriptor_class_name(name + 1))
                             : known_primitive(name[1]);
        return element ? class_array_of(thread, element) : NULL;
    }
    Class *class = loader_find_loaded(loader, name);
    if (class) return class;
    return loader->object ? ask_loader(thread, loader, name) : load_boot_class(thread, name);
}

Class *loader_require(Thread *thread, Loader *loader, Symbol name) {
    Class *class = loader_find(thread, loader, name);
    if (!class && (!thread->exception || object_is(thread->exception, known.ClassNotFoundException)))
        throw_wrapped(thread, "NoClassDefFoundError", name);
    return class;
}

Class *loader_require_type(Thread *thread, Loader *loader, const char *descriptor) {
    return descriptor_type(descriptor) == 'L'
               ? loader_require(thread, loader, descriptor_class_name(descriptor))
               : known_primitive(*descriptor);
}

Class *loader_library_class(Thread *thread, const char *name) {
    Class *class = loader_require(thread, &loaders.boot, symbol(name));
    return class && class_initialize(thread, class) ? class : NULL;
}

static bool is_dead(const Loader *loader) {
    return !loader->permanent && !loader->marked;
}

static void prune_constraints(void) {
    for (size_t i = 0; i < constraints.capacity; i++) {
        Constraint *first = symbol_map_at(&constraints, i);
        if (!first) continue;
        for (Constraint **link = &first, *constraint; (constraint = *link);) {
            for (size_t k = constraint->members.count; k--;)
                if (is_dead(constraint->members.items[k]))
                    constraint->members.items[k] = constraint->members.items[--constraint->members.count];
            if (constraint->members.count > 1) {
                link = &constraint->next;
                continue;
            }
            *link = constraint->next;
            free(constraint->members.items);
            free(constraint);
        }
        constraints.entries[i].value_plus_one = (uintptr_t)first + 1;
    }
}

static void destroy_loader(Loader *loader) {
    for (Class *class = loader->defined, *next; class; class = next) {
        next = class->next_in_lifetime;
        if (!class_is_array(class)) {
            loaders.unloaded_count++;
            if (loader_listener) loader_listener(class, NULL);
        }
        class_destroy(class);
    }
    for (Module *module = loader->modules, *next; module; module = next) {
        next = module->next;
        free(module);
    }
    free(loader->borrowed.items);
    map_destroy(&loader->classes);
    map_destroy(&loader->packages);
    free(loader);
}

bool loader_unload_unmarked(void) {
    size_t unloaded_before = loaders.unloaded_count;
    prune_constraints();
    for (Loader **link = &loaders.boot.next, *loader; (loader = *link);) {
        if (is_dead(loader)) {
            *link = loader->next;
            destroy_loader(loader);
        } else {
            link = &loader->next;
        }
    }
    return loaders.unloaded_count > unloaded_before;
}
