#include "analyzer/gclog/wrapper.h"

#include "analyzer/gclog/blocks.h"
#include "base/memory.h"

#include <cjson/cJSON.h>
#include <ctype.h>

// Where Docker's json-file driver, journalctl -o json and log shippers put the line itself.
static const char *const KEYS[] = {"log", "MESSAGE", "message", "textPayload", "line", "msg", "_raw"};

bool gc_wrapper_take_json(GcText line, void (*take)(void *context, GcText line), void *context) {
    gc_skip_spaces(&line);
    if (gc_peek(line) != '{' || gc_scan(&(GcText){line.at, line.end}, "{\"event\"")) return false;
    cJSON *object = cJSON_ParseWithLength(line.at, gc_text_length(line));
    const char *inner = NULL;
    for (size_t i = 0; i < COUNT_OF(KEYS) && !inner; i++)
        inner = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, KEYS[i]));
    bool wrapped = inner != NULL;
    if (wrapped)
        for (GcText text = {inner, inner + strlen(inner)}; text.at < text.end;)
            take(context, gc_take_line(&text));
    cJSON_Delete(object);
    return wrapped;
}

// Of a host, a service or a program, with the spaces after it.
static bool scan_name(GcText *text) {
    if (!isalpha((unsigned char)gc_peek(*text))) return false;
    for (char c; c = gc_peek(*text), isalnum((unsigned char)c) || c == '-' || c == '_' || c == '.';)
        text->at++;
    gc_skip_spaces(text);
    return true;
}

// "app-1  |" of Docker Compose, and the journal's "Jan 15 08:00:00 host java[4242]:", whose time may be gone.
static bool scan_sender(GcText *text) {
    enum { TIME_LENGTH = sizeof "Jan 15 08:00:00 " - 1 };
    int64_t pid;
    if (gc_text_length(*text) > TIME_LENGTH && text->at[9] == ':' && text->at[12] == ':')
        text->at += TIME_LENGTH;
    return scan_name(text) && (gc_scan(text, "|") || (scan_name(text) && gc_scan(text, "[") &&
                                                      gc_scan_integer(text, &pid) && gc_scan(text, "]:")));
}

bool gc_wrapper_skip_prefix(GcText *line) {
    GcText rest = *line;
    // A quote, Kubernetes' files on a node, and `kubectl logs --prefix`.
    bool has_prefix = gc_scan(&rest, ">") || gc_scan(&rest, "stdout F") || gc_scan(&rest, "stderr F") ||
                      (gc_scan(&rest, "[pod/") ? gc_scan_past(&rest, "]") : scan_sender(&rest));
    if (has_prefix) *line = rest;
    return has_prefix;
}
