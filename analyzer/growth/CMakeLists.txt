add_library(growth STATIC
  baseline.c
  baseline_read.c
  field_names.c
  growth.c
  jdk_change.c
  matching.c
  moved_holdings.c
  named_sizes.c
  pool_owners.c
  renames.c
)
target_link_libraries(growth PUBLIC ownership PRIVATE PkgConfig::CJSON)
