heapsift_unit_test(output SOURCES test_output.c LIBRARIES base)
heapsift_unit_test(nearest SOURCES test_nearest.c LIBRARIES base)
heapsift_unit_test(parse SOURCES test_parse.c LIBRARIES base)
heapsift_unit_test(progress SOURCES test_progress.c LIBRARIES base util)
heapsift_unit_test(stream SOURCES test_stream.c LIBRARIES base PkgConfig::ISAL PkgConfig::ZSTD)
heapsift_unit_test(memory SOURCES test_memory.c LIBRARIES base)
heapsift_unit_test(archive SOURCES test_archive.c LIBRARIES base archive)
heapsift_end_to_end_test(outputs test_outputs.py)
heapsift_end_to_end_test(posix test_posix.py)
heapsift_unit_test(stand_ins SOURCES test_stand_ins.c ${PROJECT_SOURCE_DIR}/base/os_stand_ins.c LIBRARIES base)

# The linker takes os_linux.c from the library only for what is still missing, which here is nothing.
add_executable(heapsift-posix ${PROJECT_SOURCE_DIR}/cli/main.c ${PROJECT_SOURCE_DIR}/base/os_posix.c)
target_link_libraries(heapsift-posix PRIVATE cli)
