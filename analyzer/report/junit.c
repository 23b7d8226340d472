// JUnit XML, which CI servers show as test results. Each of the main rows is a test case, named by its `rule`
// and judged by its `passed`. A row that is an item of a list gives its whole text as the failure's details.
#include "analyzer/report/escape.h"
#include "analyzer/report/renderers.h"

#include <string.h>

typedef struct {
    DocValue rule, passed, limit, actual;
    const DocNode *item;
} TestCase;

typedef ARRAY(TestCase) TestCases;

static DocValue cell_of(const DocTable *table, size_t row, const char *key) {
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].key && strcmp(table->columns[i].key, key) == 0)
            return table_cell(table, row, i);
    return doc_null();
}

static void collect_cases(TestCases *cases, const DocNode *rows) {
    FOR_EACH_CHILD (item, rows)
        ARRAY_PUSH(cases, (TestCase){node_value(item, "rule"), node_value(item, "passed"),
                                     node_value(item, "limit"), node_value(item, "actual"), item});
    for (size_t row = 0; rows->kind == NODE_TABLE && row < table_rows(rows->table); row++)
        ARRAY_PUSH(cases,
                   (TestCase){cell_of(rows->table, row, "rule"), cell_of(rows->table, row, "passed"),
                              cell_of(rows->table, row, "limit"), cell_of(rows->table, row, "actual"), NULL});
}

static void write_value(FILE *stream, const char *before, DocValue value) {
    ShortText room;
    const char *text = value_for_people(value, &room);
    fputs(before, stream);
    escape_markup(stream, text, strlen(text));
}

static void write_details(FILE *stream, const DocNode *item) {
    char *text;
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    if (!memory) memory_exhausted(BUFSIZ);
    render_text(item, (RenderTarget){.stream = memory});
    if (fclose(memory) != 0) memory_exhausted(size);
    for (const char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
        escape_markup(stream, line, (size_t)(end - line));
        fputc('\n', stream);
    }
    free(text);
}

static void write_case(FILE *stream, const TestCase *test) {
    write_value(stream, "    <testcase classname=\"heapsift\" name=\"", test->rule);
    DocValue warning = test->item ? node_value(test->item, "warning") : doc_null();
    if (test->passed.as.natural && warning.type != DOC_NULL) {
        write_value(stream, "\">\n      <system-out>", warning);
        fputs("</system-out>\n    </testcase>\n", stream);
        return;
    }
    if (test->passed.as.natural) {
        fputs("\"/>\n", stream);
        return;
    }
    write_value(stream, "\">\n      <failure type=\"budget\" message=\"actual: ", test->actual);
    write_value(stream, ", limit: ", test->limit);
    fputs("\">", stream);
    if (test->item && test->item->label) write_details(stream, test->item);
    fputs("</failure>\n    </testcase>\n", stream);
}

void render_junit(const DocNode *root, RenderTarget target) {
    TestCases cases = {0};
    const DocNode *rows = node_main_rows(root);
    if (rows) collect_cases(&cases, rows);
    size_t failures = 0;
    for (size_t i = 0; i < cases.count; i++) failures += !cases.items[i].passed.as.natural;
    fprintf(target.stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"heapsift\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"0\">\n",
            cases.count, failures);
    for (size_t i = 0; i < cases.count; i++) write_case(target.stream, &cases.items[i]);
    fputs("  </testsuite>\n</testsuites>\n", target.stream);
    free(cases.items);
}
