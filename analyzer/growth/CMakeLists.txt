pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
add_library(growth STATIC
  baseline.c
  baseline_read.c
  growth.c
  matching.c
  named_sizes.c
)
target_link_libraries(growth PUBLIC ownership PRIVATE PkgConfig::CJSON)
