#include "analyzer/heap/names.h"

#include "analyzer/store/classes.h"
#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

static const char *const PLATFORM_PACKAGES[] = {
    "java.",        "javax.",  "jdk.",     "sun.",    "com.sun.", "android.",
    "com.android.", "dalvik.", "libcore.", "kotlin.", "scala.",
};

// Where memory passes through one of these, the application's own field further up is the one to show.
static const char *const LIBRARY_PACKAGES[] = {
    "akka.",
    "androidx.",
    "ch.qos.logback.",
    "clojure.",
    "com.amazonaws.",
    "com.carrotsearch.hppc.",
    "com.fasterxml.",
    "com.github.benmanes.",
    "com.google.common.",
    "com.google.gson.",
    "com.google.inject.",
    "com.google.protobuf.",
    "com.hazelcast.",
    "com.mysql.",
    "com.zaxxer.",
    "gnu.trove.",
    "groovy.",
    "io.grpc.",
    "io.micrometer.",
    "io.netty.",
    "io.quarkus.",
    "io.reactivex.",
    "io.undertow.",
    "io.vertx.",
    "it.unimi.dsi.",
    "jakarta.",
    "kotlinx.",
    "net.bytebuddy.",
    "net.sf.",
    "okhttp3.",
    "okio.",
    "oracle.",
    "org.agrona.",
    "org.apache.",
    "org.codehaus.",
    "org.eclipse.",
    "org.ehcache.",
    "org.glassfish.",
    "org.gradle.",
    "org.h2.",
    "org.hibernate.",
    "org.hsqldb.",
    "org.jboss.",
    "org.jctools.",
    "org.json.",
    "org.junit.",
    "org.mockito.",
    "org.postgresql.",
    "org.slf4j.",
    "org.springframework.",
    "org.testng.",
    "org.yaml.",
    "reactor.",
    "software.amazon.",
};

// What follows one of these in a class's name is made up at run time.
static const char *const GENERATED_MARKS[] = {
    "$$Lambda",
    "$$EnhancerBy",
    "$$FastClassBy",
    "$$SpringCGLIB",
    "$HibernateProxy",
    "$ByteBuddy",
    "$MockitoMock",
    "$$_javassist",
    "_$$_jvst",
    "GeneratedMethodAccessor",
    "GeneratedConstructorAccessor",
    "GeneratedSerializationConstructorAccessor",
};

static bool starts_with_any(const char *name, const char *const *prefixes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (name[0] == prefixes[i][0] && text_starts_with(name, prefixes[i])) return true;
    return false;
}

Origin name_origin(const char *name) {
    HprofType element_type = class_name_element_type(name);
    if ((element_type && element_type != HPROF_OBJECT) ||
        starts_with_any(name, PLATFORM_PACKAGES, COUNT_OF(PLATFORM_PACKAGES)))
        return ORIGIN_PLATFORM;
    return starts_with_any(name, LIBRARY_PACKAGES, COUNT_OF(LIBRARY_PACKAGES)) ? ORIGIN_LIBRARY
                                                                               : ORIGIN_APPLICATION;
}

const char *name_simple(const char *class_name) {
    size_t length = class_name_package_length(class_name);
    return class_name + length + (length > 0);
}

const char *name_simple_member(const char *member_name) {
    const char *last = strrchr(member_name, '.');
    const char *before = last ? memrchr(member_name, '.', (size_t)(last - member_name)) : NULL;
    return before ? before + 1 : member_name;
}

const char *name_stable(const char *class_name, Arena *arena) {
    const char *simple = name_simple(class_name), *brackets = simple + strcspn(simple, "[");
    const char *proxy = text_starts_with(simple, "$Proxy") ? simple + strlen("$Proxy") : NULL;
    if (proxy && isdigit((unsigned char)*proxy)) return arena_format(arena, "jdk.proxy.$Proxy%s", brackets);
    // A hidden class has its address appended.
    const char *end = strstr(simple, "+0x");
    if (!end) end = strstr(simple, ".0x");
    for (size_t i = 0; i < COUNT_OF(GENERATED_MARKS); i++) {
        const char *mark = strstr(simple, GENERATED_MARKS[i]);
        if (mark && (!end || mark < end)) end = mark + strlen(GENERATED_MARKS[i]);
    }
    return end ? arena_format(arena, "%.*s%s", (int)(end - class_name), class_name, brackets) : class_name;
}

static bool glob(const char *pattern, const char *text) {
    const char *after_star = NULL, *retry = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == *text || (*pattern == '.' && *text == '$')) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

// Tries the name from its start, and from the start of each class name in it.
static bool matches_from_a_class(const char *pattern, const char *name, const char *simple) {
    if (glob(pattern, name) || glob(pattern, simple)) return true;
    for (const char *dollar = simple; (dollar = strchr(dollar, '$'));)
        if (glob(pattern, ++dollar)) return true;
    return false;
}

bool name_matches(const char *pattern, const char *class_name) {
    return matches_from_a_class(pattern, class_name, name_simple(class_name));
}

bool name_matches_member(const char *pattern, const char *member_name) {
    return matches_from_a_class(pattern, member_name, name_simple_member(member_name));
}

bool name_has_word(const char *name, const char *words) {
    while (*name) {
        char word[32];
        size_t length = 0;
        for (; isalpha((unsigned char)*name) && length + 1 < sizeof word; name++) {
            if (length > 0 && isupper((unsigned char)*name) && islower((unsigned char)name[-1])) break;
            word[length++] = (char)tolower((unsigned char)*name);
        }
        word[length] = '\0';
        if (length == 0) name++;
        if (length > 0 && text_has_word(words, word)) return true;
    }
    return false;
}
