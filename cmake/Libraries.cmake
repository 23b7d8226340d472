# The libraries of the analyzer. The VM finds libffi itself, since not every build has a VM.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
pkg_check_modules(EDIT REQUIRED IMPORTED_TARGET libedit)
pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)
pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

# On Linux these two are loaded when they are first needed, so the packages must be told where they are.
pkg_check_modules(ARCHIVE REQUIRED libarchive)
pkg_check_modules(MICROHTTPD REQUIRED libmicrohttpd)
set(HEAPSIFT_LOADED_LIBRARIES ${ARCHIVE_LIBDIR}/libarchive.so.13 ${MICROHTTPD_LIBDIR}/libmicrohttpd.so.12)
