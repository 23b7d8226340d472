pkg_check_modules(EDIT REQUIRED IMPORTED_TARGET libedit)

add_library(cli STATIC
  analyze.c
  check.c
  commands.c
  earlier.c
  explore.c
  gc.c
  growth.c
  help.c
  options.c
  redact.c
  prompt.c
  results.c
  run.c
  session.c
  sql.c
)
target_link_libraries(cli PUBLIC
  index
  redact
  report
  sql
  views
  PRIVATE PkgConfig::EDIT
)

add_executable(heapsift main.c)
target_link_libraries(heapsift PRIVATE cli)
install(TARGETS heapsift)

add_subdirectory(manual)
