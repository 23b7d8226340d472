// GitHub-flavoured Markdown, for tickets and pull requests. Chains and charts are the text report's, in a
// code block.
#include "analyzer/report/pen.h"

#include <string.h>

enum { DEEPEST_HEADING = 6, CODE_INDENT = 4 };

typedef struct {
    FILE *stream;
    TextBuffer visible;
    bool begun;
} Markdown;

static const char *const TONE_MARKS[] = {
    [TONE_PLAIN] = "", [TONE_GOOD] = "✅ ", [TONE_WARN] = "⚠️ ", [TONE_BAD] = "❌ "};

static void begin_block(Markdown *markdown) {
    if (markdown->begun) fputc('\n', markdown->stream);
    markdown->begun = true;
}

static void write_escaped(Markdown *markdown, const char *text, size_t length) {
    // At the start of a line these would begin a list, a rule or a code block.
    size_t leading = strspn(text, "0123456789");
    for (size_t i = 0; i < length; i++) {
        bool starts_block = i == leading && strchr(i ? ".)" : "-+=", text[i]) && strchr(" -=", text[i + 1]);
        bool starts_link = text[i] == ':' && text[i + 1] == '/';
        if (starts_block || starts_link || strchr("\\`*_[]<>&|~#$@", text[i])) fputc('\\', markdown->stream);
        fputc(text[i], markdown->stream);
    }
}

// In a table, a bar ends the cell even inside code, and a backslash before it is ambiguous.
static void write_code(Markdown *markdown, const char *text, size_t length) {
    if (length == 0 || memchr(text, '`', length) || memchr(text, '|', length))
        write_escaped(markdown, text, length);
    else
        fprintf(markdown->stream, "`%.*s`", (int)length, text);
}

static void write_prose(Markdown *markdown, const char *text) {
    text = escape_controls(&markdown->visible, text + strspn(text, " "));
    for (ProseSpan span; escape_next_span(&text, &span);)
        (span.code ? write_code : write_escaped)(markdown, span.text, span.length);
}

static void write_value(Markdown *markdown, DocValue value) {
    ShortText room;
    const char *text = escape_controls(&markdown->visible, value_for_people(value, &room));
    if (value.type == DOC_NAME || value.type == DOC_ADDRESS)
        write_code(markdown, text, strlen(text));
    else if (value.type == DOC_TEXT)
        write_escaped(markdown, text, strlen(text));
    else
        fputs(text, markdown->stream);
}

static void write_table(Markdown *markdown, const DocTable *table) {
    FILE *stream = markdown->stream;
    size_t name_column = table_name_column(table);
    for (size_t i = 0; i < table->column_count; i++) {
        if (!table->columns[i].label) continue;
        fputs("| ", stream);
        write_value(markdown, doc_text(table->columns[i].label));
        fputc(' ', stream);
    }
    fputs("|\n", stream);
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].label)
            fputs(value_is_number(table_sample(table, i)) ? "| ---: " : "| --- ", stream);
    fputs("|\n", stream);
    for (size_t row = 0; row < table_rows(table) && !ferror(stream); row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            if (!table->columns[i].label) continue;
            fputs("| ", stream);
            for (unsigned level = i == name_column ? table_guide_depth(table, row) : 0; level > 0; level--)
                fputs(level == 1 ? "└ " : "&emsp;", stream);
            write_value(markdown, table_cell(table, row, i));
            fputc(' ', stream);
        }
        fputs("|\n", stream);
    }
}

// An indented block cannot be closed by its contents, as a fenced one can. The comment ends any list above
// it.
static void write_preformatted(Markdown *markdown, const DocNode *node) {
    if (!*node->label) fputs("<!-- -->\n\n", markdown->stream);
    Pen pen = pen_create((RenderTarget){.stream = markdown->stream});
    pen.indent = CODE_INDENT;
    if (node->kind == NODE_CHAIN)
        text_chain(&pen, node->table);
    else if (node->kind == NODE_CHART)
        text_chart(&pen, node);
    else
        text_lines(&pen, node);
    pen_destroy(&pen);
}

static void write_node(Markdown *markdown, const DocNode *node, int level);

static void write_children(Markdown *markdown, const DocNode *parent, int level) {
    bool in_bullets = false;
    FOR_EACH_SHOWN (child, parent) {
        bool bullet =
            child->kind == NODE_FIELD || (parent->kind == NODE_LIST && !node_shown_from(child->first));
        if (bullet && !in_bullets) begin_block(markdown);
        in_bullets = bullet;
        if (!bullet) {
            write_node(markdown, child, level);
            continue;
        }
        fprintf(markdown->stream, "- %s", TONE_MARKS[child->tone]);
        write_prose(markdown, child->kind == NODE_PARAGRAPH ? child->value.as.text : child->label);
        if (child->kind == NODE_FIELD) {
            fputs(*child->label ? ": " : "", markdown->stream);
            write_value(markdown, child->value);
        }
        fputc('\n', markdown->stream);
    }
}

static void write_node(Markdown *markdown, const DocNode *node, int level) {
    if (*node->label) {
        begin_block(markdown);
        fprintf(markdown->stream, "%.*s %s", MIN(level, DEEPEST_HEADING), "######", TONE_MARKS[node->tone]);
        write_prose(markdown, node->label);
        fputc('\n', markdown->stream);
        level++;
    }
    if (node->kind == NODE_SECTION || node->kind == NODE_LIST || node->kind == NODE_ITEM) {
        write_children(markdown, node, MAX(level, 2));
        return;
    }
    begin_block(markdown);
    if (node->kind == NODE_HEADLINE || node->kind == NODE_PARAGRAPH) {
        const char *emphasis = node->kind == NODE_HEADLINE ? "**" : "";
        fprintf(markdown->stream, "%s%s", TONE_MARKS[node->tone], emphasis);
        write_prose(markdown, node->value.as.text);
        fprintf(markdown->stream, "%s\n", emphasis);
    } else if (node->kind == NODE_TABLE) {
        write_table(markdown, node->table);
    } else {
        write_preformatted(markdown, node);
    }
}

void render_markdown(const DocNode *root, RenderTarget target) {
    Markdown markdown = {.stream = target.stream};
    write_node(&markdown, root, 1);
    free(markdown.visible.items);
}
