add_library(gate STATIC
  budget.c
  class_sizes.c
  direct_rules.c
  first_budget.c
  gate.c
  gc_rules.c
  judge.c
  judges.c
  limit_types.c
  old_sizes.c
  owner_rules.c
  pauses.c
)
target_link_libraries(gate PUBLIC diagnose gclog growth yaml_file)
