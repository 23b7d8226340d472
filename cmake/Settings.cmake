# Compiler settings that every target shares.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(HEAPSIFT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(HEAPSIFT_OS linux CACHE STRING "The side of base/os.h to use: linux or posix")
else()
  set(HEAPSIFT_OS posix)
endif()
option(HEAPSIFT_STATIC "Link statically; scripts/package-static supplies the libraries" OFF)
option(HEAPSIFT_WERROR "Treat warnings as errors" OFF)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 HEAPSIFT_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes)
include_directories(${PROJECT_SOURCE_DIR})
if(HEAPSIFT_WERROR)
  add_compile_options(-Werror)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # Every reference in a dump is resolved by counting bits; x86-64 has had the instruction since 2008.
  add_compile_options(-mpopcnt)
else()
  # Characters and rounding as on x86-64, so that every machine gives the same answers.
  add_compile_options(-fsigned-char -ffp-contract=off)
endif()
if(HEAPSIFT_STATIC)
  add_compile_definitions(HEAPSIFT_STATIC HEAPSIFT_LINKS_ALL)
  add_link_options(-static)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
  set(CMAKE_SKIP_RPATH ON)
endif()
if(HEAPSIFT_OS STREQUAL "posix")
  add_compile_definitions(HEAPSIFT_LINKS_ALL)
  add_compile_options("SHELL:-include \"${PROJECT_SOURCE_DIR}/base/os_stand_ins.h\"")
endif()
if(HEAPSIFT_SANITIZE)
  add_compile_options(-fsanitize=${HEAPSIFT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # A report needs only the lines. The flags of the build type come later, and may ask for more.
  string(PREPEND CMAKE_C_FLAGS "-g1 ")
  # Assertions are on under a sanitizer, whatever the build type.
  add_compile_options(-UNDEBUG)
  add_link_options(-fsanitize=${HEAPSIFT_SANITIZE})
  if(CMAKE_C_COMPILER_ID MATCHES Clang)
    # Clang counts NULL + 0, the end of an empty array, as an overflow. Every compiler gives NULL, as C2y will require.
    add_compile_options(-fno-sanitize=pointer-overflow)
  endif()
endif()

# The tarball's libraries lie there. Only the old kind of search path also serves the libraries' own needs.
set(CMAKE_INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}/heapsift")
# Otherwise CMake pads the path of the build's own programs with empty entries, which mean the current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
add_link_options($<$<PLATFORM_ID:Linux>:LINKER:--disable-new-dtags>)
