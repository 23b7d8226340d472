# Makes the man page from the program's own --help: cmake -DPROGRAM=... -DPAGE=... -P ManPage.cmake
execute_process(COMMAND ${PROGRAM} --help OUTPUT_VARIABLE help RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "${PROGRAM} --help failed: ${status}")
endif()
string(REPLACE "\\" "\\e" help "${help}")
string(REPLACE "-" "\\-" help "${help}")
file(WRITE ${PAGE} ".TH HEAPSIFT\\-VM 1
.SH NAME
heapsift\\-vm \\- a Java virtual machine for questions about memory
.SH DESCRIPTION
.nf
${help}.fi
.SH SEE ALSO
.BR heapsift (1),
and vm.md in heapsift's folder of documentation.
")
