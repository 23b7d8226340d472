#include "base/yaml_file.h"

#include "base/memory.h"
#include "base/nearest.h"
#include "base/stream.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <xxhash.h>

enum { MOST_DEPTH = 8, MOST_ANCHORS = 100 };

bool yaml_refuse(YamlFile *file, size_t line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *cause = arena_format_list(&file->arena, format, arguments);
    va_end(arguments);
    return error_input(file->error, "%s:%zu: %s", file->name, line, cause);
}

bool yaml_is_blank(const yaml_node_t *node) {
    return !node || (node->type == YAML_SCALAR_NODE && node->data.scalar.length == 0);
}

const yaml_node_t *yaml_item(YamlFile *file, const yaml_node_t *node, size_t position) {
    if (node->type != YAML_SEQUENCE_NODE) return position == 0 ? node : NULL;
    const yaml_node_item_t *items = node->data.sequence.items.start;
    size_t count = (size_t)(node->data.sequence.items.top - items);
    return position < count ? yaml_document_get_node(&file->document, items[position]) : NULL;
}

size_t yaml_line(const yaml_node_t *node) {
    return node->start_mark.line + 1;
}

const char *yaml_text(const yaml_node_t *node) {
    const char *text = node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
    return *text && strlen(text) == node->data.scalar.length ? text : "";
}

const char *yaml_spell(YamlFile *file, const yaml_node_t *node) {
    if (node->type != YAML_SCALAR_NODE) return node->type == YAML_SEQUENCE_NODE ? "a list" : "a mapping";
    return *yaml_text(node) ? arena_format(&file->arena, "'%.100s'", yaml_text(node)) : "nothing";
}

static const char *list_keys(YamlFile *file, const char *const *keys) {
    const char *list = *keys;
    while (*++keys) list = arena_format(&file->arena, "%s, %s", list, *keys);
    return list;
}

static bool refuse_key(YamlFile *file, const yaml_node_t *node, const char *place, const char *const *keys) {
    const char *text = yaml_text(node), *hint = "";
    Nearest nearest = {.word = text};
    for (const char *const *key = keys; *key; key++) nearest_offer(&nearest, *key);
    if (isdigit((unsigned char)*text))
        hint = "; a comma ends a value, so write 1.5 and 1000, not 1,5 and 1,000";
    else if (strchr(text, ':'))
        hint = "; a colon needs a space after it";
    else if (nearest.name)
        hint = arena_format(&file->arena, "; did you mean '%s'?", nearest.name);
    return yaml_refuse(file, yaml_line(node), "unknown key %s in %s, which takes %s%s",
                       yaml_spell(file, node), place, list_keys(file, keys), hint);
}

bool yaml_read_members(YamlFile *file, const yaml_node_t *node, const char *place, const char *const *keys,
                       YamlMembers *members) {
    *members = (YamlMembers){0};
    if (node->type != YAML_MAPPING_NODE)
        return yaml_refuse(file, yaml_line(node),
                           "%s takes the keys %s, each with a colon and a space, not %s", place,
                           list_keys(file, keys), yaml_spell(file, node));
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top;
         pair++) {
        const yaml_node_t *key = yaml_document_get_node(&file->document, pair->key);
        size_t at = 0;
        while (keys[at] && strcasecmp(keys[at], yaml_text(key)) != 0) at++;
        if (!keys[at]) return refuse_key(file, key, place, keys);
        if (members->values[at])
            return yaml_refuse(file, yaml_line(key), "the key '%s' is repeated; it is also on line %zu",
                               keys[at], members->lines[at]);
        members->values[at] = yaml_document_get_node(&file->document, pair->value);
        members->lines[at] = yaml_line(key);
        members->order[members->count++] = at;
    }
    return true;
}

static bool refuse_syntax(YamlFile *file, const yaml_parser_t *parser, const char *text, size_t size) {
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
        context = arena_format(&file->arena, "%s from line %zu", context, parser->context_mark.line + 1);
    return yaml_refuse(file, line, "not valid YAML: %s%s%s%s", parser->problem, *context ? " " : "", context,
                       hint);
}

static void start_parser(yaml_parser_t *parser, const char *text, size_t size) {
    if (!yaml_parser_initialize(parser)) memory_exhausted(size);
    yaml_parser_set_input_string(parser, (const unsigned char *)text, size);
}

// Loading takes quadratic time in the depth and in the anchors. Aliases are shared and never expanded, and
// readers go a few levels down, so they need no limit.
static bool check_shape(YamlFile *file, const char *text, size_t size) {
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
            ok = ++depth <= MOST_DEPTH ||
                 yaml_refuse(file, line, "this is nested more than %d deep", MOST_DEPTH);
        if (type == YAML_BLOCK_END_TOKEN || type == YAML_FLOW_SEQUENCE_END_TOKEN ||
            type == YAML_FLOW_MAPPING_END_TOKEN)
            depth -= depth > 0;
        if (type == YAML_ANCHOR_TOKEN)
            ok = ++anchors <= MOST_ANCHORS ||
                 yaml_refuse(file, line, "%s has at most %d anchors", file->what, MOST_ANCHORS);
    }
    yaml_parser_delete(&parser);
    return ok;
}

static bool check_end(YamlFile *file, yaml_parser_t *parser, const char *text, size_t size) {
    yaml_document_t next;
    if (!yaml_parser_load(parser, &next)) return refuse_syntax(file, parser, text, size);
    const yaml_node_t *root = yaml_document_get_root_node(&next);
    bool ok =
        !root || yaml_refuse(file, next.start_mark.line + 1, "a second document starts here; remove the ---");
    yaml_document_delete(&next);
    return ok;
}

bool yaml_check_version(YamlFile *file, const yaml_node_t *node, size_t line, const char *plural) {
    return strcmp(yaml_text(node), "1") == 0 ||
           yaml_refuse(file, line, "this release of heapsift reads %s of version 1, not %s", plural,
                       yaml_spell(file, node));
}

static bool load(YamlFile *file, const char *text, size_t size) {
    yaml_parser_t parser;
    start_parser(&parser, text, size);
    file->digest = XXH3_64bits(text, size);
    size_t length = 0;
    while (length < size && text[length] != '\r' && text[length] != '\n') length++;
    file->first_line = arena_text_of(&file->arena, text, length);
    file->is_loaded = yaml_parser_load(&parser, &file->document);
    bool ok =
        file->is_loaded ? check_end(file, &parser, text, size) : refuse_syntax(file, &parser, text, size);
    if (ok) file->root = yaml_document_get_root_node(&file->document);
    yaml_parser_delete(&parser);
    return ok;
}

bool yaml_file_open(YamlFile *file, const char *path, const char *what, Error *error) {
    *file = (YamlFile){.name = stream_name_of(path), .what = what, .error = error};
    size_t size;
    char *text = stream_read_whole(path, YAML_MOST_FILE_BYTES, what, &size, error);
    bool ok = text && check_shape(file, text, size) && load(file, text, size);
    free(text);
    return ok;
}

bool yaml_file_of_own_text(YamlFile *file, const char *name, const char *text, size_t size, Error *error) {
    *file = (YamlFile){.name = name, .what = name, .error = error};
    return load(file, text, size);
}

void yaml_file_close(YamlFile *file) {
    if (file->is_loaded) yaml_document_delete(&file->document);
    arena_destroy(&file->arena);
}
