#include "analyzer/views/overview.h"

#include "analyzer/heap/properties.h"
#include "analyzer/heap/threads.h"
#include "analyzer/views/readable.h"

enum { LONGEST_FACT = 80 };

// Each is among the packs' `jvm_properties`, which hold no secrets.
static const struct {
    const char *key, *label, *property;
} FACTS[] = {
    {"java_version", "Java", "java.version"},
    {"vm_name", "JVM", "java.vm.name"},
    {"vm_version", "Build", "java.vm.version"},
    {"vendor", "Vendor", "java.vendor"},
    {"os", "System", "os.name"},
    {"architecture", "Architecture", "os.arch"},
};

void view_jvm(DocNode *parent, Query *query) {
    const Heap *heap = query->heap;
    Arena arena = {0};
    Properties properties = properties_read(query, FIELD_SYSTEM_PROPERTIES, LONGEST_FACT, &arena);
    for (size_t i = 0; i < COUNT_OF(FACTS); i++) {
        const Property *found = properties_find(properties, FACTS[i].property);
        const char *value = found ? found->value : NULL;
        doc_field(parent, FACTS[i].key, value ? FACTS[i].label : NULL, doc_text(value));
    }
    uint64_t millis = heap->summary.epoch_milliseconds;
    doc_field(parent, "taken_at", millis ? "Taken at" : NULL,
              doc_text(millis ? readable_instant((int64_t)(millis / 1000), 0, &arena) : NULL));
    bool ran_out = threads_failing_stack(heap).count > 0 || threads_out_of_memory(heap) != NO_THREAD;
    doc_field(parent, "on_out_of_memory", ran_out ? "On an OutOfMemoryError" : NULL, doc_boolean(ran_out));
    doc_field(parent, "thread_count", "Threads", doc_count(threads_list(heap)->count));
    arena_destroy(&arena);
}

static void add_flags(DocNode *parent, Query *query, bool show_values, Arena *arena) {
    Properties flags = properties_read_flags(query, arena);
    DocNode *section = doc_section(parent, NULL, "Flags");
    DocNode *lines = doc_lines(section, "flags", flags.count ? "" : NULL);
    for (const Property *flag = flags.items; flag < flags.items + flags.count; flag++)
        doc_line(lines, "%s",
                 show_values ? flag->name : properties_safe_flag(query->heap->knowledge, flag->name, arena));
    if (flags.count == 0)
        doc_paragraph(
            section, NULL,
            "The dump has none. A heap holds the JVM's flags only if the program or a JMX client has "
            "asked for them; `jcmd PID VM.flags` shows those of a running JVM.");
}

static void add_properties(DocNode *parent, Query *query, bool show_values, Arena *arena) {
    Properties properties =
        properties_read(query, FIELD_SYSTEM_PROPERTIES, show_values ? SIZE_MAX : 0, arena);
    DocNode *section = doc_section(parent, NULL, properties.count ? "System properties" : NULL);
    DocNode *members = doc_section(section, "properties", NULL);
    DocNode *lines = doc_lines(section, NULL, show_values ? "" : NULL);
    for (const Property *each = properties.items; each < properties.items + properties.count; each++) {
        doc_field(members, each->name, NULL, doc_text(show_values ? each->value : NULL));
        doc_line(lines, "%s=%s", each->name, each->value ? each->value : "");
    }
    if (!show_values)
        doc_paragraph(section, NULL,
                      "There are %s. They may hold secrets, so only `--show-values` shows them.",
                      text_count(properties.count).text);
}

void view_settings(DocNode *parent, Query *query, ViewOptions options) {
    if (!values_available(query)) {
        doc_field(parent, "flags", NULL, doc_null());
        doc_field(parent, "properties", NULL, doc_null());
        doc_paragraph(parent, NULL,
                      "An index has no flags or system properties; name the dump itself for those.");
        return;
    }
    Arena arena = {0};
    add_flags(parent, query, options.show_values, &arena);
    add_properties(parent, query, options.show_values, &arena);
    arena_destroy(&arena);
}
