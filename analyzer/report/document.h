// The one model of a report. A command builds it once, and every format derives from it.
//
// A node has a `key` for scripts (JSON, CSV) and a `label` for people (text, Markdown, HTML). A NULL key
// hides it from scripts, a NULL label hides it from people, and the label "" shows it without a heading. The
// children of a section without a key still reach JSON, as members of the object around it.
//
// All text is copied, with bytes that are not UTF-8 replaced, and the renderers escape it. In prose
// (headlines, paragraphs, bullets), `backquotes` mark code. Everything lives until doc_destroy.
//
//     DocNode *heap = doc_section(root, "heap", "Heap");
//     doc_field(heap, "bytes", "Live size", doc_bytes(size));
//     DocNode *rows = DOC_TABLE(root, "rows", "", {"shallow", "Shallow"}, {"class", "Class"});
//     DOC_ROW(rows, doc_bytes(24), doc_name("java.lang.String"));
#pragma once

#include "analyzer/report/document_types.h"
#include "base/arena.h"

#define DOC_PRINTF(position) __attribute__((format(printf, position, (position) + 1)))

// The root is a section, and its label is the report's title.
DocNode *doc_create(void);
void doc_destroy(DocNode *root);
bool doc_is_empty(const DocNode *node);

// Replaces a node's label with a formatted one, and returns the node.
DocNode *doc_label(DocNode *node, const char *format, ...) DOC_PRINTF(2);

DocNode *doc_section(DocNode *parent, const char *key, const char *label);
void doc_field(DocNode *parent, const char *key, const char *label, DocValue value);
void doc_field_format(DocNode *parent, const char *key, const char *label, const char *format, ...)
    DOC_PRINTF(4);
void doc_headline(DocNode *parent, const char *key, DocTone tone, const char *format, ...) DOC_PRINTF(4);
void doc_paragraph(DocNode *parent, const char *key, const char *format, ...) DOC_PRINTF(3);

// Says that the table or list before it has more, as in "12 more classes". It goes on to say how to see them.
void doc_rest(DocNode *parent, const char *format, ...) DOC_PRINTF(2);

// What the first of those says, or NULL if there is none.
const char *doc_first_rest(const DocNode *node, Arena *arena);
// Cuts each longer text in a field or cell to about that many bytes and "…". Returns whether there was one.
bool doc_cut_texts(DocNode *node, size_t most_bytes);
// Cuts each longer table that scripts see to that many rows. Returns the key of the first, or NULL for none.
const char *doc_cut_tables(DocNode *node, size_t most_rows);

// A JSON array, of sections or of strings. People do not see an empty one.
DocNode *doc_list(DocNode *parent, const char *key, const char *label);
DocNode *doc_item(DocNode *list, DocTone tone, const char *label_format, ...) DOC_PRINTF(3);
// HTML starts with this item folded.
void doc_minor(DocNode *item);
void doc_bullet(DocNode *list, const char *format, ...) DOC_PRINTF(2);

// Lines shown as they are and never wrapped, such as a stack or a command. In JSON, an array of strings.
DocNode *doc_lines(DocNode *parent, const char *key, const char *label);
void doc_line(DocNode *lines, const char *format, ...) DOC_PRINTF(2);

// ---- Tables. In JSON, an array with an object for each row. Long names read best in the last column.

DocNode *doc_table(DocNode *parent, const char *key, const char *label, const DocColumn *columns,
                   size_t count);
// One cell for each column.
void doc_row(DocNode *table, const DocValue *cells, size_t count);
void doc_tree_row(DocNode *table, unsigned depth, const DocValue *cells, size_t count);

#define DOC_ARRAY(Type, ...) (const Type[]){__VA_ARGS__}, sizeof((const Type[]){__VA_ARGS__}) / sizeof(Type)
#define DOC_TABLE(parent, key, label, ...) doc_table(parent, key, label, DOC_ARRAY(DocColumn, __VA_ARGS__))
#define DOC_ROW(table, ...) doc_row(table, DOC_ARRAY(DocValue, __VA_ARGS__))

// A tree's rows come in preorder, from depth 0. People see the first column of text indented; scripts get
// flat rows with a `depth`.
#define DOC_TREE_ROW(table, depth, ...) doc_tree_row(table, depth, DOC_ARRAY(DocValue, __VA_ARGS__))

// HTML draws the table as a treemap too, with areas from the column that has this key.
void doc_treemap(DocNode *table, const char *weight_key);

// The order of the rows has a meaning, as in a stack, so HTML does not offer to sort them.
void doc_keep_order(DocNode *table);

// Makes this table or list the one that CSV prints. Otherwise it is the first with a key, outside keyed
// sections.
void doc_main_rows(DocNode *rows);

// ---- Reference chains, from the GC root down. In JSON, an array of steps.

typedef struct {
    const char *via; // The field, index, key, frame or kind of root that leads here.
    const char *class_name;
    uint64_t address;  // 0 if the step is no single object.
    uint64_t retained; // For scripts only.
    const char *note;  // Such as "999,999 links folded"; may be NULL.
    bool owner;        // Highlights the step that a developer should open.
} DocStep;

DocNode *doc_chain(DocNode *parent, const char *key, const char *label);
void doc_step(DocNode *chain, DocStep step);

// ---- Charts, for people only. Add every point, in the order of x: the renderers thin them and keep the
// peaks.

DocNode *doc_chart(DocNode *parent, const char *label, DocType x_type, DocType y_type);
// For an x in seconds: the date of x = 0, in seconds since 1970, and how far ahead of UTC its readers' clock
// is.
void doc_chart_dates(DocNode *chart, double date, int zone_seconds);
DocNode *doc_series(DocNode *chart, const char *label, DocSeriesStyle style);
void doc_point(DocNode *series, double x, double y);
