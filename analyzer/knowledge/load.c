#include "analyzer/knowledge/load.h"

#include "analyzer/knowledge/pack.h"

#include <string.h>
#include <xxhash.h>

// The files of packs/, one after another. Each starts with this line.
extern const char BUILT_IN_PACKS[];
#define PACK_START "---\n"

// A pack on a library names its packages on one line.
#define REQUIRES "\nrequires:"
#define WHAT "a knowledge pack"

static bool load_pack(Knowledge *knowledge, YamlFile *file, bool is_open) {
    bool ok = is_open && pack_read(knowledge, file);
    yaml_file_close(file);
    return ok;
}

static bool load_own_pack(Knowledge *knowledge, PackText pack, Error *error) {
    YamlFile file;
    return load_pack(knowledge, &file,
                     yaml_file_of_own_text(&file, "a built-in pack", pack.text, pack.size, error));
}

// The user's packs come after all others, so none can wait if there are any.
static bool load_built_in(Knowledge *knowledge, Error *error) {
    size_t size = strlen(BUILT_IN_PACKS);
    knowledge->digest = XXH3_64bits(BUILT_IN_PACKS, size);
    bool ok = true;
    for (const char *text = BUILT_IN_PACKS, *end; ok && *text; text = end) {
        end = strstr(text, "\n" PACK_START);
        end = end ? end + 1 : BUILT_IN_PACKS + size;
        const char *line = strstr(text, REQUIRES);
        PackText pack = {text, (size_t)(end - text), line && line < end ? line + strlen(REQUIRES) : NULL};
        if (pack.packages && !knowledge->is_customised)
            ARRAY_PUSH(&knowledge->waiting, pack);
        else
            ok = load_own_pack(knowledge, pack, error);
    }
    return ok;
}

// Each package that has a class, and those above it.
static Map list_packages(const Classes *classes) {
    Map packages = {0};
    for (const Class *klass = classes->items; klass < classes->items + classes->count; klass++) {
        size_t length = class_name_package_length(klass->name);
        while (length > 0 && map_add(&packages, XXH3_64bits(klass->name, length), 1) == 1)
            while (--length > 0 && klass->name[length] != '.') continue;
    }
    return packages;
}

static bool is_required(PackText pack, const Map *packages) {
    for (const char *word = pack.packages; *(word += strspn(word, " ")) && *word != '\n';
         word += strcspn(word, " \n"))
        if (map_has(packages, XXH3_64bits(word, strcspn(word, " \n")))) return true;
    return false;
}

bool knowledge_add_libraries(Knowledge *knowledge, const Classes *classes, Error *error) {
    if (knowledge->waiting.count == 0) return true;
    Map packages = classes ? list_packages(classes) : (Map){0};
    bool ok = true;
    size_t kept = 0;
    for (size_t i = 0; i < knowledge->waiting.count; i++) {
        PackText pack = knowledge->waiting.items[i];
        if (ok && (!classes || is_required(pack, &packages)))
            ok = load_own_pack(knowledge, pack, error);
        else
            knowledge->waiting.items[kept++] = pack;
    }
    knowledge->waiting.count = kept;
    map_destroy(&packages);
    return ok;
}

static bool add_app_package(Knowledge *knowledge, const char *text, Error *error) {
    const char *package = pack_package_name(text, &knowledge->arena);
    if (!package) return error_input(error, "--app-package takes a package such as com.acme, not '%s'", text);
    ARRAY_PUSH(&knowledge->app_packages, package);
    packages_add(&knowledge->origins, package, ORIGIN_APPLICATION);
    knowledge->digest = map_mix(knowledge->digest, map_text_key(package));
    return true;
}

Knowledge *knowledge_load(KnowledgeOptions options, Error *error) {
    Knowledge *knowledge = memory_new(1, sizeof *knowledge);
    *knowledge = (Knowledge){.class_set_count = CLASS_TERM_COUNT,
                             .field_set_count = FIELD_TERM_COUNT,
                             .is_customised = options.path_count + options.app_package_count > 0};
    ARRAY_PUSH(&knowledge->mentions, (Mention){0});
    while (knowledge->methods.count < METHOD_TERM_COUNT) ARRAY_PUSH(&knowledge->methods, (MethodPatterns){0});
    while (knowledge->words.count < WORD_TERM_COUNT) ARRAY_PUSH(&knowledge->words, (Names){0});
    bool ok = load_built_in(knowledge, error);
    for (size_t i = 0; ok && i < options.path_count; i++) {
        YamlFile file;
        ok = load_pack(knowledge, &file, yaml_file_open(&file, options.paths[i], WHAT, error));
        knowledge->digest = map_mix(knowledge->digest, file.digest);
    }
    for (size_t i = 0; ok && i < options.app_package_count; i++)
        ok = add_app_package(knowledge, options.app_packages[i], error);
    if (ok) return knowledge;
    knowledge_destroy(knowledge);
    return NULL;
}
