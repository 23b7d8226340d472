add_library(cli STATIC
  analyze.c
  capture.c
  check.c
  commands.c
  diagnosis_report.c
  earlier.c
  export.c
  extract.c
  gc.c
  growth.c
  help.c
  lists.c
  live.c
  options.c
  overview.c
  prompt.c
  ps.c
  questions.c
  redact.c
  results.c
  run.c
  session.c
  sql.c
  usage.c
  watch.c
)
target_link_libraries(cli PUBLIC
  index
  live
  redact
  report
  serve
  sql
  views
  PRIVATE PkgConfig::EDIT
)

add_executable(heapsift main.c)
target_link_libraries(heapsift PRIVATE cli)
install(TARGETS heapsift)

add_subdirectory(manual)
add_subdirectory(serve)
