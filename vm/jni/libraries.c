// Loading native libraries. The JDK's own code in libjava does the rest, such as calling JNI_OnLoad.
#include "vm/jni/elf.h"
#include "vm/jni/env.h"
#include "vm/jni/jni.h"
#include "vm/jni/repeatable.h"

#include "base/text.h"
#include "vm/runtime/options.h"

#include <dlfcn.h>

static const char NATIVE_LIBRARIES[] = "jdk/internal/loader/NativeLibraries";

// These of the JDK are tied to HotSpot's insides, or slow to load. The VM has its own natives for them.
static const char *const BUILT_IN[] = {"instrument", "jimage", "management", "management_ext"};

typedef struct {
    void *handle;  // NULL if it is built in or unloaded.
    JniRef loader; // Weak, and zero for the boot loader.
    bool for_jni;
} Library;

// Java code knows a library by its index plus one, which a run repeats. Guarded by the VM lock.
static ARRAY(Library) libraries;

static const char *jdk_folder(void) {
    return symbol_format("%s/lib/", vm_options.java_home);
}

const void *export_find(const Export *table, const char *name) {
    while (table->name && strcmp(table->name, name) != 0) table++;
    return table->function;
}

static void *open_library(const char *path) {
    void *handle = dlopen(path, RTLD_LAZY);
    if (handle && vm_options.deterministic) elf_redirect_imports(jdk_folder(), repeatable_function);
    return handle;
}

static bool is_built_in(const char *path) {
    for (size_t i = 0; i < COUNT_OF(BUILT_IN); i++)
        if (strcmp(path, symbol_format("%slib%s.so", jdk_folder(), BUILT_IN[i])) == 0) return true;
    return false;
}

// The loader that is loading a library, if that is what this thread's native method does.
static Loader *loading_loader(const Thread *thread) {
    const Method *method = thread->frame->method;
    if (!method || !method_is_library(method, NATIVE_LIBRARIES, "load")) return NULL;
    const Object *from = native_get(thread->frame->slots[0].ref, "fromClass").ref;
    return from ? mirror_class(from)->loader : &loaders.boot;
}

Loader *libraries_current_loader(Thread *thread) {
    Loader *loader = loading_loader(thread);
    if (loader) return loader;
    if (thread->frame->method) return thread->frame->method->owner->loader;
    Object *system =
        ref_load(known.ClassLoader->mirror, class_library_field(known.ClassLoader, "scl")->offset);
    return loader_of(system);
}

static uintptr_t load_library(const char *path) {
    bool built_in = is_built_in(path);
    void *handle = built_in ? NULL : open_library(path);
    const char *problem = handle || built_in ? NULL : dlerror();
    JNI_ENTER();
    const Loader *loader = loading_loader(thread);
    if (problem) return loader && throw_new(thread, "UnsatisfiedLinkError", "%s: %s", path, problem);
    Library library = {handle, loader ? jni_ref_new_global(JNI_REF_WEAK, loader->object) : 0, loader != NULL};
    vm_lock();
    ARRAY_PUSH(&libraries, library);
    size_t number = libraries.count;
    vm_unlock();
    return number;
}

static void unload_library(uintptr_t number) {
    vm_lock();
    Library library = libraries.items[number - 1];
    libraries.items[number - 1] = (Library){0};
    vm_unlock();
    if (library.handle) dlclose(library.handle);
    JNI_ENTER();
    jni_ref_delete(&thread->locals, library.loader);
}

// The JDK also passes handles that it had from the system itself.
static void *find_library_entry(uintptr_t number, const char *name) {
    vm_lock();
    bool ours = number && number <= libraries.count;
    void *handle = ours ? libraries.items[number - 1].handle : (void *)number;
    vm_unlock();
    return ours && !handle ? NULL : dlsym(handle, name);
}

void *libraries_find(const Loader *loader, const char *name) {
    void *function = NULL;
    for (size_t i = 0; !function; i++) {
        vm_lock();
        bool more = i < libraries.count;
        Library library = more ? libraries.items[i] : (Library){0};
        vm_unlock();
        if (!more) break;
        bool owned = library.loader ? loader->object && jni_ref_get(NULL, library.loader) == loader->object
                                    : !loader->object;
        if (library.handle && library.for_jni && owned) function = dlsym(library.handle, name);
    }
    return function;
}

const Export LIBRARY_EXPORTS[] = {
    {"JVM_LoadLibrary", load_library},
    {"JVM_UnloadLibrary", unload_library},
    {"JVM_FindLibraryEntry", find_library_entry},
    {0},
};

static int64_t missing_entry_point(void) {
    JNI_ENTER();
    return throw_new(thread, "UnsatisfiedLinkError", "'%s' is a native method that heapsift-vm lacks",
                     thread->frame->method ? method_name(thread->frame->method).text : "JNI");
}

static const void *entry_point(const char *name) {
    const void *function = export_find(LIBRARY_EXPORTS, name);
    if (!function) function = export_find(VM_EXPORTS, name);
    return function ? function : (const void *)missing_entry_point;
}

static void note_missing(const char *name, void *names) {
    if (text_starts_with(name, "JVM_") && entry_point(name) == missing_entry_point)
        ARRAY_PUSH((TextList *)names, symbol(name));
}

// The JDK's libraries will not load without a libjvm that has every function that they name, and the names
// change with each release. Most belong to methods that the VM has in its own tables, and are never called.
bool jni_start(Error *error) {
    const char *path = symbol_format("%slibjava.so", jdk_folder());
    TextList names = {0};
    for (const Export *row = LIBRARY_EXPORTS; row->name; row++) ARRAY_PUSH(&names, row->name);
    for (const Export *row = VM_EXPORTS; row->name; row++) ARRAY_PUSH(&names, row->name);
    bool ready =
        elf_visit_imports(path, note_missing, &names, error) &&
        elf_load_stand_in("libjvm.so", "SUNWprivate_1.1", names.items, names.count, entry_point, error);
    free(names.items);
    if (!ready) return false;
    if (vm_options.deterministic) repeatable_start();
    ARRAY_PUSH(&libraries, (Library){.handle = open_library(path), .for_jni = true});
    return libraries.items[0].handle || error_environment(error, "Cannot load %s", dlerror());
}
