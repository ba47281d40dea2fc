# Fails if an object built with AVX offers the linker a function outside its own instruction set's namespace: the
# linker could give that copy to code that runs on any processor. Takes NM and OBJECTS.
if(NOT OBJECTS)
  message(FATAL_ERROR "No objects to check.")
endif()
foreach(object IN LISTS OBJECTS)
  get_filename_component(set ${object} NAME_WE)
  execute_process(COMMAND ${NM} --defined-only --extern-only ${object} OUTPUT_VARIABLE listing
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL " [TW] [^\n]+" functions "${listing}")
  list(FILTER functions EXCLUDE REGEX "4simd[0-9]+${set}")
  if(functions)
    message(FATAL_ERROR "${object} defines functions that other objects may share: ${functions}")
  endif()
endforeach()
