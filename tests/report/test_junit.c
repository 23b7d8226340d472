#include "analyzer/report/render.h"
#include "tests/support/unit.h"

#include <string.h>

static void a_failed_item_brings_its_chain(void **state) {
    (void)state;
    DocNode *root = doc_create(), *rules = doc_list(root, "rules", "");
    for (int passed = 0; passed <= 1; passed++) {
        DocNode *rule = doc_item(rules, TONE_PLAIN, "A rule");
        doc_field(rule, "rule", NULL, doc_text(passed ? "heap" : "<init> \"\1"));
        doc_field(rule, "passed", NULL, doc_boolean(passed));
        doc_field(rule, "limit", NULL, doc_bytes(1 << 20));
        doc_field(rule, "actual", NULL, doc_bytes(2 << 20));
        doc_step(doc_chain(rule, "chain", ""), (DocStep){.via = "Shop.orders", .class_name = "A&B"});
    }
    char xml[1024] = "";
    FILE *stream = fmemopen(xml, sizeof xml, "w");
    render(root, FORMAT_JUNIT, (RenderTarget){.stream = stream});
    fclose(stream);
    doc_destroy(root);
    assert_non_null(strstr(xml, "tests=\"2\" failures=\"1\""));
    assert_non_null(strstr(xml, "name=\"heap\"/>"));
    assert_non_null(strstr(xml, "name=\"&#60;init&#62; &#34;\\u0001\">"));
    assert_non_null(strstr(xml, "message=\"actual: 2.0 MB, limit: 1.0 MB\""));
    assert_non_null(strstr(xml, "Shop.orders → A&#38;B\n</failure>"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_failed_item_brings_its_chain)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
