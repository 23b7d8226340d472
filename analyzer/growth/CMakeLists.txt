pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
add_library(growth STATIC
  baseline.c
  baseline_read.c
  cross_references.c
  delegates.c
  growth.c
  holder_tree.c
  matching.c
  named_sizes.c
  owner_list.c
  owner_sizes.c
  owner_survey.c
  owner_walk.c
  place_set.c
)
target_link_libraries(growth PUBLIC heap PRIVATE PkgConfig::CJSON)
