#include "analyzer/gate/budget.h"

#include "analyzer/gate/limit_types.h"
#include "base/nearest.h"
#include "base/stream.h"
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

enum { MOST_DEPTH = 8, MOST_ANCHORS = 100, MOST_KEYS = 8, LONGEST_PATTERN = 500 };

#define NO_BREAK_SPACE "\xC2\xA0"

// The keys of one kind of mapping, up to the first without a name. Those without a type are no limits.
typedef struct {
    const char *name;
    const LimitType *type;
    RuleKind kind;
} Key;

enum { KEY_MATCH, KEY_OPTIONAL };
enum { TOP_HEAP, TOP_CLASSES, TOP_OWNERS, TOP_GC, TOP_FAIL_ON, TOP_VERSION };

static const Key TOP_KEYS[MOST_KEYS] = {
    [TOP_HEAP] = {.name = "heap"}, [TOP_CLASSES] = {.name = "classes"}, [TOP_OWNERS] = {.name = "owners"},
    [TOP_GC] = {.name = "gc"},     [TOP_FAIL_ON] = {.name = "fail_on"}, [TOP_VERSION] = {.name = "version"},
};

static const Key SECTION_KEYS[][MOST_KEYS] = {
    [TOP_HEAP] = {{"max", &LIMIT_SIZE, RULE_HEAP_SIZE}, {"max_growth", &LIMIT_GROWTH, RULE_HEAP_GROWTH}},
    [TOP_CLASSES] = {[KEY_MATCH] = {.name = "match"},
                     [KEY_OPTIONAL] = {.name = "optional"},
                     {"max_instances", &LIMIT_COUNT, RULE_CLASS_INSTANCES},
                     {"max_retained", &LIMIT_SIZE, RULE_CLASS_SIZE}},
    [TOP_OWNERS] = {[KEY_MATCH] = {.name = "match"},
                    [KEY_OPTIONAL] = {.name = "optional"},
                    {"max_retained", &LIMIT_SIZE, RULE_OWNER_SIZE},
                    {"max_growth", &LIMIT_GROWTH, RULE_OWNER_GROWTH}},
    [TOP_GC] = {{"max_pause", &LIMIT_DURATION, RULE_PAUSE},
                {"min_throughput", &LIMIT_SHARE, RULE_THROUGHPUT},
                {"max_full_gcs", &LIMIT_COUNT, RULE_FULL_GCS}},
};

static const char *const FAILING_VERDICTS[] = {"leak", "overflow", "inconclusive"};

typedef struct {
    Budget *budget;
    yaml_document_t document;
    Error *error;
} Reader;

// The values of a mapping, by the position of their keys.
typedef struct {
    const yaml_node_t *values[MOST_KEYS];
    size_t lines[MOST_KEYS];
    size_t order[MOST_KEYS], count; // the positions as the file has them
} Members;

bool budget_refuse(const Budget *budget, size_t line, Error *error, const char *format, ...) {
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return error_input(error, "%s:%zu: %s", budget->path, line, cause);
}

#define REFUSE(reader, line, ...) budget_refuse((reader)->budget, line, (reader)->error, __VA_ARGS__)

static size_t line_of(const yaml_node_t *node) {
    return node->start_mark.line + 1;
}

// Empty for a list or a mapping, and for text with a NUL in it.
static const char *text_of(const yaml_node_t *node) {
    const char *text = node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
    return *text && strlen(text) == node->data.scalar.length ? text : "";
}

static const char *spell(Reader *reader, const yaml_node_t *node) {
    if (node->type != YAML_SCALAR_NODE) return node->type == YAML_SEQUENCE_NODE ? "a list" : "a mapping";
    return *text_of(node) ? arena_format(&reader->budget->arena, "'%.100s'", text_of(node)) : "nothing";
}

static const char *list_keys(Reader *reader, const Key *keys) {
    const char *list = keys->name;
    while ((++keys)->name) list = arena_format(&reader->budget->arena, "%s, %s", list, keys->name);
    return list;
}

static bool refuse_key(Reader *reader, const yaml_node_t *node, const char *place, const Key *keys) {
    const char *text = text_of(node), *hint = "";
    Nearest nearest = {.word = text};
    for (const Key *key = keys; key->name; key++) nearest_offer(&nearest, key->name);
    if (isdigit((unsigned char)*text))
        hint = "; a comma ends a value, so write 1.5 and 1000, not 1,5 and 1,000";
    else if (strchr(text, ':'))
        hint = "; a colon needs a space after it";
    else if (nearest.name)
        hint = arena_format(&reader->budget->arena, "; did you mean '%s'?", nearest.name);
    return REFUSE(reader, line_of(node), "unknown key %s in %s, which takes %s%s", spell(reader, node), place,
                  list_keys(reader, keys), hint);
}

static bool read_members(Reader *reader, const yaml_node_t *node, const char *place, const Key *keys,
                         Members *members) {
    *members = (Members){0};
    if (node->type != YAML_MAPPING_NODE)
        return REFUSE(reader, line_of(node), "%s takes the keys %s, each with a colon and a space, not %s",
                      place, list_keys(reader, keys), spell(reader, node));
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top;
         pair++) {
        const yaml_node_t *key = yaml_document_get_node(&reader->document, pair->key);
        size_t at = 0;
        while (keys[at].name && strcasecmp(keys[at].name, text_of(key)) != 0) at++;
        if (!keys[at].name) return refuse_key(reader, key, place, keys);
        if (members->values[at])
            return REFUSE(reader, line_of(key), "the key '%s' is repeated; it is also on line %zu",
                          keys[at].name, members->lines[at]);
        members->values[at] = yaml_document_get_node(&reader->document, pair->value);
        members->lines[at] = line_of(key);
        members->order[members->count++] = at;
    }
    return true;
}

static bool add_rule(Reader *reader, Rule rule) {
    if (reader->budget->rules.count == BUDGET_MOST_RULES)
        return REFUSE(reader, rule.line, "a budget has at most %d rules", BUDGET_MOST_RULES);
    ARRAY_PUSH(&reader->budget->rules, rule);
    return true;
}

// `shared` has what the limits of one mapping have in common, and the start of their names.
static bool add_limits(Reader *reader, const Members *members, const Key *keys, Rule shared, size_t line) {
    size_t before = reader->budget->rules.count;
    for (const size_t *at = members->order; at < members->order + members->count; at++) {
        const Key *key = &keys[*at];
        if (!key->type) continue;
        Rule rule = shared;
        rule.kind = key->kind;
        rule.line = members->lines[*at];
        rule.name = arena_format(&reader->budget->arena, "%s.%s", shared.name, key->name);
        const char *text = text_of(members->values[*at]);
        if (!key->type->parse(text, &rule))
            return REFUSE(reader, rule.line, "%s takes %s, not %s%s", key->name, key->type->expected,
                          spell(reader, members->values[*at]),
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

static bool read_entry(Reader *reader, const yaml_node_t *node, size_t section) {
    Arena *arena = &reader->budget->arena;
    const char *name = TOP_KEYS[section].name;
    Members members;
    if (!read_members(reader, node, arena_format(arena, "an entry of %s", name), SECTION_KEYS[section],
                      &members))
        return false;
    const yaml_node_t *match = members.values[KEY_MATCH], *optional = members.values[KEY_OPTIONAL];
    if (!match) return REFUSE(reader, line_of(node), "this entry of %s has no 'match'", name);
    if (!is_pattern(text_of(match)))
        return REFUSE(reader, members.lines[KEY_MATCH],
                      "match takes one name with dots, such as com.acme.Order or \"com.acme.*\", not %s",
                      spell(reader, match));
    const char *truth = optional ? text_of(optional) : "false";
    Rule shared = {.subject = arena_text(arena, text_of(match)),
                   .subject_line = members.lines[KEY_MATCH],
                   .name = arena_format(arena, "%s[%s]", name, text_of(match)),
                   .is_optional = strcasecmp(truth, "true") == 0 || strcasecmp(truth, "yes") == 0};
    if (!shared.is_optional && strcasecmp(truth, "false") != 0 && strcasecmp(truth, "no") != 0)
        return REFUSE(reader, members.lines[KEY_OPTIONAL], "optional takes true or false, not %s",
                      spell(reader, optional));
    return add_limits(reader, &members, SECTION_KEYS[section], shared, line_of(node));
}

static bool read_verdict(Reader *reader, const yaml_node_t *node, size_t section) {
    for (size_t i = 0; i < COUNT_OF(FAILING_VERDICTS); i++)
        if (strcasecmp(text_of(node), FAILING_VERDICTS[i]) == 0)
            return add_rule(reader, (Rule){.kind = RULE_VERDICT,
                                           .name = arena_format(&reader->budget->arena, "%s[%s]",
                                                                TOP_KEYS[section].name, FAILING_VERDICTS[i]),
                                           .line = line_of(node),
                                           .unit = UNIT_VERDICT,
                                           .subject = FAILING_VERDICTS[i]});
    return REFUSE(reader, line_of(node), "fail_on takes leak, overflow or inconclusive, not %s",
                  spell(reader, node));
}

typedef bool ItemReader(Reader *reader, const yaml_node_t *node, size_t section);

// One item alone serves as a list of one.
static bool read_list(Reader *reader, const yaml_node_t *node, size_t section, ItemReader *read_item) {
    if (node->type != YAML_SEQUENCE_NODE) return read_item(reader, node, section);
    for (const yaml_node_item_t *item = node->data.sequence.items.start; item < node->data.sequence.items.top;
         item++)
        if (!read_item(reader, yaml_document_get_node(&reader->document, *item), section)) return false;
    return true;
}

static bool read_section(Reader *reader, const yaml_node_t *node, size_t section, size_t line) {
    const char *name = TOP_KEYS[section].name;
    if (node->type == YAML_SCALAR_NODE && node->data.scalar.length == 0)
        return REFUSE(reader, line, "%s is empty; indent its rules under it, or remove it", name);
    Members members;
    switch (section) {
    case TOP_VERSION:
        return strcmp(text_of(node), "1") == 0 ||
               REFUSE(reader, line, "this release of heapsift reads budgets of version 1, not %s",
                      spell(reader, node));
    case TOP_FAIL_ON: return read_list(reader, node, section, read_verdict);
    case TOP_CLASSES:
    case TOP_OWNERS: return read_list(reader, node, section, read_entry);
    default:
        return read_members(reader, node, name, SECTION_KEYS[section], &members) &&
               add_limits(reader, &members, SECTION_KEYS[section], (Rule){.name = name}, line);
    }
}

static bool read_document(Reader *reader) {
    const yaml_node_t *root = yaml_document_get_root_node(&reader->document);
    Members members = {0};
    bool is_blank = !root || (root->type == YAML_SCALAR_NODE && root->data.scalar.length == 0);
    if (!is_blank && !read_members(reader, root, "a budget", TOP_KEYS, &members)) return false;
    for (const size_t *at = members.order; at < members.order + members.count; at++)
        if (!read_section(reader, members.values[*at], *at, members.lines[*at])) return false;
    return reader->budget->rules.count > 0 || REFUSE(reader, is_blank ? 1 : line_of(root),
                                                     "the budget is empty, so it could never fail; `heapsift "
                                                     "check --init DUMP` writes a first one");
}

static bool refuse_syntax(Reader *reader, const yaml_parser_t *parser, const char *text, size_t size) {
    if (parser->error == YAML_MEMORY_ERROR) memory_exhausted(size);
    size_t line = parser->problem_mark.line + 1;
    // Faults of encoding come with an offset alone.
    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < MIN(parser->problem_offset, size); i++)
        line += text[i] == '\n';
    const char *context = parser->context ? parser->context : "", *hint = "";
    if (strstr(context, "alias") || strstr(parser->problem, "alias"))
        hint = "; quote a pattern that starts with *";
    if (strstr(context, "next token")) hint = "; indent with spaces, not tabs";
    if (strstr(context, "flow")) hint = "; close each bracket, and quote a name such as \"byte[]\"";
    if (strstr(text, NO_BREAK_SPACE))
        hint = "; the file has no-break spaces, which YAML does not take for spaces";
    if (text_starts_with(text, "```")) hint = "; remove the ``` lines around it";
    if (parser->error == YAML_READER_ERROR) hint = "; save the file as UTF-8";
    if (parser->context && parser->context_mark.line + 1 != line)
        context =
            arena_format(&reader->budget->arena, "%s from line %zu", context, parser->context_mark.line + 1);
    return REFUSE(reader, line, "not valid YAML: %s%s%s%s", parser->problem, *context ? " " : "", context,
                  hint);
}

static void start_parser(yaml_parser_t *parser, const char *text, size_t size) {
    if (!yaml_parser_initialize(parser)) memory_exhausted(size);
    yaml_parser_set_input_string(parser, (const unsigned char *)text, size);
}

// Loading takes quadratic time in the depth and in the anchors. Aliases are shared and never expanded, and
// the reader goes three levels down, so they need no limit.
static bool check_shape(Reader *reader, const char *text, size_t size) {
    yaml_parser_t parser;
    start_parser(&parser, text, size);
    bool ok = true;
    unsigned depth = 0, anchors = 0;
    for (yaml_token_type_t type = YAML_NO_TOKEN; ok && type != YAML_STREAM_END_TOKEN;) {
        yaml_token_t token;
        if (!yaml_parser_scan(&parser, &token)) break;
        type = token.type;
        size_t line = token.start_mark.line + 1;
        yaml_token_delete(&token);
        if (type == YAML_BLOCK_SEQUENCE_START_TOKEN || type == YAML_BLOCK_MAPPING_START_TOKEN ||
            type == YAML_FLOW_SEQUENCE_START_TOKEN || type == YAML_FLOW_MAPPING_START_TOKEN)
            ok =
                ++depth <= MOST_DEPTH || REFUSE(reader, line, "this is nested more than %d deep", MOST_DEPTH);
        if (type == YAML_BLOCK_END_TOKEN || type == YAML_FLOW_SEQUENCE_END_TOKEN ||
            type == YAML_FLOW_MAPPING_END_TOKEN)
            depth -= depth > 0;
        if (type == YAML_ANCHOR_TOKEN)
            ok = ++anchors <= MOST_ANCHORS ||
                 REFUSE(reader, line, "a budget has at most %d anchors", MOST_ANCHORS);
    }
    yaml_parser_delete(&parser);
    return ok;
}

static bool check_end(Reader *reader, yaml_parser_t *parser, const char *text, size_t size) {
    yaml_document_t next;
    if (!yaml_parser_load(parser, &next)) return refuse_syntax(reader, parser, text, size);
    const yaml_node_t *root = yaml_document_get_root_node(&next);
    bool ok =
        !root || REFUSE(reader, next.start_mark.line + 1, "a second document starts here; remove the ---");
    yaml_document_delete(&next);
    return ok;
}

static bool load(Reader *reader, const char *text, size_t size) {
    yaml_parser_t parser;
    start_parser(&parser, text, size);
    bool is_loaded = yaml_parser_load(&parser, &reader->document);
    bool ok = is_loaded ? check_end(reader, &parser, text, size) && read_document(reader)
                        : refuse_syntax(reader, &parser, text, size);
    if (is_loaded) yaml_document_delete(&reader->document);
    yaml_parser_delete(&parser);
    return ok;
}

bool budget_read(Budget *budget, const char *path, Error *error) {
    *budget = (Budget){.path = stream_name_of(path)};
    Reader reader = {.budget = budget, .error = error};
    size_t size;
    char *text = stream_read_whole(path, BUDGET_MOST_FILE_BYTES, "a budget", &size, error);
    bool ok = text && check_shape(&reader, text, size) && load(&reader, text, size);
    free(text);
    return ok;
}

void budget_destroy(Budget *budget) {
    free(budget->rules.items);
    arena_destroy(&budget->arena);
}
