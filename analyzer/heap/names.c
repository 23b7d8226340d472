#include "analyzer/heap/names.h"

#include "analyzer/store/classes.h"
#include "base/text.h"

#include <string.h>

const char *name_simple(const char *class_name) {
    size_t length = class_name_package_length(class_name);
    return class_name + length + (length > 0);
}

bool name_is_var(const char *member_name) {
    return strchr(member_name, '/');
}

const char *name_simple_member(const char *member_name) {
    if (name_is_var(member_name)) return member_name;
    const char *last = strrchr(member_name, '.');
    const char *before = last ? memrchr(member_name, '.', (size_t)(last - member_name)) : NULL;
    return before ? before + 1 : member_name;
}

// Tries the name from its start, and from the start of each class name in it.
static bool matches_from_a_class(const char *pattern, const char *name, const char *simple) {
    if (text_matches(pattern, name) || text_matches(pattern, simple)) return true;
    for (const char *dollar = simple; (dollar = strchr(dollar, '$'));)
        if (text_matches(pattern, ++dollar)) return true;
    return false;
}

bool name_matches(const char *pattern, const char *class_name) {
    return matches_from_a_class(pattern, class_name, name_simple(class_name));
}

bool name_matches_member(const char *pattern, const char *member_name) {
    return matches_from_a_class(pattern, member_name, name_simple_member(member_name));
}

const char *name_lambda_part(const char *class_name) {
    return strstr(class_name, "$$Lambda");
}
