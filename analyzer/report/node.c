#include "analyzer/report/node.h"

#include <string.h>

// People see a node that has a label and, if it holds other things, some that they see.
bool node_is_empty(const DocNode *node) {
    return node->kind == NODE_TABLE || node->kind == NODE_CHAIN ? table_rows(node->table) == 0 : !node->first;
}

static bool is_shown(const DocNode *node) {
    if (!node->label) return false;
    switch (node->kind) {
    case NODE_SECTION:
    case NODE_LIST:
    case NODE_LINES:
    case NODE_CHART: return node_shown_from(node->first);
    case NODE_ITEM: return *node->label || node_shown_from(node->first);
    case NODE_CHAIN: return !node_is_empty(node);
    case NODE_SERIES: return node->series->points.count > 0;
    default: return true;
    }
}

const DocNode *node_shown_from(const DocNode *node) {
    while (node && !is_shown(node)) node = node->next;
    return node;
}

bool node_has_value(const DocNode *node) {
    return node->kind == NODE_FIELD || node->kind == NODE_HEADLINE || node->kind == NODE_PARAGRAPH;
}

DocValue node_value(const DocNode *section, const char *key) {
    FOR_EACH_CHILD (child, section) {
        if (node_has_value(child) && child->key && strcmp(child->key, key) == 0) return child->value;
        DocValue inner = child->kind == NODE_SECTION && !child->key ? node_value(child, key) : doc_null();
        if (inner.type != DOC_NULL) return inner;
    }
    return doc_null();
}

static const DocNode *first_rows(const DocNode *section) {
    FOR_EACH_CHILD (child, section) {
        bool of_sections = child->kind == NODE_LIST && (!child->first || child->first->kind == NODE_ITEM);
        if (child->key && (child->kind == NODE_TABLE || child->kind == NODE_CHAIN || of_sections))
            return child;
        const DocNode *found = child->kind == NODE_SECTION && !child->key ? first_rows(child) : NULL;
        if (found) return found;
    }
    return NULL;
}

const DocNode *node_main_rows(const DocNode *root) {
    return root->document->main_rows ? root->document->main_rows : first_rows(root);
}

DocValue table_sample(const DocTable *table, size_t column) {
    for (size_t row = 0; row < table_rows(table); row++)
        if (table_cell(table, row, column).type != DOC_NULL) return table_cell(table, row, column);
    return doc_null();
}

size_t table_name_column(const DocTable *table) {
    size_t first_shown = SIZE_MAX;
    for (size_t i = 0; i < table->column_count; i++) {
        if (!table->columns[i].label) continue;
        if (value_is_text(table_sample(table, i))) return i;
        first_shown = MIN(first_shown, i);
    }
    return first_shown;
}

bool table_shows(const DocTable *table, size_t column) {
    size_t blanks = 0;
    while (blanks < table_rows(table) && value_is_blank(table_cell(table, blanks, column))) blanks++;
    return table->columns[column].label && (blanks == 0 || blanks < table_rows(table));
}
