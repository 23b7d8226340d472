#include "analyzer/knowledge/knowledge.h"

#include "analyzer/knowledge/pack.h"
#include "analyzer/store/classes.h"
#include "base/stream.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <xxhash.h>

// The files of packs/, one after another. Each starts with this line.
extern const char BUILT_IN_PACKS[];
#define PACK_START "---\n"

// A pack on a library names its packages on one line.
#define REQUIRES "\nrequires:"
#define WHAT "a knowledge pack"

const char *const AREA_NAMES[AREA_COUNT] = {
    [AREA_HEAP] = "heap",       [AREA_METASPACE] = "metaspace", [AREA_DIRECT] = "direct",
    [AREA_THREADS] = "threads", [AREA_NATIVE] = "native",       [AREA_NONE] = "none",
};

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

void knowledge_destroy(Knowledge *knowledge) {
    if (!knowledge) return;
    for (size_t i = 0; i < knowledge->methods.count; i++) free(knowledge->methods.items[i].items);
    for (size_t i = 0; i < knowledge->words.count; i++) free(knowledge->words.items[i].items);
    void *arrays[] = {knowledge->waiting.items,  knowledge->packs.items,       knowledge->app_packages.items,
                      knowledge->mentions.items, knowledge->prefixes.items,    knowledge->methods.items,
                      knowledge->words.items,    knowledge->collections.items, knowledge->errors.items,
                      knowledge->ended.items,    knowledge->bounds.items,      knowledge->causes.items,
                      knowledge->native.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) free(arrays[i]);
    map_destroy(&knowledge->origins);
    map_destroy(&knowledge->structure);
    map_destroy(&knowledge->first_mentions);
    map_destroy(&knowledge->last_mentions);
    arena_destroy(&knowledge->arena);
    free(knowledge);
}

static bool is_mentioned(const Knowledge *knowledge, uint64_t class_key, FieldSet set, const char *field) {
    const Mention *mentions = knowledge->mentions.items;
    uint64_t first = map_get(&knowledge->first_mentions, class_key);
    for (uint32_t at = first == MAP_MISSING ? 0 : (uint32_t)first; at; at = mentions[at].next)
        if (mentions[at].set == set && mentions[at].field && strcmp(mentions[at].field, field) == 0)
            return true;
    return false;
}

bool knowledge_has_field(const Knowledge *knowledge, FieldSet set, const char *name) {
    const char *dot = strrchr(name, '.');
    if (!dot) return false;
    bool is_found = is_mentioned(knowledge, XXH3_64bits(name, (size_t)(dot - name)), set, dot + 1);
    for (size_t i = 0; i < knowledge->prefixes.count && !is_found; i++) {
        const char *prefix = knowledge->prefixes.items[i];
        is_found = strncmp(prefix, name, strlen(prefix) - 1) == 0 &&
                   is_mentioned(knowledge, map_text_key(prefix), set, dot + 1);
    }
    return is_found;
}

bool knowledge_has_method(const Knowledge *knowledge, MethodSet set, const char *class_name,
                          const char *method) {
    const MethodPatterns *patterns = &knowledge->methods.items[set];
    for (size_t i = 0; i < patterns->count; i++)
        if (text_matches(patterns->items[i].method, method) &&
            text_matches(patterns->items[i].class_name, class_name))
            return true;
    return false;
}

bool knowledge_has_word(const Knowledge *knowledge, WordSet set, const char *word) {
    const Names *words = &knowledge->words.items[set];
    for (size_t i = 0; i < words->count; i++)
        if (words->items[i][0] == word[0] && strcmp(words->items[i], word) == 0) return true;
    return false;
}

bool knowledge_finds_word(const Knowledge *knowledge, WordSet set, const char *name) {
    while (*name) {
        char word[32];
        size_t length = 0;
        for (; isalpha((unsigned char)*name) && length + 1 < sizeof word; name++) {
            if (length > 0 && isupper((unsigned char)*name) && islower((unsigned char)name[-1])) break;
            word[length++] = (char)tolower((unsigned char)*name);
        }
        word[length] = '\0';
        if (length == 0) name++;
        if (length > 0 && knowledge_has_word(knowledge, set, word)) return true;
    }
    return false;
}

// How much of the text the message covers, or 0.
static size_t match_message(const char *message, const char *text) {
    const char *at = text;
    for (; *message; message++) {
        size_t length = *message == '#' ? strspn(at, "0123456789") : *message == *at;
        if (length == 0) return 0;
        at += length;
    }
    return (size_t)(at - text);
}

const ErrorMessage *knowledge_error(const Knowledge *knowledge, const char *text, size_t *length) {
    for (size_t i = knowledge->errors.count; i-- > 0;)
        if ((*length = match_message(knowledge->errors.items[i].message, text)))
            return &knowledge->errors.items[i];
    return NULL;
}

const char *knowledge_stable_name(const Knowledge *knowledge, const char *class_name, Arena *arena) {
    size_t package = class_name_package_length(class_name);
    const char *simple = class_name + package + (package > 0), *brackets = simple + strcspn(simple, "[");
    const char *proxy = text_starts_with(simple, "$Proxy") ? simple + strlen("$Proxy") : NULL;
    if (proxy && isdigit((unsigned char)*proxy)) return arena_format(arena, "jdk.proxy.$Proxy%s", brackets);
    // A hidden class has its address appended.
    const char *end = strstr(simple, "+0x");
    if (!end) end = strstr(simple, ".0x");
    const Names *marks = &knowledge->words.items[WORDS_GENERATED_MARKS];
    for (size_t i = 0; i < marks->count; i++) {
        const char *mark = strstr(simple, marks->items[i]);
        if (mark && (!end || mark < end)) end = mark + strlen(marks->items[i]);
    }
    return end ? arena_format(arena, "%.*s%s", (int)(end - class_name), class_name, brackets) : class_name;
}

void packages_add(Map *table, const char *package, Origin origin) {
    map_put(table, XXH3_64bits(package, strlen(package)), origin);
}

size_t packages_find(const Map *table, const char *name, Origin *origin) {
    for (size_t length = strcspn(name, "["); length > 0; length--) {
        if (!strchr(".$[/", name[length])) continue;
        uint64_t found = map_get(table, XXH3_64bits(name, length));
        if (found == MAP_MISSING) continue;
        *origin = (Origin)found;
        return length;
    }
    return 0;
}
