pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET GLOBAL libisal)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)

add_library(base STATIC arena.c error.c long_array.c machine.c map.c memory.c nearest.c output.c pages.c parse.c progress.c spill.c
            stream.c terminal.c text.c turns.c workers.c)
target_link_libraries(base PUBLIC Threads::Threads m rt PRIVATE PkgConfig::ISAL PkgConfig::XXHASH PkgConfig::ZSTD)
