// The words of the command line that come from elsewhere: argument files, environment variables and the
// wildcards of the class path.
#include "vm/launcher/launcher.h"

#include "base/stream.h"
#include "base/text.h"
#include "vm/classfile/symbol.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST_ARGUMENT_FILE = 1 << 30 };
static const char SPACES[] = " \t\n\r\f";

static bool is_line_end(char letter) {
    return letter == '\n' || letter == '\r';
}

// Words are unquoted in place, so `to` never passes `from`.
typedef struct {
    char *from, *to;
} Cursor;

static void take_escape(Cursor *cursor) {
    static const char LETTERS[] = "nrtf", MEANINGS[] = "\n\r\t\f";
    if (is_line_end(*cursor->from)) {
        cursor->from += strspn(cursor->from, SPACES);
    } else if (*cursor->from) {
        const char *letter = strchr(LETTERS, *cursor->from);
        *cursor->to++ = *(letter ? &MEANINGS[letter - LETTERS] : cursor->from);
        cursor->from++;
    }
}

// In a file, a backslash escapes, and the end of the line closes the quote. False if nothing closes it.
static bool take_quoted(Cursor *cursor, bool in_file) {
    for (char quote = *cursor->from++; *cursor->from != quote;) {
        if (!*cursor->from || (in_file && is_line_end(*cursor->from))) return in_file;
        char letter = *cursor->from++;
        if (in_file && letter == '\\')
            take_escape(cursor);
        else
            *cursor->to++ = letter;
    }
    cursor->from++;
    return true;
}

static bool split(Cursor cursor, bool in_file, TextList *words) {
    while (*(cursor.from += strspn(cursor.from, SPACES))) {
        char *start = cursor.to = cursor.from;
        while (*cursor.from && !strchr(SPACES, *cursor.from) && !(in_file && *cursor.from == '#')) {
            if (*cursor.from != '"' && *cursor.from != '\'')
                *cursor.to++ = *cursor.from++;
            else if (!take_quoted(&cursor, in_file))
                return false;
        }
        // As with java, a comment takes with it a word that it touches.
        if (*cursor.from == '#')
            cursor.from += strcspn(cursor.from, "\n\r");
        else
            ARRAY_PUSH(words, symbol_of(start, (size_t)(cursor.to - start)));
    }
    return true;
}

bool words_of_file(const char *path, TextList *words, Error *error) {
    static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
    size_t size;
    char *text = stream_read_whole(strcmp(path, "-") == 0 ? "./-" : path, LARGEST_ARGUMENT_FILE,
                                   "an argument file", &size, error);
    if (!text) return false;
    bool is_text = strlen(text) == size;
    if (is_text)
        split(
            (Cursor){.from = text + (text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0)},
            true, words);
    free(text);
    return is_text || error_input(error, "%s has NUL bytes; save it as UTF-8, not UTF-16", path);
}

bool words_of_variable(const char *name, const char *notice, TextList *words, Error *error) {
    const char *value = getenv(name);
    if (!value) return true;
    fprintf(stderr, "%sPicked up %s: %s\n", notice, name, value);
    char *text = memory_copy_text(value);
    bool matched = split((Cursor){.from = text}, false, words);
    free(text);
    return matched || error_input(error, "Error: Unmatched quote in environment variable %s", name);
}

static int is_jar(const struct dirent *entry) {
    return text_ends_with(entry->d_name, ".jar") || text_ends_with(entry->d_name, ".JAR");
}

// An entry "folder/*" stands for the folder's jars, if it has any.
static void print_class_path_entry(FILE *out, Symbol entry) {
    bool wildcard = strcmp(entry, "*") == 0 || text_ends_with(entry, "/*");
    Symbol folder = symbol_of(entry, strlen(entry) - wildcard);
    struct dirent **jars = NULL;
    int count = wildcard ? scandir(*folder ? folder : ".", &jars, is_jar, alphasort) : 0;
    if (count <= 0) fputs(entry, out);
    for (int i = 0; i < count; i++) {
        fprintf(out, "%s%s%s", i ? ":" : "", folder, jars[i]->d_name);
        free(jars[i]);
    }
    free(jars);
}

const char *words_expand_class_path(const char *path) {
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out) memory_exhausted(BUFSIZ);
    for (const char *at = path;; fputc(*at++, out)) {
        Symbol entry = symbol_of(at, strcspn(at, ":"));
        print_class_path_entry(out, entry);
        if (!*(at += strlen(entry))) break;
    }
    fclose(out);
    Symbol expanded = symbol_of(text, length);
    free(text);
    return expanded;
}
