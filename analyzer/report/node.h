// The inside of a document, which only the renderers read.
#pragma once

#include "analyzer/report/document_types.h"
#include "base/arena.h"

typedef enum {
    NODE_SECTION,
    NODE_FIELD,
    NODE_HEADLINE,
    NODE_PARAGRAPH, // Also a bullet in a list, and a line among lines.
    NODE_LIST,
    NODE_ITEM, // A section in a list.
    NODE_LINES,
    NODE_TABLE,
    NODE_CHAIN, // A table with the columns of StepColumn.
    NODE_CHART,
    NODE_SERIES,
} NodeKind;

typedef enum { STEP_VIA, STEP_CLASS, STEP_ADDRESS, STEP_RETAINED, STEP_NOTE, STEP_OWNER } StepColumn;

// Cells are stored row after row, with their types apart: nine bytes each.
typedef struct {
    DocColumn *columns;
    size_t column_count;
    ARRAY(DocPayload) payloads;
    ARRAY(uint8_t) types;
    ARRAY(unsigned) depths; // One for each row.
    bool is_tree, keeps_order;
    const DocColumn *treemap_weight;
} DocTable;

typedef struct {
    double x, y;
} DocPoint;

typedef struct {
    DocSeriesStyle style;
    ARRAY(DocPoint) points;
} DocSeries;

typedef struct Document Document;

struct DocNode {
    NodeKind kind;
    DocTone tone;
    bool is_minor;
    uint16_t rest_length; // In a paragraph of doc_rest(): the bytes that say what is left out.
    const char *key, *label;
    Document *document;
    DocNode *first, *last, *next;
    union {
        DocValue value;
        DocTable *table;
        DocSeries *series;
        struct {
            DocType x, y;
            double date; // NAN if unknown.
            int zone_seconds;
        } axes;
    };
};

struct Document {
    DocNode root;
    Arena arena;
    const DocNode *main_rows;
};

// The next node that people see, starting with this one; NULL if there is none.
const DocNode *node_shown_from(const DocNode *node);
bool node_is_empty(const DocNode *node);
bool node_has_value(const DocNode *node);
// The value of the child with this key, also inside sections that have none; null if there is none.
DocValue node_value(const DocNode *section, const char *key);
// The table or list that stands for the whole document; NULL if there is none.
const DocNode *node_main_rows(const DocNode *root);

#define FOR_EACH_CHILD(child, parent)                                                                        \
    for (const DocNode *(child) = (parent)->first; (child); (child) = (child)->next)
#define FOR_EACH_SHOWN(child, parent)                                                                        \
    for (const DocNode *(child) = node_shown_from((parent)->first); (child);                                 \
         (child) = node_shown_from((child)->next))

static inline size_t table_rows(const DocTable *table) {
    return table->depths.count;
}

static inline DocValue table_cell(const DocTable *table, size_t row, size_t column) {
    size_t at = row * table->column_count + column;
    return (DocValue){table->types.items[at], table->payloads.items[at]};
}

// The depth that people see: indentation stops growing where it would leave no room for the name.
static inline unsigned table_guide_depth(const DocTable *table, size_t row) {
    return MIN(table->depths.items[row], 31);
}

// The column's first value that is not null, which sets its alignment.
DocValue table_sample(const DocTable *table, size_t column);
// Whether people see the column: it has a label, and not only blank cells.
bool table_shows(const DocTable *table, size_t column);
// The column that shows a tree's indentation and names a treemap's tiles.
size_t table_name_column(const DocTable *table);
