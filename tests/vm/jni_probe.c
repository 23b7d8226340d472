// The native methods of fixtures/vm/services/Probe.java. They use JNI through the JDK's own header.
#include <jni.h>
#include <pthread.h>
#include <stdarg.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters, bugprone-macro-parentheses, bugprone-signed-char-misuse)

#define JNI(function, ...) (*env)->function(env, __VA_ARGS__)
#define METHOD(Type, name, ...) JNIEXPORT Type Java_Probe_##name(JNIEnv *env, jclass probe, ##__VA_ARGS__)

static JavaVM *vm;

// Prints a number, and collects, so that the references in use have to survive a move.
static void show(JNIEnv *env, const char *label, double number) {
    jclass probe = JNI(FindClass, "Probe");
    JNI(CallStaticVoidMethod, probe, JNI(GetStaticMethodID, probe, "show", "(Ljava/lang/String;D)V"),
        JNI(NewStringUTF, label), number);
}

#define SHOW(expression) show(env, #expression, (double)(expression))

// clang-format off
#define TYPES(X) X(Boolean, jboolean, Z, z, 1) X(Byte, jbyte, B, b, -7) X(Char, jchar, C, c, 65000) \
    X(Short, jshort, S, s, -300) X(Int, jint, I, i, -70000) X(Long, jlong, J, j, -5000000000) \
    X(Float, jfloat, F, f, -1.5F) X(Double, jdouble, D, d, 2.25)

#define CHECK_TYPE(Name, Type, letter, member, sample) \
    METHOD(Type, echo__##letter, Type value) { return value; } \
    static void lists_##Name(JNIEnv *env, jobject object, jclass base, const jmethodID *ids, ...) { \
        va_list list; \
        va_start(list, ids); \
        SHOW(JNI(Call##Name##MethodV, object, ids[0], list)); \
        va_end(list); \
        va_start(list, ids); \
        SHOW(JNI(CallNonvirtual##Name##MethodV, object, base, ids[0], list)); \
        va_end(list); \
        va_start(list, ids); \
        SHOW(JNI(CallStatic##Name##MethodV, base, ids[1], list)); \
        va_end(list); \
    } \
    static void check_##Name(JNIEnv *env, jobject object, jclass base) { \
        jvalue value = {.member = sample}; \
        jmethodID ids[] = {JNI(GetMethodID, base, "pass", "(" #letter ")" #letter), \
                           JNI(GetStaticMethodID, base, "echo", "(" #letter ")" #letter)}; \
        SHOW(JNI(Call##Name##Method, object, ids[0], value.member)); \
        SHOW(JNI(Call##Name##MethodA, object, ids[0], &value)); \
        SHOW(JNI(CallNonvirtual##Name##Method, object, base, ids[0], value.member)); \
        SHOW(JNI(CallNonvirtual##Name##MethodA, object, base, ids[0], &value)); \
        SHOW(JNI(CallStatic##Name##Method, base, ids[1], value.member)); \
        SHOW(JNI(CallStatic##Name##MethodA, base, ids[1], &value)); \
        lists_##Name(env, object, base, ids, value.member); \
        jfieldID field = JNI(GetFieldID, base, #member, #letter), \
                 shared = JNI(GetStaticFieldID, base, #letter, #letter); \
        JNI(Set##Name##Field, object, field, sample); \
        JNI(SetStatic##Name##Field, base, shared, sample); \
        SHOW(JNI(Get##Name##Field, object, field)); \
        SHOW(JNI(GetStatic##Name##Field, base, shared)); \
        jarray array = JNI(New##Name##Array, 3); \
        JNI(Set##Name##ArrayRegion, array, 1, 1, &value.member); \
        Type *elements = JNI(Get##Name##ArrayElements, array, NULL), copy[3]; \
        SHOW(elements[2] = elements[1]); \
        JNI(Release##Name##ArrayElements, array, elements, JNI_COMMIT); \
        elements[0] = sample; \
        JNI(Release##Name##ArrayElements, array, elements, JNI_ABORT); \
        JNI(Get##Name##ArrayRegion, array, 0, 3, copy); \
        SHOW(copy[0] + copy[1] + copy[2]); \
    }
#define CALL_CHECK(Name, ...) check_##Name(env, object, probe);
TYPES(CHECK_TYPE)
METHOD(void, types, jobject object) { TYPES(CALL_CHECK) } // clang-format on

// More arguments than there are registers.
METHOD(jdouble, many_1_000e9, jbyte a, jfloat b, jlong c, jstring d, jdouble e, jshort f, jchar g, jint h,
       jobject i, jfloat j, jboolean k) {
    return a + 2.0 * b + 3.0 * c + JNI(GetStringLength, d) + 5 * e + 7 * f + 11 * g + 13 * h + !i + 17.0 * j +
           k;
}

METHOD(jobjectArray, strings, jstring text) {
    jobjectArray all = JNI(NewObjectArray, 6, JNI(GetObjectClass, text), text);
    const char *bytes = JNI(GetStringUTFChars, text, NULL);
    const jchar *units = JNI(GetStringChars, text, NULL);
    SHOW(JNI(GetStringUTFLength, text));
    JNI(SetObjectArrayElement, all, 1, JNI(NewStringUTF, bytes));
    JNI(SetObjectArrayElement, all, 2, JNI(NewString, units, JNI(GetStringLength, text)));
    JNI(ReleaseStringUTFChars, text, bytes);
    JNI(ReleaseStringChars, text, units);
    char some_bytes[32];
    jchar some_units[3];
    JNI(GetStringUTFRegion, text, 1, 3, some_bytes);
    JNI(GetStringRegion, text, 1, 3, some_units);
    JNI(SetObjectArrayElement, all, 3, JNI(NewStringUTF, some_bytes));
    JNI(SetObjectArrayElement, all, 4, JNI(NewString, some_units, 3));
    units = JNI(GetStringCritical, text, NULL);
    jchar first = *units;
    JNI(ReleaseStringCritical, text, units);
    SHOW(first + JNI(GetArrayLength, all));
    SHOW(JNI(IsSameObject, JNI(GetObjectArrayElement, all, 5), text));
    return all;
}

METHOD(void, classes, jobject object, jbyteArray code) {
    jclass class = JNI(GetObjectClass, object);
    SHOW((*env)->GetVersion(env) >= JNI_VERSION_10);
    SHOW(JNI(IsSameObject, JNI(GetSuperclass, class), probe));
    SHOW(JNI(IsAssignableFrom, class, probe) - JNI(IsAssignableFrom, probe, class));
    SHOW(JNI(IsInstanceOf, JNI(AllocObject, probe), class));
    SHOW(JNI(IsInstanceOf, JNI(GetModule, class), JNI(FindClass, "java/lang/Module")));
    jmethodID constructor = JNI(GetMethodID, probe, "<init>", "(I)V");
    jfieldID field = JNI(GetFieldID, probe, "i", "I");
    SHOW(JNI(GetIntField, JNI(NewObject, probe, constructor, 5), field));
    SHOW(JNI(GetIntField, JNI(NewObjectA, probe, constructor, &(jvalue){.i = 6}), field));
    SHOW(JNI(FromReflectedMethod, JNI(ToReflectedMethod, probe, constructor, JNI_FALSE)) == constructor);
    SHOW(JNI(FromReflectedField, JNI(ToReflectedField, probe, field, JNI_FALSE)) == field);
    static char memory[24];
    jobject buffer = JNI(NewDirectByteBuffer, memory, sizeof memory);
    SHOW(JNI(GetDirectBufferCapacity, buffer) + JNI(GetDirectBufferCapacity, object));
    SHOW(JNI(GetDirectBufferAddress, buffer) == memory);
    SHOW(JNI(MonitorEnter, object));
    SHOW(JNI(MonitorExit, object));
    jbyte *bytes = JNI(GetByteArrayElements, code, NULL);
    SHOW(JNI(DefineClass, "Probe$Empty", NULL, bytes, JNI(GetArrayLength, code)) != NULL);
    JNI(ReleaseByteArrayElements, code, bytes, JNI_ABORT);
}

METHOD(void, fail, jint way, jobject given) {
    jint number;
    switch (way) {
    case 0: JNI(Throw, given); break;
    case 1: JNI(ThrowNew, JNI(FindClass, "java/io/IOException"), "from C"); break;
    case 2: JNI(FindClass, "no/Such"); break;
    case 3: JNI(GetMethodID, probe, "echo", "(I)I"); break;
    case 4: JNI(GetFieldID, probe, "i", "J"); break;
    case 5: JNI(GetIntArrayRegion, JNI(NewIntArray, 1), 1, 1, &number); break;
    case 6: JNI(SetObjectArrayElement, JNI(NewObjectArray, 1, probe, NULL), 0, given); break;
    case 7: JNI(MonitorExit, given); break;
    case 8: JNI(AllocObject, JNI(FindClass, "java/lang/Runnable")); break;
    default: JNI(RegisterNatives, probe, &(JNINativeMethod){"none", "()V", &vm}, 1);
    }
    jthrowable thrown = (*env)->ExceptionOccurred(env);
    JNI(DeleteLocalRef, given);
    jboolean pending = (*env)->ExceptionCheck(env);
    (*env)->ExceptionClear(env);
    SHOW(pending - (*env)->ExceptionCheck(env));
    JNI(Throw, thrown);
}

METHOD(void, references, jint count) {
    jobject kept = JNI(NewStringUTF, "kept");
    jweak weak = JNI(NewWeakGlobalRef, kept);
    SHOW(JNI(GetObjectRefType, kept) + 10 * JNI(GetObjectRefType, weak) + 100 * JNI(GetObjectRefType, probe));
    // These would fill the heap if deleting did not release them.
    for (jobject last = NULL; count--;) {
        jobject next = JNI(NewByteArray, 100000);
        JNI(DeleteLocalRef, last);
        last = next;
    }
    SHOW(JNI(PushLocalFrame, 1) + JNI(EnsureLocalCapacity, 40000));
    for (int i = 0; i < 40000; i++) JNI(NewLocalRef, weak);
    SHOW(JNI(GetStringLength, JNI(PopLocalFrame, JNI(NewStringUTF, "popped"))));
    jobject global = JNI(NewGlobalRef, kept);
    JNI(DeleteLocalRef, kept);
    jmethodID collect = JNI(GetStaticMethodID, probe, "collect", "()V");
    JNI(CallStaticVoidMethod, probe, collect);
    SHOW(JNI(IsSameObject, weak, global) + JNI(GetStringLength, global));
    JNI(DeleteGlobalRef, global);
    JNI(CallStaticVoidMethod, probe, collect);
    SHOW(JNI(IsSameObject, weak, NULL));
    JNI(DeleteWeakGlobalRef, weak);
}

METHOD(void, increment, jintArray array) {
    jint length = JNI(GetArrayLength, array), *numbers = JNI(GetPrimitiveArrayCritical, array, NULL);
    for (jint i = 0; i < length; i++) numbers[i]++;
    JNI(ReleasePrimitiveArrayCritical, array, numbers, 0);
}

static void run(JNIEnv *env, jobject task) {
    JNI(CallVoidMethod, task, JNI(GetMethodID, JNI(FindClass, "java/lang/Runnable"), "run", "()V"));
}

static void *run_attached(void *task) {
    JNIEnv *env;
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) != JNI_EDETACHED ||
        (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env,
                                           &(JavaVMAttachArgs){JNI_VERSION_1_8, "from C", NULL}))
        return NULL;
    run(env, task);
    SHOW(JNI(GetJavaVM, &vm));
    (*vm)->DetachCurrentThread(vm);
    return NULL;
}

METHOD(void, onOwnThread, jobject task) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_attached, JNI(NewGlobalRef, task)) == 0) pthread_join(thread, NULL);
}

// Runs the task while only a global and a local reference hold two arrays.
METHOD(void, hold, jint global_size, jint local_size, jobject task) {
    jobject array = JNI(NewLongArray, global_size);
    JNI(NewGlobalRef, array);
    JNI(DeleteLocalRef, array);
    JNI(NewLongArray, local_size);
    run(env, task);
}

static void locked(JNIEnv *env, jobject self, jobject task) {
    run(env, task);
}

JNIEXPORT jint JNI_OnLoad(JavaVM *loader, void *reserved) {
    JNIEnv *env;
    vm = loader;
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
    JNI(RegisterNatives, JNI(FindClass, "Probe"),
        &(JNINativeMethod){"locked", "(Ljava/lang/Runnable;)V", locked}, 1);
    return JNI_VERSION_1_8;
}
// NOLINTEND(misc-unused-parameters, bugprone-macro-parentheses, bugprone-signed-char-misuse)
