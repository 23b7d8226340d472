#include "analyzer/gate/budget.h"

#include "analyzer/gate/limit_types.h"
#include "base/stream.h"
#include "base/yaml_file.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MOST_KEYS = 8, LONGEST_PATTERN = 500 };

// The keys of one kind of mapping, up to the first without a name. Those without a type are no limits.
typedef struct {
    const char *name;
    const LimitType *type;
    RuleKind kind;
} Key;

enum { KEY_MATCH, KEY_OPTIONAL, KEY_TOLERANCE };
enum { TOP_HEAP, TOP_DIRECT, TOP_CLASSES, TOP_OWNERS, TOP_GC, TOP_FAIL_ON, TOP_VERSION };

static const Key TOP_KEYS[MOST_KEYS] = {
    [TOP_HEAP] = {.name = "heap"},       [TOP_DIRECT] = {.name = "direct"},
    [TOP_CLASSES] = {.name = "classes"}, [TOP_OWNERS] = {.name = "owners"},
    [TOP_GC] = {.name = "gc"},           [TOP_FAIL_ON] = {.name = "fail_on"},
    [TOP_VERSION] = {.name = "version"},
};

static const Key SECTION_KEYS[][MOST_KEYS] = {
    [TOP_HEAP] = {{"max", &LIMIT_SIZE, RULE_HEAP_SIZE}, {"max_growth", &LIMIT_GROWTH, RULE_HEAP_GROWTH}},
    [TOP_DIRECT] = {{"max", &LIMIT_SIZE, RULE_DIRECT_SIZE},
                    {"max_growth", &LIMIT_GROWTH, RULE_DIRECT_GROWTH}},
    [TOP_CLASSES] = {[KEY_MATCH] = {.name = "match"},
                     [KEY_OPTIONAL] = {.name = "optional"},
                     {"max_instances", &LIMIT_COUNT, RULE_CLASS_INSTANCES},
                     {"max_retained", &LIMIT_SIZE, RULE_CLASS_SIZE}},
    [TOP_OWNERS] = {[KEY_MATCH] = {.name = "match"},
                    [KEY_OPTIONAL] = {.name = "optional"},
                    [KEY_TOLERANCE] = {.name = "tolerance"},
                    {"max_retained", &LIMIT_SIZE, RULE_OWNER_SIZE},
                    {"max_growth", &LIMIT_GROWTH, RULE_OWNER_GROWTH}},
    [TOP_GC] = {{"max_pause", &LIMIT_DURATION, RULE_PAUSE},
                {"min_throughput", &LIMIT_SHARE, RULE_THROUGHPUT},
                {"max_full_gcs", &LIMIT_COUNT, RULE_FULL_GCS}},
};

static const char *const FAILING_VERDICTS[] = {"leak", "overflow", "inconclusive"};

typedef struct {
    Budget *budget;
    YamlFile file;
} Reader;

bool budget_refuse(const Budget *budget, size_t line, Error *error, const char *format, ...) {
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return error_input(error, "%s:%zu: %s", budget->path, line, cause);
}

#define REFUSE(reader, line, ...) yaml_refuse(&(reader)->file, line, __VA_ARGS__)

static bool read_members(Reader *reader, const yaml_node_t *node, const char *place, const Key *keys,
                         YamlMembers *members) {
    const char *names[MOST_KEYS];
    for (size_t i = 0; i < MOST_KEYS; i++) names[i] = keys[i].name;
    return yaml_read_members(&reader->file, node, place, names, members);
}

static bool add_rule(Reader *reader, Rule rule) {
    if (reader->budget->rules.count == BUDGET_MOST_RULES)
        return REFUSE(reader, rule.line, "a budget has at most %d rules", BUDGET_MOST_RULES);
    ARRAY_PUSH(&reader->budget->rules, rule);
    return true;
}

// `shared` has what the limits of one mapping have in common, and the start of their names.
static bool add_limits(Reader *reader, const YamlMembers *members, const Key *keys, Rule shared,
                       size_t line) {
    size_t before = reader->budget->rules.count;
    for (const size_t *at = members->order; at < members->order + members->count; at++) {
        const Key *key = &keys[*at];
        if (!key->type) continue;
        Rule rule = shared;
        rule.kind = key->kind;
        rule.line = members->lines[*at];
        rule.name = arena_format(&reader->budget->arena, "%s.%s", shared.name, key->name);
        const char *text = yaml_text(members->values[*at]);
        if (!key->type->parse(text, &rule))
            return REFUSE(reader, rule.line, "%s takes %s, not %s%s", key->name, key->type->expected,
                          yaml_spell(&reader->file, members->values[*at]),
                          strchr(text, ',') ? "; a comma could be a decimal point or part thousands" : "");
        if (!add_rule(reader, rule)) return false;
    }
    return reader->budget->rules.count > before || REFUSE(reader, line, "%s sets no limit", shared.name);
}

// What no name could match is refused at once, since `optional` would let it pass for ever.
static bool is_pattern(const char *text) {
    return *text && strlen(text) <= LONGEST_PATTERN && !strpbrk(text, " \t\n,;/\\|()?^#") &&
           !strstr(text, "..") && !strstr(text, NO_BREAK_SPACE);
}

static bool read_tolerance(Reader *reader, const YamlMembers *members, Rule *shared) {
    const yaml_node_t *node = members->values[KEY_TOLERANCE];
    if (!node) return true;
    Rule parsed;
    if (!LIMIT_SIZE.parse(yaml_text(node), &parsed))
        return REFUSE(reader, members->lines[KEY_TOLERANCE], "tolerance takes a size such as 256KB, not %s",
                      yaml_spell(&reader->file, node));
    shared->tolerance = (uint64_t)parsed.limit;
    for (const size_t *at = members->order; at < members->order + members->count; at++)
        if (SECTION_KEYS[TOP_OWNERS][*at].kind == RULE_OWNER_GROWTH) return true;
    return REFUSE(reader, members->lines[KEY_TOLERANCE], "tolerance goes with max_growth");
}

static bool read_entry(Reader *reader, const yaml_node_t *node, size_t section) {
    Arena *arena = &reader->budget->arena;
    const char *name = TOP_KEYS[section].name;
    YamlMembers members;
    if (!read_members(reader, node, arena_format(arena, "an entry of %s", name), SECTION_KEYS[section],
                      &members))
        return false;
    const yaml_node_t *match = members.values[KEY_MATCH], *optional = members.values[KEY_OPTIONAL];
    if (!match) return REFUSE(reader, yaml_line(node), "this entry of %s has no 'match'", name);
    if (!is_pattern(yaml_text(match)))
        return REFUSE(reader, members.lines[KEY_MATCH],
                      "match takes one name with dots, such as com.acme.Order or \"com.acme.*\", not %s",
                      yaml_spell(&reader->file, match));
    const char *truth = optional ? yaml_text(optional) : "false";
    Rule shared = {.subject = arena_text(arena, yaml_text(match)),
                   .subject_line = members.lines[KEY_MATCH],
                   .name = arena_format(arena, "%s[%s]", name, yaml_text(match)),
                   .is_optional = strcasecmp(truth, "true") == 0 || strcasecmp(truth, "yes") == 0};
    if (!shared.is_optional && strcasecmp(truth, "false") != 0 && strcasecmp(truth, "no") != 0)
        return REFUSE(reader, members.lines[KEY_OPTIONAL], "optional takes true or false, not %s",
                      yaml_spell(&reader->file, optional));
    if (section == TOP_OWNERS && !read_tolerance(reader, &members, &shared)) return false;
    return add_limits(reader, &members, SECTION_KEYS[section], shared, yaml_line(node));
}

static bool read_verdict(Reader *reader, const yaml_node_t *node, size_t section) {
    for (size_t i = 0; i < COUNT_OF(FAILING_VERDICTS); i++)
        if (strcasecmp(yaml_text(node), FAILING_VERDICTS[i]) == 0)
            return add_rule(reader, (Rule){.kind = RULE_VERDICT,
                                           .name = arena_format(&reader->budget->arena, "%s[%s]",
                                                                TOP_KEYS[section].name, FAILING_VERDICTS[i]),
                                           .line = yaml_line(node),
                                           .unit = UNIT_VERDICT,
                                           .subject = FAILING_VERDICTS[i]});
    return REFUSE(reader, yaml_line(node), "fail_on takes leak, overflow or inconclusive, not %s",
                  yaml_spell(&reader->file, node));
}

typedef bool ItemReader(Reader *reader, const yaml_node_t *node, size_t section);

static bool read_list(Reader *reader, const yaml_node_t *node, size_t section, ItemReader *read_item) {
    const yaml_node_t *item;
    for (size_t i = 0; (item = yaml_item(&reader->file, node, i)); i++)
        if (!read_item(reader, item, section)) return false;
    return true;
}

static bool read_section(Reader *reader, const yaml_node_t *node, size_t section, size_t line) {
    const char *name = TOP_KEYS[section].name;
    if (yaml_is_blank(node))
        return REFUSE(reader, line, "%s is empty; indent its rules under it, or remove it", name);
    YamlMembers members;
    switch (section) {
    case TOP_VERSION: return yaml_check_version(&reader->file, node, line, "budgets");
    case TOP_FAIL_ON: return read_list(reader, node, section, read_verdict);
    case TOP_CLASSES:
    case TOP_OWNERS: return read_list(reader, node, section, read_entry);
    default:
        return read_members(reader, node, name, SECTION_KEYS[section], &members) &&
               add_limits(reader, &members, SECTION_KEYS[section], (Rule){.name = name}, line);
    }
}

static bool read_document(Reader *reader) {
    const yaml_node_t *root = reader->file.root;
    YamlMembers members = {0};
    bool is_blank = yaml_is_blank(root);
    if (!is_blank && !read_members(reader, root, "a budget", TOP_KEYS, &members)) return false;
    for (const size_t *at = members.order; at < members.order + members.count; at++)
        if (!read_section(reader, members.values[*at], *at, members.lines[*at])) return false;
    return reader->budget->rules.count > 0 || REFUSE(reader, is_blank ? 1 : yaml_line(root),
                                                     "the budget is empty, so it could never fail; `heapsift "
                                                     "check --init DUMP` writes a first one");
}

bool budget_read(Budget *budget, const char *path, Error *error) {
    static const char OLD_TITLE[] =
        "# A memory budget for `heapsift check`. The comments give what was measured.";
    *budget = (Budget){.path = stream_name_of(path)};
    Reader reader = {.budget = budget};
    bool ok = yaml_file_open(&reader.file, path, "a budget", error) && read_document(&reader);
    budget->has_old_sizes = ok && strstr(reader.file.first_line, OLD_TITLE);
    yaml_file_close(&reader.file);
    return ok;
}

void budget_destroy(Budget *budget) {
    free(budget->rules.items);
    arena_destroy(&budget->arena);
}
