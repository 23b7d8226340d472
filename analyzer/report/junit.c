// JUnit XML, which CI servers show as test results. The main rows are a list. Each item is a test case, named
// by its `rule` and judged by its `passed`, and its whole text is the details of a failure.
#include "analyzer/report/escape.h"
#include "analyzer/report/renderers.h"

#include <string.h>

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

static bool has_passed(const DocNode *item) {
    return node_value(item, "passed").as.natural;
}

static void write_case(FILE *stream, const DocNode *item) {
    write_value(stream, "    <testcase classname=\"heapsift\" name=\"", node_value(item, "rule"));
    DocValue warning = node_value(item, "warning");
    if (!has_passed(item)) {
        write_value(stream,
                    "\">\n      <failure type=\"budget\" message=\"actual: ", node_value(item, "actual"));
        write_value(stream, ", limit: ", node_value(item, "limit"));
        fputs("\">", stream);
        write_details(stream, item);
        fputs("</failure>\n    </testcase>\n", stream);
    } else if (warning.type != DOC_NULL) {
        write_value(stream, "\">\n      <system-out>", warning);
        fputs("</system-out>\n    </testcase>\n", stream);
    } else {
        fputs("\"/>\n", stream);
    }
}

void render_junit(const DocNode *root, RenderTarget target) {
    const DocNode *rules = node_main_rows(root), *first = rules ? rules->first : NULL;
    size_t count = 0, failures = 0;
    for (const DocNode *item = first; item; item = item->next, count++) failures += !has_passed(item);
    fprintf(target.stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"heapsift\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"0\">\n",
            count, failures);
    for (const DocNode *item = first; item; item = item->next) write_case(target.stream, item);
    fputs("  </testsuite>\n</testsuites>\n", target.stream);
}
