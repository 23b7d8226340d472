add_library(cli STATIC
  analyze.c
  commands.c
  earlier.c
  explore.c
  gc.c
  growth.c
  help.c
  options.c
  session.c
)
target_link_libraries(cli PUBLIC
  index
  report
  views
)

add_executable(heapsift main.c)
target_link_libraries(heapsift PRIVATE cli)
install(TARGETS heapsift)

add_subdirectory(manual)
