add_executable(heapsift-manual completions.c main.c man_page.c)
target_link_libraries(heapsift-manual PRIVATE cli)
set_target_properties(heapsift-manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(written heapsift.1 heapsift.bash _heapsift heapsift.fish)
add_custom_command(OUTPUT ${written} COMMAND heapsift-manual DEPENDS heapsift-manual)
add_custom_target(manual ALL DEPENDS ${written})

set(from ${CMAKE_CURRENT_BINARY_DIR})
install(FILES ${from}/heapsift.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${from}/heapsift.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME heapsift)
install(FILES ${from}/_heapsift DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES ${from}/heapsift.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
