#include "analyzer/report/render.h"

#include "analyzer/report/renderers.h"

#include "base/os.h"
#include "base/terminal.h"

#include <string.h>
#include <strings.h>

static const struct {
    void (*render)(const DocNode *root, RenderTarget target);
    const char *extensions[2];
} FORMATS[] = {
    [FORMAT_TEXT] = {render_text, {".txt"}},
    [FORMAT_JSON] = {render_json, {".json"}},
    [FORMAT_CSV] = {render_csv, {".csv"}},
    [FORMAT_MARKDOWN] = {render_markdown, {".md", ".markdown"}},
    [FORMAT_HTML] = {render_html, {".html", ".htm"}},
    [FORMAT_JUNIT] = {render_junit, {".xml"}},
};

RenderTarget render_target(FILE *stream, int descriptor) {
    return (RenderTarget){stream, terminal_width(descriptor), terminal_has_colour(descriptor)};
}

void render(const DocNode *root, Format format, RenderTarget target) {
    // Renderers write in small pieces, and a lock for each would double their time.
    bool was_locking = os_set_stream_locking(target.stream, false);
    FORMATS[format].render(root, target);
    os_set_stream_locking(target.stream, was_locking);
}

Format render_format_of(const char *path) {
    const char *extension = strrchr(path, '.');
    for (size_t format = 0; extension && format < COUNT_OF(FORMATS); format++)
        for (size_t i = 0; i < COUNT_OF(FORMATS[format].extensions) && FORMATS[format].extensions[i]; i++)
            if (strcasecmp(extension, FORMATS[format].extensions[i]) == 0) return (Format)format;
    return FORMAT_TEXT;
}
