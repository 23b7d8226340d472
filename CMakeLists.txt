cmake_minimum_required(VERSION 3.18)
project(heapsift VERSION 0.2.0 LANGUAGES C)

include(GNUInstallDirs)
include(cmake/Settings.cmake)
include(cmake/Libraries.cmake)
include(cmake/Embed.cmake)
include(cmake/Testing.cmake)

# These three are also linked into the SQLite extension.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
add_subdirectory(base)
add_subdirectory(hprof)
add_subdirectory(analyzer)
unset(CMAKE_POSITION_INDEPENDENT_CODE)
unset(CMAKE_C_VISIBILITY_PRESET)

add_subdirectory(cli)
if(HEAPSIFT_OS STREQUAL "linux" AND NOT HEAPSIFT_STATIC)
  add_subdirectory(vm)
endif()

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()

include(cmake/Packaging.cmake)
