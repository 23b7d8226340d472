add_library(cli STATIC
  commands.c
  gc.c
  help.c
  options.c
)
target_link_libraries(cli PUBLIC
  report
  views
)

add_executable(heapsift main.c)
target_link_libraries(heapsift PRIVATE cli)
install(TARGETS heapsift)

add_subdirectory(manual)
