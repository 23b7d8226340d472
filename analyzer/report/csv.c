// CSV holds one table: the document's main rows or, if it has none, its fields as a single row.
#include "analyzer/report/escape.h"
#include "analyzer/report/render.h"
#include "analyzer/report/renderers.h"
#include "base/os.h"

#include <string.h>

typedef struct {
    RenderTarget target;
    TextBuffer visible;
    bool row_begun;
} Csv;

typedef ARRAY(const char *) Keys;

static void write_cell(Csv *csv, DocValue value) {
    FILE *stream = csv->target.stream;
    if (csv->row_begun) putc_unlocked(',', stream);
    csv->row_begun = true;
    ShortText room;
    const char *text = value_for_scripts(value, &room);
    if (!value_is_text(value)) {
        os_put_text(text, stream);
        return;
    }
    if (csv->target.width) text = escape_controls(&csv->visible, text);
    // A spreadsheet would run such text as a formula; the apostrophe keeps it text.
    const char *start = text + strspn(text, " ");
    bool formula = *start && strchr("=+-@\t\r\n", *start);
    // Where the list separator is a semicolon, one would start a new cell. Empty text is told from null.
    bool quoted = formula || !*text || strpbrk(text, ",;\"\t\r\n");
    if (quoted) os_put_text(formula ? "\"'" : "\"", stream);
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        fwrite(text, 1, (size_t)(quote + 1 - text), stream);
        putc_unlocked('"', stream);
    }
    os_put_text(text, stream);
    if (quoted) putc_unlocked('"', stream);
}

static void end_row(Csv *csv) {
    putc_unlocked('\n', csv->target.stream);
    csv->row_begun = false;
}

void render_csv_row(const DocValue *cells, size_t count, RenderTarget target) {
    Csv csv = {.target = target};
    for (size_t i = 0; i < count; i++) write_cell(&csv, cells[i]);
    end_row(&csv);
    free(csv.visible.items);
}

static void write_table(Csv *csv, const DocTable *table) {
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].key) write_cell(csv, doc_text(table->columns[i].key));
    if (table->is_tree) write_cell(csv, doc_text("depth"));
    end_row(csv);
    for (size_t row = 0; row < table_rows(table) && !ferror(csv->target.stream); row++) {
        for (size_t i = 0; i < table->column_count; i++)
            if (table->columns[i].key) write_cell(csv, table_cell(table, row, i));
        if (table->is_tree) write_cell(csv, doc_count(table->depths.items[row]));
        end_row(csv);
    }
}

static void collect_keys(Keys *keys, const DocNode *section) {
    FOR_EACH_CHILD (child, section) {
        if (child->kind == NODE_SECTION && !child->key) collect_keys(keys, child);
        if (!child->key || !node_has_value(child)) continue;
        size_t i = 0;
        while (i < keys->count && strcmp(keys->items[i], child->key) != 0) i++;
        if (i == keys->count) ARRAY_PUSH(keys, child->key);
    }
}

// A row for `first` and for each section after it.
static void write_sections(Csv *csv, const DocNode *first) {
    Keys keys = {0};
    for (const DocNode *section = first; section; section = section->next) collect_keys(&keys, section);
    for (size_t i = 0; i < keys.count; i++) write_cell(csv, doc_text(keys.items[i]));
    if (keys.count) end_row(csv);
    for (const DocNode *section = first; section && keys.count; section = section->next) {
        for (size_t i = 0; i < keys.count; i++) write_cell(csv, node_value(section, keys.items[i]));
        end_row(csv);
    }
    free(keys.items);
}

void render_csv(const DocNode *root, RenderTarget target) {
    Csv csv = {.target = target};
    const DocNode *rows = node_main_rows(root);
    if (rows && rows->kind != NODE_LIST)
        write_table(&csv, rows->table);
    else
        write_sections(&csv, rows ? rows->first : root);
    free(csv.visible.items);
}
