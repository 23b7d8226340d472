// cJSON encodes each string. The brackets around them are streamed, since a cJSON tree of a million rows
// would take a gigabyte, and its numbers are doubles that would round 64-bit integers.
#include "analyzer/report/escape.h"
#include "analyzer/report/renderers.h"

#include <cJSON.h>
#include <limits.h>
#include <string.h>

enum { SCHEMA_VERSION = 1, LONGEST_ESCAPE = 6, INDENT = 2 };

typedef struct {
    FILE *stream;
    TextBuffer encoded, visible;
    int depth;
    bool has_members; // Whether the innermost open bracket holds anything yet.
} Json;

static void write_string(Json *json, const char *text) {
    ARRAY_RESERVE(&json->encoded, LONGEST_ESCAPE * (strlen(text) + 2));
    cJSON string = {.type = cJSON_String, .valuestring = (char *)text};
    if (!cJSON_PrintPreallocated(&string, json->encoded.items, (int)MIN(json->encoded.capacity, INT_MAX),
                                 false))
        memory_exhausted(json->encoded.capacity);
    // JSON allows raw C1 controls, but terminals obey them. Java's spelling of them is JSON's too.
    fputs(escape_controls(&json->visible, json->encoded.items), json->stream);
}

static void write_value(Json *json, DocValue value) {
    ShortText room;
    const char *text = value.type == DOC_NULL ? "null" : value_for_scripts(value, &room);
    if (value_is_text(value) || value.type == DOC_ADDRESS)
        write_string(json, text);
    else
        fputs(text, json->stream);
}

static void write_key(Json *json, const char *key) {
    write_string(json, key);
    fputs(": ", json->stream);
}

static void begin_member(Json *json) {
    fprintf(json->stream, "%s\n%*s", json->has_members ? "," : "", json->depth * INDENT, "");
    json->has_members = true;
}

static void open_bracket(Json *json, char bracket) {
    fputc(bracket, json->stream);
    json->depth++;
    json->has_members = false;
}

static void close_bracket(Json *json, char bracket) {
    json->depth--;
    if (json->has_members) fprintf(json->stream, "\n%*s", json->depth * INDENT, "");
    fputc(bracket, json->stream);
    json->has_members = true;
}

static void write_row(Json *json, const DocTable *table, size_t row) {
    const char *separator = "";
    fputc('{', json->stream);
    for (size_t i = 0; i < table->column_count; i++) {
        if (!table->columns[i].key) continue;
        fputs(separator, json->stream);
        write_key(json, table->columns[i].key);
        write_value(json, table_cell(table, row, i));
        separator = ", ";
    }
    if (table->is_tree) fprintf(json->stream, "%s\"depth\": %u", separator, table->depths.items[row]);
    fputc('}', json->stream);
}

static void write_node(Json *json, const DocNode *node);

static void write_members(Json *json, const DocNode *section) {
    FOR_EACH_CHILD (child, section) {
        if (child->key) {
            begin_member(json);
            write_key(json, child->key);
            write_node(json, child);
        } else if (child->kind == NODE_SECTION) {
            write_members(json, child);
        }
    }
}

static void write_node(Json *json, const DocNode *node) {
    switch (node->kind) {
    case NODE_SECTION:
    case NODE_ITEM:
        open_bracket(json, '{');
        write_members(json, node);
        close_bracket(json, '}');
        break;
    case NODE_LIST:
    case NODE_LINES:
        open_bracket(json, '[');
        FOR_EACH_CHILD (child, node) {
            begin_member(json);
            write_node(json, child);
        }
        close_bracket(json, ']');
        break;
    case NODE_TABLE:
    case NODE_CHAIN:
        open_bracket(json, '[');
        for (size_t row = 0; row < table_rows(node->table) && !ferror(json->stream); row++) {
            begin_member(json);
            write_row(json, node->table, row);
        }
        close_bracket(json, ']');
        break;
    default: write_value(json, node->value);
    }
}

void render_json(const DocNode *root, RenderTarget target) {
    Json json = {.stream = target.stream};
    open_bracket(&json, '{');
    begin_member(&json);
    write_key(&json, "schema");
    write_value(&json, doc_count(SCHEMA_VERSION));
    write_members(&json, root);
    close_bracket(&json, '}');
    fputc('\n', json.stream);
    free(json.encoded.items);
    free(json.visible.items);
}
