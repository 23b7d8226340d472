add_library(base STATIC archive.c arena.c error.c file_kind.c janitor.c long_array.c machine.c map.c memory.c nearest.c os.c os_${HEAPSIFT_OS}.c output.c pages.c parse.c progress.c recovery.c spill.c
            stream.c terminal.c text.c turns.c workers.c)
target_link_libraries(base PUBLIC Threads::Threads m $<$<PLATFORM_ID:Linux>:rt> ${CMAKE_DL_LIBS}
                      PRIVATE PkgConfig::ISAL PkgConfig::XXHASH PkgConfig::ZSTD)
target_include_directories(base PRIVATE ${ARCHIVE_INCLUDE_DIRS})

if(HEAPSIFT_OS STREQUAL "posix")
  target_sources(base PRIVATE os_stand_ins.c)
  target_link_libraries(base PRIVATE ${ARCHIVE_LINK_LIBRARIES})
endif()

# Apart, since the VM reads no YAML.
add_library(yaml_file STATIC yaml_file.c)
target_link_libraries(yaml_file PUBLIC base PkgConfig::YAML PRIVATE PkgConfig::XXHASH)
