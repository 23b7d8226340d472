// Class loaders: a namespace each, the metaspace that their classes take, and unloading.
#pragma once

#include "base/memory.h"
#include "vm/runtime/class.h"

typedef struct Module {
    Object *object;
    Symbol name, version, location; // The last two may be NULL.
    struct Module *next;
} Module;

struct Loader {
    Object *object; // NULL for the boot loader.
    Map classes;    // Every class that it defined or was asked for.
    Map packages;   // The Module of each package in a named module.
    Module *modules;
    ARRAY(const Class *) borrowed; // Those of `classes` that another loader could take with it.
    Class *defined;                // The classes that live and die with it.
    Loader *next;
    bool permanent, marked;
};

typedef struct {
    Loader boot; // Heads the list of all loaders.
    Object *boot_unnamed_module;
    size_t metaspace_used, metaspace_threshold, loaded_count, unloaded_count;
} Loaders;

extern Loaders loaders;

// Told of each class as it comes and goes. The source is NULL for one that goes.
extern void (*loader_listener)(const Class *class, const char *source);

// Never collects. A null object means the boot loader.
Loader *loader_of(Object *object);
// With the lock held.
Loader *loader_create(Object *object);
// "'app'" or "com.acme.PluginLoader @1b6d3586", for messages.
Name loader_name(const Loader *loader);
Class *loader_find_loaded(Loader *loader, Symbol name);

// Asks the loader for a class or an array class. If there is none, loader_find leaves the loader's own
// exception pending (none for the boot loader), and loader_require throws NoClassDefFoundError.
Class *loader_find(Thread *thread, Loader *loader, Symbol name);
Class *loader_require(Thread *thread, Loader *loader, Symbol name);
// The class of the field descriptor at the start of the text.
Class *loader_require_type(Thread *thread, Loader *loader, const char *descriptor);
// A boot class, initialized.
Class *loader_library_class(Thread *thread, const char *name);

// Requires two loaders to mean the same classes by the names in a descriptor (JVMS 5.3.4).
bool loader_constrain(Thread *thread, Loader *a, Loader *b, const char *descriptor);
// Enters a class in a namespace, and returns the class that has the name from now on. If that is not the
// class given and the loader was defining it, the class's mirror is cut off from it. Collects only to throw.
Class *loader_record(Thread *thread, Loader *loader, Class *class);

// Frees the loaders that a marking left unmarked. False if there were none.
bool loader_unload_unmarked(void);

typedef struct {
    Loader *loader;
    Symbol name; // The expected name, or NULL.
    Bytes bytes;
    const char *source;
    bool from_image; // The bytes are the JDK's own, and outlive the class.
    bool may_race;   // If another thread defines it first, that class is the result.
    bool hidden, strong;
    Class *nest_host;
    Handle domain, class_data;
} Definition;

// Set once there is an agent. It may throw, or change the definition; the caller frees what it returns.
extern void *(*class_transformer)(Thread *thread, Definition *definition);

Class *class_define(Thread *thread, const Definition *definition);
Class *class_array_of(Thread *thread, Class *element);
Class *class_define_primitive(Thread *thread, const Primitive *primitive);
// Gives a mirror to a class that was defined before java.lang.Class.
bool class_create_mirror(Thread *thread, Class *class);
// Its named module, or NULL.
const Module *class_module(const Class *class);
// Sets Class.module from what is known of modules so far.
void class_assign_module(const Class *class);
// With the lock held.
void class_destroy(Class *class);
