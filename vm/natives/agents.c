// Java agents and java.lang.instrument. A class can be changed as it is loaded, but not afterwards.
#include "vm/natives/natives.h"

#include "vm/classfile/boot_path.h"
#include "vm/runtime/options.h"

#include <strings.h>

// Java code knows an agent by its index. There is one for each -javaagent, and one for a
// Launcher-Agent-Class.
typedef struct {
    JniRef instrumentation;
    Symbol jar;
    bool may_retransform;
    _Atomic bool has_transformers[2]; // The second is for those that were added as able to retransform.
} Agent;

static Agent *agents;
static _Atomic size_t agent_count;

static Agent *agent_of(const Value *args) {
    return &agents[args[1].j];
}

static Object *module_object(const Definition *definition) {
    const char *slash = definition->name ? strrchr(definition->name, '/') : NULL;
    if (!slash) return NULL;
    Symbol package = symbol_of(definition->name, (size_t)(slash - definition->name));
    vm_lock();
    const Module *module = symbol_map_get(&definition->loader->packages, package);
    vm_unlock();
    return module ? module->object : NULL;
}

// Returns whether it has changed the bytes.
static bool run_transformers(Thread *thread, const Definition *definition, Handle bytes) {
    Handle name = handle_new(thread, string_new(thread, definition->name));
    bool changed = false;
    for (int second = 0; second < 2; second++) {
        for (const Agent *agent = agents; agent < agents + agent_count && !thread->exception; agent++) {
            if (!agent->has_transformers[second]) continue;
            Object *instrumentation = jni_ref_get(NULL, agent->instrumentation);
            Object *result =
                CALL(thread, object_class(instrumentation), "transform", NULL, of_ref(instrumentation),
                     of_ref(module_object(definition)), of_ref(definition->loader->object), of_ref(*name),
                     NOTHING, of_ref(definition->domain ? *definition->domain : NULL), of_ref(*bytes),
                     of_int(second))
                    .ref;
            if (result) *bytes = result;
            changed |= result != NULL;
        }
    }
    // Changed code of a named module may call the agent's classes.
    const Class *modules = changed && !thread->exception && module_object(definition)
                               ? loader_library_class(thread, "jdk/internal/module/Modules")
                               : NULL;
    if (modules) CALL(thread, modules, "transformedByAgent", NULL, of_ref(module_object(definition)));
    return changed;
}

// As on HotSpot, the classes that a transformer itself needs are loaded unchanged.
static void *transform(Thread *thread, Definition *definition) {
    bool wanted = false;
    for (size_t i = 0; i < agent_count; i++)
        wanted |= agents[i].has_transformers[0] || agents[i].has_transformers[1];
    if (!wanted || thread->transforming || !thread->object) return NULL;
    thread->transforming = true;
    size_t size = definition->bytes.left;
    uint8_t *copy = memcpy(memory_new(size + 1, 1), definition->bytes.at, size);
    if (!definition->from_image) definition->bytes.at = copy;
    Handle bytes = handle_new(thread, array_of_bytes(thread, copy, size));
    if (*bytes && run_transformers(thread, definition, bytes)) {
        size = (size_t)(*bytes)->length;
        copy = memcpy(memory_resize(copy, size + 1, 1), ELEMENTS(uint8_t, *bytes), size);
        definition->bytes = (Bytes){.at = copy, .left = size};
        definition->from_image = false;
    }
    handle_close(thread, bytes);
    thread->transforming = false;
    return copy;
}

static void append_to_class_path(Thread *thread, const char *jar) {
    static const char METHOD[] = "appendToClassPathForInstrumentation";
    Handle loader =
        handle_new(thread, CALL(thread, known.ClassLoader, "getSystemClassLoader", NULL, NOTHING).ref);
    Object *path = *loader ? string_new(thread, jar) : NULL;
    if (!path) return;
    if (class_find_method(object_class(*loader), symbol(METHOD), NULL))
        CALL(thread, object_class(*loader), METHOD, NULL, of_ref(*loader), of_ref(path));
    else
        throw_new(thread, "UnsupportedOperationException", "The system class loader has no method %s",
                  METHOD);
}

// The main attributes of a jar's manifest, or NULL.
static Handle read_manifest(Thread *thread, const char *path) {
    Handle jar = native_instance(thread, "java/util/jar/JarFile");
    Object *name = jar ? string_new(thread, path) : NULL;
    if (name) CALL(thread, object_class(*jar), "<init>", "(Ljava/lang/String;)V", of_ref(*jar), of_ref(name));
    if (!name || thread->exception) return NULL;
    Object *manifest = CALL(thread, object_class(*jar), "getManifest", NULL, of_ref(*jar)).ref;
    Handle attributes = handle_new(thread, manifest ? native_get(manifest, "attr").ref : NULL);
    if (!thread->exception) CALL(thread, object_class(*jar), "close", NULL, of_ref(*jar));
    return *attributes && !thread->exception ? attributes : NULL;
}

// "" if there is none.
static Symbol attribute(Thread *thread, Handle manifest, const char *name) {
    Object *key = manifest && !thread->exception ? string_new(thread, name) : NULL;
    const Object *value = key ? CALL(thread, object_class(*manifest), "getValue",
                                     "(Ljava/lang/String;)Ljava/lang/String;", of_ref(*manifest), of_ref(key))
                                    .ref
                              : NULL;
    const char *text = value ? string_to_symbol(value) : "";
    size_t length = strlen(text += strspn(text, " \t"));
    while (length && strchr(" \t", text[length - 1])) length--;
    return symbol_of(text, length);
}

// The entries are parted by spaces, and are relative to the jar's folder.
static void append_boot_entries(const char *jar, const char *entries) {
    char *folder = realpath(jar, NULL);
    for (size_t length; folder && *(entries += strspn(entries, " ")); entries += length) {
        length = strcspn(entries, " ");
        int prefix = *entries == '/' ? 0 : (int)(strrchr(folder, '/') + 1 - folder);
        boot_path_add(symbol_format("%.*s%.*s", prefix, folder, (int)length, entries), NULL);
    }
    free(folder);
}

static void start_agent(Thread *thread, Symbol jar, const char *options, const char *key,
                        const char *starter) {
    Handle manifest = read_manifest(thread, jar);
    Symbol class = attribute(thread, manifest, key);
    if (!*class) {
        throw_wrapped(thread, "InstantiationError",
                      thread->exception ? symbol_format("Cannot read the agent %s", jar)
                                        : symbol_format("The manifest of the agent %s has no %s", jar, key));
        return;
    }
    append_boot_entries(jar, attribute(thread, manifest, "Boot-Class-Path"));
    bool may_retransform = strcasecmp(attribute(thread, manifest, "Can-Retransform-Classes"), "true") == 0;
    Handle object = thread->exception ? NULL : native_instance(thread, "sun/instrument/InstrumentationImpl");
    if (!object) return;
    if (!agents) agents = memory_new(vm_options.agents.count + 1, sizeof *agents);
    agents[agent_count] = (Agent){jni_ref_new_global(JNI_REF_GLOBAL, *object), jar, may_retransform, {0}};
    // The flags that follow the index are all false. Later JDKs have more of them.
    CALL(thread, object_class(*object), "<init>", NULL, of_ref(*object), of_int((int64_t)agent_count++),
         NOTHING, NOTHING, NOTHING);
    __atomic_store_n(&class_transformer, transform, __ATOMIC_RELEASE);
    Handle name = handle_new(thread, thread->exception ? NULL : string_new(thread, class));
    Object *text = *name ? string_new(thread, options) : NULL;
    if (!thread->exception)
        CALL(thread, object_class(*object), starter, NULL, of_ref(*object), of_ref(*name), of_ref(text));
}

void natives_start_agents(Thread *thread) {
    Handle scope = handle_new(thread, NULL);
    const char **words = vm_options.agents.items;
    for (size_t i = 0; i < vm_options.agents.count && !thread->exception; i++)
        append_to_class_path(thread, symbol_of(words[i], strcspn(words[i], "=")));
    for (size_t i = 0; i < vm_options.agents.count && !thread->exception; i++) {
        size_t length = strcspn(words[i], "=");
        start_agent(thread, symbol_of(words[i], length), words[i][length] ? words[i] + length + 1 : NULL,
                    "Premain-Class", "loadClassAndCallPremain");
    }
    handle_close(thread, scope);
}

NATIVE(start_launcher_agent) {
    if (agent_count > vm_options.agents.count) return THROW("InternalError", "An agent is started twice");
    start_agent(thread, string_to_symbol(args[0].ref), "", "Launcher-Agent-Class",
                "loadClassAndCallAgentmain");
    return NOTHING;
}

NATIVE(agent_jar) {
    return of_ref(string_new(thread, agent_of(args)->jar));
}

NATIVE(may_retransform) {
    return of_int(agent_of(args)->may_retransform);
}

NATIVE(set_has_transformers) {
    agent_of(args)->has_transformers[0] = args[3].i;
    return NOTHING;
}

NATIVE(set_has_retransformers) {
    agent_of(args)->has_transformers[1] = args[3].i;
    return NOTHING;
}

NATIVE(refuse_retransformation) {
    if (!args[3].ref) return THROW_NULL_POINTER();
    return args[3].ref->length ? THROW("java/lang/instrument/UnmodifiableClassException",
                                       "heapsift-vm cannot change a class once it is loaded")
                               : NOTHING;
}

static Value take_mirrors(Thread *thread, JniLocals *held) {
    // As local references, they keep their classes while the array is allocated.
    size_t first = held->scopes.items[held->scopes.count - 1].slots;
    Object *array = array_new_of(thread, known.Class, (int64_t)(held->slots.count - first));
    for (size_t i = first; array && i < held->slots.count; i++)
        element_store(array, i - first, held->slots.items[i]);
    jni_locals_close(held, held->scopes.count - 1);
    return of_ref(array);
}

NATIVE(all_classes) {
    jni_locals_open(&thread->locals, thread->frame);
    vm_lock();
    for (const Loader *loader = &loaders.boot; loader; loader = loader->next)
        for (const Class *class = loader->defined; class; class = class->next_in_lifetime)
            if (!class->primitive) jni_ref_new_local(&thread->locals, snapshot_keep(class->mirror));
    vm_unlock();
    return take_mirrors(thread, &thread->locals);
}

NATIVE(initiated_classes) {
    const Map *classes = &loader_of(args[3].ref)->classes;
    jni_locals_open(&thread->locals, thread->frame);
    vm_lock();
    for (size_t i = 0; i < classes->capacity; i++)
        jni_ref_new_local(&thread->locals, of_class(symbol_map_at(classes, i)).ref);
    vm_unlock();
    return take_mirrors(thread, &thread->locals);
}

NATIVE(size_of_object) {
    return args[3].ref ? of_int((int64_t)object_size(args[3].ref)) : THROW_NULL_POINTER();
}

NATIVE(append_to_search) {
    Symbol jar = string_to_symbol(args[3].ref);
    if (args[4].i)
        boot_path_add(jar, NULL);
    else
        append_to_class_path(thread, jar);
    return NOTHING;
}

const Native AGENT_NATIVES[] = {
    {.name = "sun/instrument/InstrumentationImpl"},
    {"loadAgent0", start_launcher_agent},
    {"jarFile", agent_jar},
    {"isModifiableClass0", native_nothing},
    {"isRetransformClassesSupported0", may_retransform},
    {"setHasTransformers", set_has_transformers},
    {"setHasRetransformableTransformers", set_has_retransformers},
    {"retransformClasses0", refuse_retransformation},
    {"getAllLoadedClasses0", all_classes},
    {"getInitiatedClasses0", initiated_classes},
    {"getObjectSize0", size_of_object},
    {"appendToClassLoaderSearch0", append_to_search},
    {0},
};
