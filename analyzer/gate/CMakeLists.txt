pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
add_library(gate STATIC
  budget.c
  class_sizes.c
  first_budget.c
  gate.c
  gc_rules.c
  judges.c
  limit_types.c
  pauses.c
  yaml_file.c
)
target_link_libraries(gate PUBLIC diagnose gclog growth PkgConfig::YAML)
