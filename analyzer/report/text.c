// The text report: headings, prose and fields. Tables, chains and charts have files of their own.
#include "analyzer/report/pen.h"

enum { INDENT = 2, FIELD_GAP = 2 };

static const struct {
    Style style;
    const char *mark;
} TONES[] = {
    [TONE_PLAIN] = {STYLE_BOLD, ""},
    [TONE_GOOD] = {STYLE_GOOD, "✓ "},
    [TONE_WARN] = {STYLE_WARN, "! "},
    [TONE_BAD] = {STYLE_BAD, "✗ "},
};

static void write_children(Pen *pen, const DocNode *parent, unsigned level);

static void write_emphasis(Pen *pen, DocTone tone, const char *text) {
    pen_write(pen, TONES[tone].style, TONES[tone].mark);
    pen_prose(pen, TONES[tone].style, text);
}

// The top level is ruled off; deeper levels are told apart by their indentation.
static void write_heading(Pen *pen, const DocNode *node, bool ruled) {
    write_emphasis(pen, node->tone, node->label);
    if (ruled && pen->column + 1 < pen_page_width(pen)) {
        pen_space(pen, 1);
        pen_repeat(pen, STYLE_DIM, "─", pen_page_width(pen) - pen->column);
    }
    pen_end_line(pen);
    pen->after_heading = true;
}

// Writes a run of fields with their values aligned, and returns the last.
static const DocNode *write_fields(Pen *pen, const DocNode *first) {
    size_t label_width = 0;
    const DocNode *end = first, *last = first;
    for (; end && end->kind == NODE_FIELD; end = node_shown_from(end->next))
        label_width = MAX(label_width, pen_measure(pen, end->label));
    label_width = MIN(label_width, pen_room(pen) / 2);
    for (const DocNode *field = first; field != end; last = field, field = node_shown_from(field->next)) {
        pen_write(pen, STYLE_DIM, pen_shorten(pen, field->label, label_width, false));
        if (label_width) pen_move_to(pen, pen->indent + label_width + FIELD_GAP);
        ShortText room;
        const char *text = value_for_people(field->value, &room);
        if (field->value.type == DOC_NAME)
            pen_write(pen, STYLE_PLAIN, pen_shorten(pen, text, pen_room(pen), true));
        else
            pen_wrap(pen, STYLE_PLAIN, text);
        pen_end_line(pen);
    }
    return last;
}

void text_lines(Pen *pen, const DocNode *lines) {
    FOR_EACH_CHILD (line, lines) {
        pen_write(pen, STYLE_PLAIN, line->value.as.text);
        pen_end_line(pen);
    }
}

static void write_body(Pen *pen, const DocNode *node, unsigned level) {
    switch (node->kind) {
    case NODE_HEADLINE:
        write_emphasis(pen, node->tone, node->value.as.text);
        pen_end_line(pen);
        break;
    case NODE_PARAGRAPH:
        pen_prose(pen, STYLE_PLAIN, node->value.as.text);
        pen_end_line(pen);
        break;
    case NODE_LINES: text_lines(pen, node); break;
    case NODE_TABLE: text_table(pen, node->table); break;
    case NODE_CHAIN: text_chain(pen, node->table); break;
    case NODE_CHART: text_chart(pen, node); break;
    default: write_children(pen, node, level);
    }
}

static void write_block(Pen *pen, const DocNode *node, unsigned level) {
    size_t indent = pen->indent;
    if (*node->label) {
        bool ruled = level == 0 && node->kind != NODE_ITEM;
        write_heading(pen, node, ruled);
        pen->indent += ruled ? 0 : INDENT;
        level++;
    }
    write_body(pen, node, level);
    pen->indent = indent;
    pen->after_heading = false;
}

static void write_children(Pen *pen, const DocNode *parent, unsigned level) {
    bool after_one_liner = false;
    FOR_EACH_SHOWN (child, parent) {
        bool one_liner = parent->kind == NODE_LIST && !node_shown_from(child->first);
        if (!one_liner || !after_one_liner) pen_gap(pen);
        after_one_liner = one_liner;
        if (parent->kind == NODE_LIST && child->kind == NODE_PARAGRAPH) pen_write(pen, STYLE_DIM, "• ");
        if (child->kind == NODE_FIELD)
            child = write_fields(pen, child);
        else
            write_block(pen, child, level);
    }
}

void render_text(const DocNode *root, RenderTarget target) {
    Pen pen = pen_create(target);
    if (*root->label) {
        write_emphasis(&pen, root->tone, root->label);
        pen_end_line(&pen);
    }
    write_children(&pen, root, 0);
    pen_destroy(&pen);
}
