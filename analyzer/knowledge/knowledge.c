#include "analyzer/knowledge/knowledge.h"

#include "analyzer/store/classes.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <xxhash.h>

const char *const AREA_NAMES[AREA_COUNT] = {
    [AREA_HEAP] = "heap",       [AREA_METASPACE] = "metaspace", [AREA_DIRECT] = "direct",
    [AREA_THREADS] = "threads", [AREA_NATIVE] = "native",       [AREA_NONE] = "none",
};

Area area_named(const char *name) {
    Area area = 0;
    while (area < AREA_NONE && strcmp(AREA_NAMES[area], name) != 0) area++;
    return area;
}

const char *const WORK_NAMES[WORK_KIND_COUNT] = {
    [WORK_REQUEST] = "request", [WORK_SQL] = "sql", [WORK_MESSAGE] = "message"};

void knowledge_destroy(Knowledge *knowledge) {
    if (!knowledge) return;
    for (size_t i = 0; i < knowledge->methods.count; i++) free(knowledge->methods.items[i].items);
    for (size_t i = 0; i < knowledge->words.count; i++) free(knowledge->words.items[i].items);
    void *arrays[] = {knowledge->waiting.items,  knowledge->packs.items,       knowledge->app_packages.items,
                      knowledge->mentions.items, knowledge->prefixes.items,    knowledge->methods.items,
                      knowledge->words.items,    knowledge->collections.items, knowledge->errors.items,
                      knowledge->ended.items,    knowledge->bounds.items,      knowledge->causes.items,
                      knowledge->native.items,   knowledge->buffers.items,     knowledge->work.items};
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

// Where the first mark ends, if one starts before `end`, which may be NULL. Otherwise it returns `end`.
static const char *after_generated_mark(const Knowledge *knowledge, const char *name, const char *end) {
    const Names *marks = &knowledge->words.items[WORDS_GENERATED_MARKS];
    for (size_t i = 0; i < marks->count; i++) {
        const char *mark = strstr(name, marks->items[i]);
        if (mark && (!end || mark < end)) end = mark + strlen(marks->items[i]);
    }
    return end;
}

bool knowledge_has_generated_mark(const Knowledge *knowledge, const char *name) {
    return after_generated_mark(knowledge, name, NULL);
}

const char *knowledge_stable_name(const Knowledge *knowledge, const char *class_name, Arena *arena) {
    size_t package = class_name_package_length(class_name);
    const char *simple = class_name + package + (package > 0), *brackets = simple + strcspn(simple, "[");
    const char *proxy = text_starts_with(simple, "$Proxy") ? simple + strlen("$Proxy") : NULL;
    if (proxy && isdigit((unsigned char)*proxy)) return arena_format(arena, "jdk.proxy.$Proxy%s", brackets);
    // A hidden class has its address appended.
    const char *end = strstr(simple, "+0x");
    if (!end) end = strstr(simple, ".0x");
    end = after_generated_mark(knowledge, simple, end);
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
