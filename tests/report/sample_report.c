// Prints a document with every kind of node, for the renderers' tests.
//
//     sample_report EXTENSION [TEXT [ROWS]]
//
// TEXT stands wherever a dump could put text, and ROWS more rows are added to the table and the tree.
#include "analyzer/report/render.h"

#include <unistd.h>

static void add_verdict(DocNode *root, const char *text) {
    DocNode *verdict = doc_section(root, "verdict", "");
    doc_field(verdict, "kind", NULL, doc_text("leak"));
    doc_headline(verdict, NULL, TONE_BAD, "Leak in %s", text);
    DocNode *evidence = doc_list(verdict, "evidence", "Evidence");
    doc_bullet(evidence, "%s", text);
    doc_bullet(evidence,
               "The live floor rose in each of the last 14 collections, from 3.1 MB to 46.9 MB, and "
               "`jcmd PID GC.heap_dump later.hprof` would show by how much it goes on rising.");
    DocNode *heap = doc_section(root, NULL, "Heap");
    doc_field(heap, "largest", "Largest", doc_count(UINT64_MAX));
    doc_field(heap, "smallest", "Smallest", doc_bytes_delta(INT64_MIN));
    doc_field(heap, "pause", "Pause", doc_seconds(0.1 + 0.2));
    doc_field(heap, "unknown", "Unknown", doc_real(NAN));
    doc_field(heap, "complete", "Complete", doc_boolean(true));
    doc_field(heap, NULL, "Only people see", doc_rate(3 << 20));
    doc_list(root, "findings", "Findings");
}

static void add_suspect(DocNode *root, const char *text) {
    DocNode *suspect = doc_item(doc_list(root, "suspects", "Suspects"), TONE_WARN, "1. %s", text);
    doc_paragraph(suspect, "summary", "Held by %s", text);
    DocNode *chain = doc_chain(suspect, "chain", "");
    doc_step(chain, (DocStep){.via = "static com.acme.orders.OrderService.byId",
                              .owner = true,
                              .class_name = "java.util.concurrent.ConcurrentHashMap",
                              .address = 0x7ff00010,
                              .retained = 40 << 20});
    doc_step(chain, (DocStep){.via = text, .class_name = text, .note = text});
    DocNode *stack = doc_lines(suspect, "stack", "Stack");
    doc_line(stack, "at %s", text);
}

static void add_tables(DocNode *root, const char *text, uint64_t more) {
    DocNode *rows = DOC_TABLE(root, "rows", "Classes", {"instances", "Instances"}, {"shallow", "Shallow"},
                              {NULL, "Share"}, {"class", "Class"});
    doc_main_rows(rows);
    DOC_ROW(rows, doc_count(9), doc_bytes(3 << 20), doc_fraction(0.75), doc_name(text));
    DOC_ROW(rows, doc_count(412000), doc_bytes(900), doc_fraction(0.25),
            doc_name("org.springframework.beans.factory.support.DefaultListableBeanFactory$Cache"));
    DocNode *tree = DOC_TABLE(root, "tree", "Dominators", {"retained", "Retained"}, {"address", "Address"},
                              {"class", "Class"});
    doc_treemap(tree, "retained");
    DOC_TREE_ROW(tree, 0, doc_bytes(1000), doc_address(0x10), doc_name("com.acme.Shop"));
    DOC_TREE_ROW(tree, 1, doc_bytes(600), doc_address(0x20), doc_name("com.acme.Shelf"));
    DOC_TREE_ROW(tree, 2, doc_bytes(500), doc_address(0x30), doc_name(text));
    DOC_TREE_ROW(tree, 1, doc_bytes(300), doc_address(0x40), doc_name("com.acme.Till"));
    DOC_TREE_ROW(tree, 0, doc_bytes(400), doc_address(0x50), doc_name("com.acme.Depot"));
    for (uint64_t i = 0; i < more; i++) {
        char name[64];
        snprintf(name, sizeof name, "com.acme.generated.Filler%u", (unsigned)i);
        DOC_ROW(rows, doc_count(i), doc_bytes(i * 1000), doc_fraction(1 / (double)(i + 9)), doc_name(name));
        DOC_TREE_ROW(tree, i % 3, doc_bytes(3 - i % 3), doc_address(0x100 + 8 * i), doc_name(name));
    }
}

static void add_chart(DocNode *root, const char *text) {
    DocNode *chart = doc_chart(root, "Heap over time", DOC_SECONDS, DOC_BYTES);
    DocNode *used = doc_series(chart, "used", SERIES_LINE), *spikes = doc_series(chart, text, SERIES_BARS);
    for (int i = 0; i <= 100000; i++) {
        doc_point(used, i * 0.0006, i * 300.0);
        doc_point(spikes, i * 0.0006, i == 33333 ? 79 << 20 : 1 << 20);
    }
}

int main(int argc, char **argv) {
    const char *text = argc > 2 ? argv[2] : "com.acme.Order";
    DocNode *root = doc_label(doc_create(), "Sample of %s", text);
    add_verdict(root, text);
    add_suspect(root, text);
    add_tables(root, text, argc > 3 ? strtoull(argv[3], NULL, 10) : 0);
    add_chart(root, text);
    render(root, render_format_of(argc > 1 ? argv[1] : ""), render_target(stdout, STDOUT_FILENO));
    doc_destroy(root);
    return 0;
}
