#include "base/machine.h"
#include "base/memory.h"
#include "base/pages.h"

#include <ftw.h>
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

static const uint64_t MB = 1 << 20;
static char root[64];

static void put(const char *name, const char *text) {
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root) + 1; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static int make_root(void **state) {
    (void)state;
    strcpy(root, "machine-XXXXXX");
    if (!mkdtemp(root)) return -1;
    put("proc/meminfo", "MemTotal:  8388608 kB\nMemFree:  1024 kB\nMemAvailable:    4194304 kB\n");
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int remove_root(void **state) {
    (void)state;
    return nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void the_tightest_group_above_sets_the_room(void **state) {
    (void)state;
    assert_int_equal(machine_free_memory_under(root), 4096 * MB);
    put("proc/self/cgroup", "0::/pods/web\n");
    put("sys/fs/cgroup/pods/web/memory.max", "max\n");
    assert_int_equal(machine_free_memory_under(root), 4096 * MB);
    put("sys/fs/cgroup/pods/memory.max", "1073741824\n");
    put("sys/fs/cgroup/pods/memory.stat", "inactive_anon 5\nanon 268435456\nfile 700000000\n");
    assert_int_equal(machine_free_memory_under(root), 768 * MB);
    put("sys/fs/cgroup/pods/memory.stat", "anon 268435456\nfile 700000000\nshmem 536870912\n");
    assert_int_equal(machine_free_memory_under(root), 256 * MB);
    put("sys/fs/cgroup/pods/web/memory.high", "134217728\n");
    assert_int_equal(machine_free_memory_under(root), 128 * MB);
}

static void another_process_has_the_limit_of_its_own_group(void **state) {
    (void)state;
    put("proc/7/cgroup", "0::/pods/web\n");
    put("sys/fs/cgroup/pods/web/memory.max", "max\n");
    assert_int_equal(machine_group_memory_under(root, 7).limit, 0);
    put("sys/fs/cgroup/pods/memory.max", "1073741824\n");
    put("sys/fs/cgroup/pods/memory.current", "900\n");
    put("sys/fs/cgroup/pods/memory.stat", "file 700\ninactive_file 300\nactive_file 200\n");
    put("sys/fs/cgroup/pods/memory.events", "oom 5\noom_kill 2\n");
    GroupMemory memory = machine_group_memory_under(root, 7);
    assert_memory_equal(&memory, &((GroupMemory){1024 * MB, 900, 500, 2}), sizeof memory);

    // Seen from a sidecar, whose own limit is the tighter one.
    put("sys/fs/cgroup/memory.max", "1048576\n");
    put("proc/8/cgroup", "0::/../app\n");
    put("proc/8/root/sys/fs/cgroup/memory.max", "536870912\n");
    assert_int_equal(machine_group_memory_under(root, 8).limit, 512 * MB);
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "1048576\n");
    put("proc/9/cgroup", "4:memory:/docker/app\n");
    put("proc/9/root/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    assert_int_equal(machine_group_memory_under(root, 9).limit, 0);
    put("proc/9/root/sys/fs/cgroup/memory/memory.limit_in_bytes", "268435456\n");
    assert_int_equal(machine_group_memory_under(root, 9).limit, 256 * MB);
}

static void a_container_sees_its_old_style_group_at_the_top(void **state) {
    (void)state;
    put("proc/self/cgroup", "5:cpu:/docker/1\n4:memory:/docker/1\n");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "536870912\n");
    put("sys/fs/cgroup/memory/memory.stat", "rss 1\ntotal_rss 134217728\n");
    assert_int_equal(machine_free_memory_under(root), 384 * MB);
    put("proc/self/cgroup", "4:hugetlb,memory:/docker/1\n");
    put("sys/fs/cgroup/memory/memory.stat", "rss 1\nshmem 1\ntotal_rss 134217728\ntotal_shmem 268435456\n");
    assert_int_equal(machine_free_memory_under(root), 128 * MB);
}

static void a_quota_of_time_counts_as_processors(void **state) {
    (void)state;
    cpu_set_t allowed;
    assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    put("proc/self/cgroup", "4:cpu,cpuacct:/docker/1\n0::/pods/web\n");
    put("sys/fs/cgroup/pods/web/cpu.max", "max 100000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    assert_int_equal(machine_processors_under(root), CPU_COUNT(&allowed));
    put("sys/fs/cgroup/pods/cpu.max", "150000 100000\n");
    assert_int_equal(machine_processors_under(root), MIN(CPU_COUNT(&allowed), 2));
    put("sys/fs/cgroup/pods/cpu.max", "50000 100000\n");
    assert_int_equal(machine_processors_under(root), 1);
    put("sys/fs/cgroup/pods/cpu.max", "max 100000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000\n");
    assert_int_equal(machine_processors_under(root), 1);
    put("proc/self/cgroup", "4:cpuacct,cpu:/docker/1\n");
    assert_int_equal(machine_processors_under(root), 1);
    put("proc/self/cgroup", "4:cpuset:/docker/1\n");
    assert_int_equal(machine_processors_under(root), CPU_COUNT(&allowed));
    put("proc/self/cgroup", "4:cpuacct,cpu:/docker/1\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    put("sys/fs/cgroup/cpuacct,cpu/cpu.cfs_quota_us", "50000\n");
    put("sys/fs/cgroup/cpuacct,cpu/cpu.cfs_period_us", "100000\n");
    assert_int_equal(machine_processors_under(root), 1);
}

static void spilled_arrays_keep_their_contents(void **state) {
    (void)state;
    pages_set_limit(machine_free_memory(), 48 * MB, root);
    size_t count = 96 * MB / sizeof(uint64_t);
    uint64_t *numbers = pages_new(count, sizeof *numbers);
    for (size_t i = 0; i < count; i += 511) numbers[i] += i + 1;
    for (size_t i = 0; i < count; i += 511) assert_int_equal(numbers[i], i + 1);
    pages_free(numbers);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_tightest_group_above_sets_the_room, make_root, remove_root),
        cmocka_unit_test_setup_teardown(another_process_has_the_limit_of_its_own_group, make_root,
                                        remove_root),
        cmocka_unit_test_setup_teardown(a_container_sees_its_old_style_group_at_the_top, make_root,
                                        remove_root),
        cmocka_unit_test_setup_teardown(a_quota_of_time_counts_as_processors, make_root, remove_root),
        cmocka_unit_test_setup_teardown(spilled_arrays_keep_their_contents, make_root, remove_root),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
