#include "analyzer/knowledge/cells.h"

#include "base/parse.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define SPACES " \t\r\n"
#define NAME_BREAKS SPACES ","

void cell_reader_destroy(CellReader *reader) {
    free(reader->names.items);
    free(reader->class_names.items);
}

static bool refuse(CellReader *reader, Cell cell, const char *wanted) {
    return yaml_refuse(reader->file, yaml_line(cell.node), "'%s' takes %s, not %s", cell.key, wanted,
                       yaml_spell(reader->file, cell.node));
}

bool cell_split(CellReader *reader, Cell cell, Names *names) {
    names->count = 0;
    const yaml_node_t *item;
    for (size_t i = 0; (item = yaml_item(reader->file, cell.node, i)); i++) {
        if (!*yaml_text(item)) return refuse(reader, (Cell){item, cell.key, cell.type, NULL}, "names");
        char *rest = arena_text(&reader->knowledge->arena, yaml_text(item));
        for (char *name; (name = strsep(&rest, NAME_BREAKS));)
            if (*name) ARRAY_PUSH(names, name);
    }
    return true;
}

static bool mention(CellReader *reader, Cell cell, const char *class_name, const char *field, uint32_t set) {
    Knowledge *knowledge = reader->knowledge;
    const char *star = strchr(class_name, '*');
    if (star && star[1])
        return yaml_refuse(reader->file, yaml_line(cell.node),
                           "in '%.100s', a * may stand only at the end of the class's name", class_name);
    uint64_t key = map_text_key(class_name), place = knowledge->mentions.count,
             last = map_get(&knowledge->last_mentions, key);
    ARRAY_PUSH(&knowledge->mentions, (Mention){class_name, field, set, 0});
    map_put(&knowledge->last_mentions, key, place);
    if (last != MAP_MISSING) {
        knowledge->mentions.items[last].next = (uint32_t)place;
        return true;
    }
    map_put(&knowledge->first_mentions, key, place);
    if (star) ARRAY_PUSH(&knowledge->prefixes, class_name);
    return true;
}

// Splits "com.acme.Cache.size". Returns NULL if no class comes before the member.
static const char *split_member(CellReader *reader, const char *name, const char **member) {
    const char *dot = strrchr(name, '.');
    *member = dot ? dot + 1 : name;
    return dot && dot > name && dot[1] ? arena_text_of(&reader->knowledge->arena, name, (size_t)(dot - name))
                                       : NULL;
}

static bool add_field(CellReader *reader, Cell cell, const char *name, uint32_t set) {
    const char *field, *class_name = split_member(reader, name, &field);
    if (class_name) return mention(reader, cell, class_name, field, set);
    if (!reader->declarers || field != name)
        return yaml_refuse(
            reader->file, yaml_line(cell.node),
            "name the field '%.100s' with the class that declares it, as in com.acme.Cache.size", name);
    bool ok =
        cell_split(reader, (Cell){reader->declarers, "class", CELL_CLASSES, NULL}, &reader->class_names);
    for (size_t i = 0; ok && i < reader->class_names.count; i++)
        ok = mention(reader, cell, reader->class_names.items[i], field, set);
    return ok;
}

static bool add_method(CellReader *reader, Cell cell, const char *name, uint32_t set) {
    MethodPattern pattern;
    if (!(pattern.class_name = split_member(reader, name, &pattern.method)))
        return yaml_refuse(reader->file, yaml_line(cell.node),
                           "name the method '%.100s' with its class, as in com.acme.Worker.await", name);
    ARRAY_PUSH(&reader->knowledge->methods.items[set], pattern);
    return true;
}

bool cell_add_names(CellReader *reader, Cell cell, uint32_t set) {
    bool ok = cell_split(reader, cell, &reader->names);
    for (size_t i = 0; ok && i < reader->names.count; i++) {
        const char *name = reader->names.items[i];
        switch (cell.type) {
        case CELL_CLASSES: ok = mention(reader, cell, name, NULL, set); break;
        case CELL_FIELDS: ok = add_field(reader, cell, name, set); break;
        case CELL_METHODS: ok = add_method(reader, cell, name, set); break;
        default: ARRAY_PUSH(&reader->knowledge->words.items[set], name);
        }
    }
    return ok;
}

static uint32_t new_set(Knowledge *knowledge, CellType type) {
    switch (type) {
    case CELL_CLASSES: return knowledge->class_set_count++;
    case CELL_FIELDS: return knowledge->field_set_count++;
    case CELL_METHODS:
        ARRAY_PUSH(&knowledge->methods, (MethodPatterns){0});
        return (uint32_t)knowledge->methods.count - 1;
    default: ARRAY_PUSH(&knowledge->words, (Names){0}); return (uint32_t)knowledge->words.count - 1;
    }
}

// Steps are separated by "/", and a step's alternatives by "|". It takes the text apart.
static bool read_path(CellReader *reader, Cell cell, char *text, FieldPath *path) {
    for (char *step; (step = strsep(&text, "/"));) {
        if (path->count == MOST_PATH_STEPS)
            return yaml_refuse(reader->file, yaml_line(cell.node), "a path has at most %d fields",
                               MOST_PATH_STEPS);
        FieldSet set = path->steps[path->count++] = new_set(reader->knowledge, CELL_FIELDS);
        size_t before = reader->knowledge->mentions.count;
        for (char *name; (name = strsep(&step, "|" SPACES));)
            if (*name && !add_field(reader, cell, name, set)) return false;
        if (reader->knowledge->mentions.count == before) return refuse(reader, cell, "a field for each step");
    }
    return true;
}

static void mark_structure(CellReader *reader, FieldSet set) {
    map_put(&reader->knowledge->structure, set, 1);
}

static bool read_number_path(CellReader *reader, Cell cell, char *text, FieldPath *path) {
    if (!read_path(reader, cell, text, path)) return false;
    mark_structure(reader, path->steps[path->count - 1]);
    return true;
}

static bool read_operand(const char *text, Condition *condition) {
    bool is_ordered = condition->comparison >= IS_AT_MOST, is_negative = *text == '-';
    uint64_t magnitude;
    if (parse_count(text + is_negative, &magnitude) && magnitude <= INT64_MAX) {
        condition->number = is_negative ? -(int64_t)magnitude : (int64_t)magnitude;
        return true;
    }
    condition->is_against_null = strcasecmp(text, "null") == 0;
    condition->number = strcasecmp(text, "true") == 0;
    if (!condition->is_against_null && !condition->number && strcasecmp(text, "false") != 0)
        condition->constant = text;
    // A constant or a class has a capital. Without one it is a field's name or a word such as `no`, and the
    // test would never hold.
    const char *dot = strrchr(text, '.');
    if (condition->constant && !isupper((unsigned char)(dot ? dot[1] : *text))) return false;
    return !is_ordered && isalpha((unsigned char)*text) && !text[strcspn(text, SPACES)];
}

static bool read_condition(CellReader *reader, Cell cell, Condition *condition) {
    static const char *const SIGNS[NO_COMPARISON] = {"==", "!=", "<=", ">=", "<", ">"};
    char *text = arena_text(&reader->knowledge->arena, yaml_text(cell.node)),
         *sign = text + strcspn(text, "=!<>");
    // A block of text in YAML ends with a line break.
    for (size_t length = strlen(text); length > 0 && strchr(SPACES, text[length - 1]);) text[--length] = '\0';
    while (condition->comparison < NO_COMPARISON &&
           strncmp(sign, SIGNS[condition->comparison], strlen(SIGNS[condition->comparison])) != 0)
        condition->comparison++;
    char *operand =
        condition->comparison < NO_COMPARISON ? sign + strlen(SIGNS[condition->comparison]) : NULL;
    char *times = operand ? strstr(operand, " * ") : NULL;
    if (times) *times = '\0';
    if (times && !read_number_path(reader, cell, times + strlen(" * "), &condition->other)) return false;
    if (!operand || !read_operand(operand + strspn(operand, SPACES), condition))
        return refuse(reader, cell,
                      "a test such as `com.acme.Job.state >= 3` or `com.acme.Job.closed == true`");
    *sign = '\0';
    bool reads_number = !condition->is_against_null && !condition->constant;
    return (reads_number ? read_number_path : read_path)(reader, cell, text, &condition->path);
}

static bool read_conditions(CellReader *reader, Cell cell, Conditions *conditions) {
    const yaml_node_t *list = cell.node;
    while (yaml_item(reader->file, list, conditions->count)) conditions->count++;
    conditions->items = arena_new(&reader->knowledge->arena, conditions->count, sizeof(Condition));
    for (uint32_t i = 0; i < conditions->count; i++) {
        cell.node = yaml_item(reader->file, list, i);
        if (!read_condition(reader, cell, &conditions->items[i])) return false;
    }
    return true;
}

static bool read_choice(CellReader *reader, Cell cell, uint32_t *position) {
    const char *text = yaml_text(cell.node), *choices = cell.choices;
    for (*position = 0; *choices; ++*position) {
        size_t length = strcspn(choices, " ");
        if (strlen(text) == length && strncasecmp(choices, text, length) == 0) return true;
        choices += length + (choices[length] == ' ');
    }
    return refuse(reader, cell, arena_format(&reader->file->arena, "one of: %s", cell.choices));
}

// A block of text in YAML ends with a line break.
static bool read_text(CellReader *reader, Cell cell, const char **value) {
    const char *text = yaml_text(cell.node);
    size_t length = strlen(text);
    while (length > 0 && text[length - 1] == '\n') length--;
    *value = arena_text_of(&reader->knowledge->arena, text, length);
    return length > 0 || refuse(reader, cell, "text");
}

bool cell_read(CellReader *reader, Cell cell, void *value) {
    const char *text = yaml_text(cell.node);
    uint64_t number;
    switch (cell.type) {
    case CELL_COUNTERS:
        cell.type = CELL_FIELDS;
        mark_structure(reader, *(uint32_t *)value = new_set(reader->knowledge, cell.type));
        return cell_add_names(reader, cell, *(uint32_t *)value);
    case CELL_PATH: return read_number_path(reader, cell, arena_text(&reader->knowledge->arena, text), value);
    case CELL_DATA_PATH: return read_path(reader, cell, arena_text(&reader->knowledge->arena, text), value);
    case CELL_CONDITIONS: return read_conditions(reader, cell, value);
    case CELL_TEXT: return read_text(reader, cell, value);
    case CELL_CHOICE: return read_choice(reader, cell, value);
    case CELL_NUMBER:
        if (!parse_count(text, &number) || number > UINT32_MAX) return refuse(reader, cell, "a whole number");
        *(uint32_t *)value = (uint32_t)number;
        return true;
    case CELL_FLAG:
        *(bool *)value = strcasecmp(text, "true") == 0;
        return *(bool *)value || strcasecmp(text, "false") == 0 || refuse(reader, cell, "true or false");
    default:
        *(uint32_t *)value = new_set(reader->knowledge, cell.type);
        return cell_add_names(reader, cell, *(uint32_t *)value);
    }
}
