# heapsift_embed(TARGET SYMBOL FILE...): compiles the files, joined, into `const char SYMBOL[]` with a final NUL.
# The build runs this file as a script to write that source.
if(CMAKE_SCRIPT_MODE_FILE)
  foreach(path IN LISTS FILES)
    file(READ ${path} hex HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${hex}")
    string(APPEND initializer "${characters}\n")
  endforeach()
  file(WRITE ${OUTPUT} "const char ${SYMBOL}[] = {\n${initializer}0};\n")
  return()
endif()

function(heapsift_embed target symbol)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  add_custom_command(OUTPUT ${output} DEPENDS ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DOUTPUT=${output} "-DFILES=${ARGN}" -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
  target_sources(${target} PRIVATE ${output})
endfunction()
