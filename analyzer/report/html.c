// The HTML report: the page's frame, its sections and its prose.
#include "analyzer/report/html.h"

#include "analyzer/report/escape.h"
#include "analyzer/report/render.h"
#include "base/os.h"

#include <string.h>

enum {
    MOST_PAGE_BYTES = 1900 * 1000,
    FIRST_LIMIT = 16384,
    SHORTEST_CUT = 400, // Text is never cut to less.
    OPEN_ITEMS = 4,     // Later items of a list start folded.
    LONGEST_TILE = 30,
    LONGEST_REMARK = 60,
};

extern const char PAGE_TEMPLATE[], PAGE_STYLE[], PAGE_SCRIPT[], REPORT_SCRIPT[], CHART_LIBRARY[];

static const char *const TONE_CLASSES[] = {
    [TONE_PLAIN] = "plain", [TONE_GOOD] = "good", [TONE_WARN] = "warn", [TONE_BAD] = "bad"};

// Escaped, and cut if it is absurdly long.
static void write_text(const Html *html, const char *text, size_t length) {
    size_t kept = MIN(length, SHORTEST_CUT + html->limit);
    while (kept < length && (text[kept] & 0xc0) == 0x80) kept++;
    escape_markup(html->stream, text, kept);
    if (kept < length) fputs("…", html->stream);
}

// Packages are set in <i>, which the style sheet dims.
static void write_name(const Html *html, const char *name) {
    const char *word = name;
    while (*word && !escape_package_length(word)) {
        word += strcspn(word, " (<");
        word += *word != '\0';
    }
    size_t package = escape_package_length(word);
    fputs("<code>", html->stream);
    write_text(html, name, (size_t)(word - name));
    if (package) {
        fputs("<i>", html->stream);
        write_text(html, word, package);
        fputs("</i>", html->stream);
    }
    write_text(html, word + package, strlen(word + package));
    fputs("</code>", html->stream);
}

void html_value(const Html *html, DocValue value) {
    ShortText room;
    const char *text = value_for_people(value, &room);
    if (value.type == DOC_NAME)
        write_name(html, text);
    else if (value.type == DOC_ADDRESS)
        fprintf(html->stream, "<code class=hex>%s</code>", text);
    else
        write_text(html, text, strlen(text));
}

static void write_attribute(const Html *html, const char *name, const char *text) {
    fprintf(html->stream, " data-%s='", name);
    write_text(html, text, strlen(text));
    fputc('\'', html->stream);
}

void html_data(const Html *html, const char *key, DocValue value) {
    static const char KEYS[] =
        "address key_address value_address loader class class_object_of owner field via "
        "has_children";
    ShortText room;
    if (html->for_explorer && key && value.type != DOC_NULL && text_has_word(KEYS, key))
        write_attribute(html, key, value_for_scripts(value, &room));
}

void html_key(const Html *html, const char *key) {
    if (html->for_explorer && key) write_attribute(html, "key", key);
}

// Ends the opening tag of a section or an item.
static void write_data(const Html *html, const DocNode *section) {
    html_key(html, section->key);
    FOR_EACH_CHILD (child, section)
        if (child->kind == NODE_FIELD) html_data(html, child->key, child->value);
    fputc('>', html->stream);
}

void html_note_omitted(const Html *html, size_t shown, size_t total, const char *things) {
    if (shown < total)
        fprintf(html->stream, "<p class=omitted>%s of %s %s are shown, to keep this page small.</p>\n",
                text_count(shown).text, text_count(total).text, things);
}

static void write_prose(const Html *html, const char *text) {
    for (ProseSpan span; escape_next_span(&text, &span);) {
        if (span.code) fputs("<code class=chip>", html->stream);
        write_text(html, span.text, span.length);
        if (span.code) fputs("</code>", html->stream);
    }
}

static void write_element(const Html *html, const char *tag, const char *class_name, const char *prose) {
    fprintf(html->stream, "<%s class=%s>", tag, class_name);
    write_prose(html, prose);
    fprintf(html->stream, "</%s>\n", tag);
}

// A short value is a tile, and so is a figure with a remark ("91 MB, at 2 MB/s"). Any other takes a line.
static void write_field(const Html *html, const DocNode *field) {
    const char *text = value_is_text(field->value) ? field->value.as.text : "", *comma = strstr(text, ", ");
    bool remarked = field->value.type == DOC_TEXT && comma && comma - text <= LONGEST_TILE &&
                    strlen(comma) <= LONGEST_REMARK;
    fputs(remarked || strlen(text) <= LONGEST_TILE ? "<div><dt>" : "<div class=wide><dt>", html->stream);
    write_prose(html, field->label);
    fputs("</dt><dd>", html->stream);
    if (remarked) {
        write_text(html, text, (size_t)(comma - text));
        fputs("<small><span>, </span>", html->stream);
        html_value(html, doc_text(comma + 2));
        fputs("</small>", html->stream);
    } else {
        html_value(html, field->value);
    }
    fputs("</dd></div>\n", html->stream);
}

// Writes a run of fields, and returns the last.
static const DocNode *write_fields(const Html *html, const DocNode *first) {
    const DocNode *last = first;
    size_t count = 0;
    fputs("<dl>", html->stream);
    for (const DocNode *field = first; field && field->kind == NODE_FIELD;
         field = node_shown_from(field->next)) {
        last = field;
        if (count++ >= html->limit) continue;
        write_field(html, field);
    }
    fputs("</dl>\n", html->stream);
    html_note_omitted(html, html->limit, count, "values");
    return last;
}

static void write_lines(const Html *html, const DocNode *lines) {
    size_t count = 0;
    fputs("<pre tabindex=0>", html->stream);
    FOR_EACH_CHILD (line, lines) {
        if (count++ >= html->limit) continue;
        write_text(html, line->value.as.text, strlen(line->value.as.text));
        fputc('\n', html->stream);
    }
    fputs("</pre>\n", html->stream);
    html_note_omitted(html, html->limit, count, "lines");
}

static void write_children(const Html *html, const DocNode *parent);

static void write_item(const Html *html, const DocNode *item, bool open) {
    bool folds = *item->label && node_shown_from(item->first);
    fprintf(html->stream, "<li class='item %s'", TONE_CLASSES[item->tone]);
    write_data(html, item);
    if (folds) fputs(open ? "<details open>" : "<details>", html->stream);
    if (*item->label) write_element(html, folds ? "summary" : "p", "name", item->label);
    write_children(html, item);
    fputs(folds ? "</details></li>\n" : "</li>\n", html->stream);
}

static void write_list(const Html *html, const DocNode *list) {
    size_t count = 0;
    fputs("<ul>\n", html->stream);
    FOR_EACH_SHOWN (child, list) {
        if (count++ >= html->limit) continue;
        if (child->kind == NODE_ITEM)
            write_item(html, child, (count <= OPEN_ITEMS && !child->is_minor) || child->tone == TONE_BAD);
        else
            write_element(html, "li", "bullet", child->value.as.text);
    }
    fputs("</ul>\n", html->stream);
    html_note_omitted(html, html->limit, count, "entries");
}

// The explorer turns what is left out into a button that loads it.
static void write_paragraph(const Html *html, const DocNode *node) {
    if (!node->rest_length || !html->for_explorer) {
        write_element(html, "p", node->rest_length ? "omitted" : "prose", node->value.as.text);
        return;
    }
    fputs("<p class=rest>", html->stream);
    write_text(html, node->value.as.text, node->rest_length);
    fputs("</p>\n", html->stream);
}

static void write_body(const Html *html, const DocNode *node) {
    switch (node->kind) {
    case NODE_HEADLINE:
        fprintf(html->stream, "<p class='headline %s'><span>", TONE_CLASSES[node->tone]);
        write_prose(html, node->value.as.text);
        fputs("</span></p>\n", html->stream);
        break;
    case NODE_PARAGRAPH: write_paragraph(html, node); break;
    case NODE_LIST: write_list(html, node); break;
    case NODE_LINES: write_lines(html, node); break;
    case NODE_TABLE: html_table(html, node); break;
    case NODE_CHAIN: html_chain(html, node->table); break;
    case NODE_CHART: html_chart(html, node); break;
    default: write_children(html, node);
    }
}

// Returns the last node that it wrote.
static const DocNode *write_node(const Html *html, const DocNode *node, const char *heading) {
    if (node->kind == NODE_FIELD) return write_fields(html, node);
    if (*node->label) write_element(html, heading, "heading", node->label);
    write_body(html, node);
    return node;
}

static void write_children(const Html *html, const DocNode *parent) {
    size_t count = 0;
    FOR_EACH_SHOWN (child, parent)
        if (count++ < html->limit + OPEN_ITEMS) child = write_node(html, child, "h3");
    html_note_omitted(html, html->limit + OPEN_ITEMS, count, "parts");
}

// A card that opens with a headline takes its tone.
static DocTone card_tone(const DocNode *node) {
    const DocNode *first = node->kind == NODE_SECTION ? node_shown_from(node->first) : node;
    return first->kind == NODE_HEADLINE ? first->tone : TONE_PLAIN;
}

// Each section, and each other node with a heading, starts a card; what has no heading joins the card before
// it.
static bool starts_card(const DocNode *node, const DocNode *previous) {
    return !previous || node->kind == NODE_SECTION || node->kind == NODE_HEADLINE ||
           previous->kind == NODE_SECTION || (node->kind != NODE_FIELD && *node->label);
}

static void write_cards(const Html *html, const DocNode *root) {
    const DocNode *previous = NULL;
    FOR_EACH_SHOWN (child, root) {
        if (starts_card(child, previous)) {
            fprintf(html->stream, "%s<section class='card %s'", previous ? "</section>\n" : "",
                    TONE_CLASSES[card_tone(child)]);
            write_data(html, child);
        }
        previous = child = write_node(html, child, "h2");
    }
    if (previous) fputs("</section>\n", html->stream);
}

static bool has_chart(const DocNode *node) {
    FOR_EACH_SHOWN (child, node)
        if (child->kind == NODE_CHART || has_chart(child)) return true;
    return false;
}

static void write_page(const Html *html, const DocNode *root) {
    const char *rest = PAGE_TEMPLATE;
    for (const char *slot; (slot = strstr(rest, "{{")); rest = strstr(slot, "}}") + 2) {
        fwrite(rest, 1, (size_t)(slot - rest), html->stream);
        if (text_starts_with(slot, "{{title}}"))
            html_value(html, doc_text(*root->label ? root->label : "Report"));
        if (text_starts_with(slot, "{{version}}")) fputs(HEAPSIFT_VERSION, html->stream);
        if (text_starts_with(slot, "{{style}}")) fputs(PAGE_STYLE, html->stream);
        if (text_starts_with(slot, "{{library}}") && has_chart(root)) fputs(CHART_LIBRARY, html->stream);
        if (text_starts_with(slot, "{{script}}")) fprintf(html->stream, "%s%s", PAGE_SCRIPT, REPORT_SCRIPT);
        if (text_starts_with(slot, "{{cards}}")) write_cards(html, root);
    }
    fputs(rest, html->stream);
}

static ssize_t count_bytes(void *total, const char *bytes, size_t size) {
    (void)bytes;
    *(size_t *)total += size;
    return (ssize_t)size;
}

static size_t page_bytes(const DocNode *root, size_t limit) {
    size_t total = 0;
    Html html = {.stream = os_open_writer(count_bytes, &total), .limit = limit};
    if (!html.stream) memory_exhausted(BUFSIZ);
    write_page(&html, root);
    fclose(html.stream);
    return total;
}

void render_html(const DocNode *root, RenderTarget target) {
    Html html = {.stream = target.stream, .limit = FIRST_LIMIT};
    while (html.limit > 1 && page_bytes(root, html.limit) > MOST_PAGE_BYTES) html.limit = html.limit * 2 / 3;
    write_page(&html, root);
}

void render_html_cards(const DocNode *root, FILE *stream) {
    Html html = {.stream = stream, .limit = FIRST_LIMIT, .for_explorer = true};
    fputs("<h1", stream);
    write_data(&html, root);
    html_value(&html, doc_text(root->label));
    fputs("</h1>\n", stream);
    write_cards(&html, root);
}
