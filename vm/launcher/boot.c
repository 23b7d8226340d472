// Starting the class library, in the order that it expects of a VM, and then the program.
#include "vm/launcher/launcher.h"

#include "vm/diag/diag.h"
#include "vm/natives/natives.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/release.h"

#include <stdio.h>

static const Launch *program;

static void check_started(Thread *thread) {
    if (!thread->exception) return;
    fputs("Error occurred during initialization of VM\n", stderr);
    for (const Object *error = thread->exception, *last = NULL; error && error != last;
         error = ref_load(error, offsets.Throwable_cause)) {
        fprintf(stderr, "%s%s: %s\n", last ? "Caused by: " : "", class_name(object_class(error)).text,
                string_to_name(ref_load(error, offsets.Throwable_detailMessage)).text);
        for (int32_t i = 0; i < FIELD(int32_t, error, offsets.Throwable_depth); i++) {
            CodePoint point = backtrace_point(ref_load(error, offsets.Throwable_backtrace), (size_t)i);
            fprintf(stderr, "\tat %s:%d\n", method_name(code_point_method(point)).text,
                    code_point_line(point));
        }
        last = error;
    }
    vm_exit(1);
}

static Class *initialized(Thread *thread, const char *name) {
    Class *class = loader_library_class(thread, name);
    check_started(thread);
    return class;
}

static void describe_machine(Thread *thread) {
    const Class *constants = initialized(thread, "jdk/internal/misc/UnsafeConstants");
    const struct {
        const char *name;
        int64_t value;
    } VALUES[] = {
        {"ADDRESS_SIZE0", sizeof(void *)}, {"PAGE_SIZE", sysconf(_SC_PAGESIZE)}, {"UNALIGNED_ACCESS", true}};
    for (size_t i = 0; i < COUNT_OF(VALUES); i++) {
        const Field *field = class_library_field(constants, VALUES[i].name);
        value_store(constants->mirror, field->offset, field->type, of_int(VALUES[i].value));
    }
}

// Returns the system thread group.
static Handle create_main_thread(Thread *thread) {
    Handle system = native_instance(thread, "java/lang/ThreadGroup"),
           group = native_instance(thread, "java/lang/ThreadGroup");
    Handle name = handle_new(thread, string_new(thread, "main"));
    CALL(thread, known.ThreadGroup, "<init>", "()V", of_ref(*system));
    CALL(thread, known.ThreadGroup, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", of_ref(*group),
         of_ref(*system), of_ref(*name));
    native_become_thread(thread, *group, "main");
    check_started(thread);
    return system;
}

static void start_class_library(Thread *thread) {
    known_load(thread);
    initialized(thread, "java/lang/String");
    initialized(thread, "java/lang/System");
    initialized(thread, "java/lang/Class");
    describe_machine(thread);
    exceptions_preallocate(thread);
    check_started(thread);
    heap_start_threads();
    Handle system_group = create_main_thread(thread);
    initialized(thread, "java/lang/Module");
    initialized(thread, "java/lang/reflect/Method");
    initialized(thread, "java/lang/ref/Finalizer");
    CALL(thread, known.System, "initPhase1", NULL, NOTHING);
    check_started(thread);
    natives_start_signal_thread(thread, system_group);
    check_started(thread);
    natives_start_daemon(thread, system_group, "Notification Thread", natives_send_notifications);
    check_started(thread);
    handle_close(thread, system_group);
    // Later, two threads could deadlock on these, which initialize each other.
    initialized(thread, "java/lang/invoke/MethodHandle");
    initialized(thread, "java/lang/invoke/MemberName");
    if (CALL(thread, known.System, "initPhase2", NULL, of_int(false), of_int(false)).i != 0) vm_exit(1);
    check_started(thread);
    CALL(thread, known.System, "initPhase3", NULL, NOTHING);
    check_started(thread);
    natives_start_agents(thread);
    check_started(thread);
}

// Tools ask a java for its properties in this way.
static void show_settings(Thread *thread, const Class *helper) {
    Object *option = string_new(thread, program->settings);
    if (option)
        CALL(thread, helper, "showSettings", NULL, of_int(true), of_ref(option),
             of_int((int64_t)vm_options.initial_heap), of_int((int64_t)vm_options.max_heap),
             of_int((int64_t)vm_options.stack_size));
    check_started(thread);
    if (program->only_version) vm_exit(0);
}

// Since Java 21, `main` need not be static, nor take the arguments.
static void call_main(Thread *thread, const Class *helper, Class *class) {
    const Field *choice =
        release->main_takes_nothing ? class_library_field(helper, release->main_takes_nothing) : NULL;
    bool takes_nothing = choice && value_load(helper->mirror, choice->offset, choice->type).i & 1;
    Method *method =
        class_find_method(class, symbol("main"), symbol(takes_nothing ? "()V" : "([Ljava/lang/String;)V"));
    bool is_static = method->flags & ACC_STATIC;
    Handle self = handle_new(thread, is_static ? NULL : native_allocate_instance(thread, class));
    if (*self) CALL(thread, class, "<init>", "()V", of_ref(*self));
    Object *arguments =
        thread->exception ? NULL : string_array(thread, program->arguments.items, program->arguments.count);
    Value values[] = {of_ref(handle_close(thread, self)), of_ref(arguments)};
    if (arguments) interp_call(thread, method, values + is_static);
}

// The class library's own launcher finds the class, and has the messages for when it cannot.
static void run_main(Thread *thread) {
    const Class *helper = initialized(thread, "sun/launcher/LauncherHelper");
    if (program->settings) show_settings(thread, helper);
    heap_begin_program();
    Object *target =
        string_new(thread, program->mode == LAUNCH_SOURCE ? release->source_launcher : program->target);
    const Object *mirror = target ? CALL(thread, helper, "checkAndLoadMain", NULL, of_int(true),
                                         of_int(program->mode), of_ref(target))
                                        .ref
                                  : NULL;
    Class *class = mirror ? mirror_class(mirror) : NULL;
    if (class && class_initialize(thread, class)) call_main(thread, helper, class);
}

static void main_thread(Thread *thread) {
    start_class_library(thread);
    Class *shutdown = initialized(thread, "java/lang/Shutdown");
    Handle main_group =
        handle_new(thread, ref_load(thread_fields(thread->object), offsets.ThreadFields_group));
    run_main(thread);
    int status = thread->exception != NULL;
    thread_finish(thread);

    // Shutdown hooks run on a new Thread object, since "main" has ended. With a full heap there may be none.
    native_adopt_thread(thread, *main_group, "DestroyJavaVM");
    exception_take(thread);
    thread_await_others(thread);
    CALL(thread, shutdown, "shutdown", NULL, NOTHING);
    diag_exit(status);
}

void launch_program(const Launch *launch) {
    program = launch;
    if (!thread_start_main(main_thread)) return;
    for (;;) pause();
}
