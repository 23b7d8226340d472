#include "analyzer/report/document.h"
#include "analyzer/report/escape.h"

#include "analyzer/report/node.h"

#include <assert.h>
#include <string.h>

static const char *keep_text(DocNode *node, const char *text) {
    return text ? escape_repair_utf8(&node->document->arena, text) : NULL;
}

__attribute__((format(printf, 2, 0))) static const char *keep_format(DocNode *node, const char *format,
                                                                     va_list arguments) {
    const char *text = arena_format_list(&node->document->arena, format, arguments);
    return escape_is_plain(text) ? text : keep_text(node, text);
}

// The text of the enclosing function's `format, ...`.
#define FORMAT_INTO(target, node, format)                                                                    \
    do {                                                                                                     \
        va_list arguments;                                                                                   \
        va_start(arguments, format);                                                                         \
        (target) = keep_format(node, format, arguments);                                                     \
        va_end(arguments);                                                                                   \
    } while (0)

static DocNode *add_node(DocNode *parent, NodeKind kind, const char *key, const char *label) {
    DocNode *node = arena_new(&parent->document->arena, 1, sizeof *node);
    *node = (DocNode){.kind = kind,
                      .key = keep_text(parent, key),
                      .label = keep_text(parent, label),
                      .document = parent->document};
    *(parent->last ? &parent->last->next : &parent->first) = node;
    return parent->last = node;
}

static DocNode *add_text(DocNode *parent, NodeKind kind, const char *key, const char *label) {
    DocNode *node = add_node(parent, kind, key, label);
    node->value.type = DOC_TEXT;
    return node;
}

DocNode *doc_create(void) {
    Document *document = memory_new(1, sizeof *document);
    document->root = (DocNode){.kind = NODE_SECTION, .label = "", .document = document};
    return &document->root;
}

static void release_arrays(const DocNode *node) {
    if (node->kind == NODE_SERIES) free(node->series->points.items);
    if (node->kind == NODE_TABLE || node->kind == NODE_CHAIN) {
        free(node->table->payloads.items);
        free(node->table->types.items);
        free(node->table->depths.items);
    }
    FOR_EACH_CHILD (child, node) release_arrays(child);
}

void doc_destroy(DocNode *root) {
    release_arrays(root);
    arena_destroy(&root->document->arena);
    free(root->document);
}

DocNode *doc_label(DocNode *node, const char *format, ...) {
    FORMAT_INTO(node->label, node, format);
    return node;
}

DocNode *doc_section(DocNode *parent, const char *key, const char *label) {
    return add_node(parent, NODE_SECTION, key, label);
}

void doc_field(DocNode *parent, const char *key, const char *label, DocValue value) {
    if (value_is_text(value)) value.as.text = keep_text(parent, value.as.text);
    add_node(parent, NODE_FIELD, key, label)->value = value;
}

void doc_field_format(DocNode *parent, const char *key, const char *label, const char *format, ...) {
    FORMAT_INTO(add_text(parent, NODE_FIELD, key, label)->value.as.text, parent, format);
}

void doc_headline(DocNode *parent, const char *key, DocTone tone, const char *format, ...) {
    DocNode *node = add_text(parent, NODE_HEADLINE, key, "");
    node->tone = tone;
    FORMAT_INTO(node->value.as.text, parent, format);
}

void doc_paragraph(DocNode *parent, const char *key, const char *format, ...) {
    FORMAT_INTO(add_text(parent, NODE_PARAGRAPH, key, "")->value.as.text, parent, format);
}

void doc_rest(DocNode *parent, const char *format, ...) {
    const char *rest;
    FORMAT_INTO(rest, parent, format);
    doc_paragraph(parent, NULL, "%s; `--top 0` shows all.", rest);
    parent->last->rest_length = (uint16_t)strlen(rest);
}

const char *doc_first_rest(const DocNode *node, Arena *arena) {
    const char *rest =
        node->rest_length ? arena_text_of(arena, node->value.as.text, node->rest_length) : NULL;
    for (const DocNode *child = node->first; child && !rest; child = child->next)
        rest = doc_first_rest(child, arena);
    return rest;
}

static bool cut_text(DocNode *node, DocType type, DocPayload *payload, size_t length) {
    if (type != DOC_TEXT || strnlen(payload->text, length + 1) <= length) return false;
    while (((unsigned char)payload->text[length] & 0xc0) == 0x80) length--;
    payload->text = arena_format(&node->document->arena, "%.*s…", (int)length, payload->text);
    return true;
}

bool doc_cut_texts(DocNode *node, size_t most_bytes) {
    bool has_cut = node->kind == NODE_FIELD && cut_text(node, node->value.type, &node->value.as, most_bytes);
    for (size_t i = 0; node->kind == NODE_TABLE && i < node->table->types.count; i++)
        has_cut |= cut_text(node, node->table->types.items[i], &node->table->payloads.items[i], most_bytes);
    for (DocNode *child = node->first; child; child = child->next)
        has_cut |= doc_cut_texts(child, most_bytes);
    return has_cut;
}

const char *doc_cut_tables(DocNode *node, size_t most_rows) {
    const char *first = NULL;
    if (node->kind == NODE_TABLE && node->key && table_rows(node->table) > most_rows) {
        node->table->depths.count = most_rows;
        node->table->types.count = node->table->payloads.count = most_rows * node->table->column_count;
        first = node->key;
    }
    for (DocNode *child = node->first; child; child = child->next) {
        const char *key = doc_cut_tables(child, most_rows);
        if (!first) first = key;
    }
    return first;
}

DocNode *doc_list(DocNode *parent, const char *key, const char *label) {
    return add_node(parent, NODE_LIST, key, label);
}

DocNode *doc_item(DocNode *list, DocTone tone, const char *label_format, ...) {
    DocNode *item = add_node(list, NODE_ITEM, NULL, NULL);
    item->tone = tone;
    FORMAT_INTO(item->label, list, label_format);
    return item;
}

void doc_minor(DocNode *item) {
    item->is_minor = true;
}

void doc_bullet(DocNode *list, const char *format, ...) {
    FORMAT_INTO(add_text(list, NODE_PARAGRAPH, NULL, "")->value.as.text, list, format);
}

DocNode *doc_lines(DocNode *parent, const char *key, const char *label) {
    return add_node(parent, NODE_LINES, key, label);
}

void doc_line(DocNode *lines, const char *format, ...) {
    FORMAT_INTO(add_text(lines, NODE_PARAGRAPH, NULL, "")->value.as.text, lines, format);
}

DocNode *doc_table(DocNode *parent, const char *key, const char *label, const DocColumn *columns,
                   size_t count) {
    Arena *arena = &parent->document->arena;
    DocNode *node = add_node(parent, NODE_TABLE, key, label);
    node->table = arena_new(arena, 1, sizeof *node->table);
    node->table->columns = arena_new(arena, count, sizeof *columns);
    node->table->column_count = count;
    for (size_t i = 0; i < count; i++)
        node->table->columns[i] =
            (DocColumn){keep_text(node, columns[i].key), keep_text(node, columns[i].label)};
    return node;
}

void doc_row(DocNode *table, const DocValue *cells, size_t count) {
    DocTable *grid = table->table;
    assert(count == grid->column_count);
    size_t row = table_rows(grid);
    for (size_t i = 0; i < count; i++) {
        DocValue cell = cells[i];
        if (value_is_text(cell)) {
            // Long tables repeat their class names, row after row.
            DocValue above = row ? table_cell(grid, row - 1, i) : doc_null();
            bool repeated = value_is_text(above) && strcmp(above.as.text, cell.as.text) == 0;
            cell.as.text = repeated ? above.as.text : keep_text(table, cell.as.text);
        }
        ARRAY_PUSH(&grid->payloads, cell.as);
        ARRAY_PUSH(&grid->types, (uint8_t)cell.type);
    }
    ARRAY_PUSH(&grid->depths, 0);
}

void doc_tree_row(DocNode *table, unsigned depth, const DocValue *cells, size_t count) {
    DocTable *grid = table->table;
    size_t row = table_rows(grid);
    doc_row(table, cells, count);
    if (row > 0) grid->depths.items[row] = MIN(depth, grid->depths.items[row - 1] + 1);
    grid->is_tree = true;
}

void doc_treemap(DocNode *table, const char *weight_key) {
    for (size_t i = 0; i < table->table->column_count; i++) {
        const DocColumn *column = &table->table->columns[i];
        if (column->key && strcmp(column->key, weight_key) == 0) table->table->treemap_weight = column;
    }
    assert(table->table->treemap_weight);
}

void doc_keep_order(DocNode *table) {
    table->table->keeps_order = true;
}

void doc_main_rows(DocNode *rows) {
    rows->document->main_rows = rows;
}

DocNode *doc_chain(DocNode *parent, const char *key, const char *label) {
    static const DocColumn COLUMNS[] = {
        [STEP_VIA] = {.key = "via"},         [STEP_CLASS] = {.key = "class"},
        [STEP_ADDRESS] = {.key = "address"}, [STEP_RETAINED] = {.key = "retained"},
        [STEP_NOTE] = {.key = "note"},       [STEP_OWNER] = {0},
    };
    DocNode *node = doc_table(parent, key, label, COLUMNS, COUNT_OF(COLUMNS));
    node->kind = NODE_CHAIN;
    return node;
}

void doc_step(DocNode *chain, DocStep step) {
    DOC_ROW(chain, doc_name(step.via), doc_name(step.class_name), doc_address(step.address),
            doc_bytes(step.retained), doc_text(step.note), doc_boolean(step.owner));
}

DocNode *doc_chart(DocNode *parent, const char *label, DocType x_type, DocType y_type) {
    DocNode *node = add_node(parent, NODE_CHART, NULL, label);
    node->axes.x = x_type;
    node->axes.y = y_type;
    node->axes.date = NAN;
    return node;
}

void doc_chart_dates(DocNode *chart, double date, int zone_seconds) {
    chart->axes.date = date;
    chart->axes.zone_seconds = zone_seconds;
}

DocNode *doc_series(DocNode *chart, const char *label, DocSeriesStyle style) {
    DocNode *node = add_node(chart, NODE_SERIES, NULL, label);
    node->series = arena_new(&chart->document->arena, 1, sizeof *node->series);
    node->series->style = style;
    return node;
}

void doc_point(DocNode *series, double x, double y) {
    if (isfinite(x) && isfinite(y)) ARRAY_PUSH(&series->series->points, (DocPoint){x, y});
}

bool doc_is_empty(const DocNode *node) {
    return node_is_empty(node);
}
