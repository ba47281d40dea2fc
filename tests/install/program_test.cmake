# Installs the program, moves the prefix, and renders the demo with nothing in the environment.
unset(ENV{DESTDIR})
set(prefix "${WORK}/moved prefix")
file(REMOVE_RECURSE ${WORK})
execute_process(COMMAND ${CMAKE_COMMAND} --install ${BUILD} --prefix ${WORK}/prefix OUTPUT_QUIET
                COMMAND_ERROR_IS_FATAL ANY)
file(RENAME ${WORK}/prefix ${prefix})

execute_process(COMMAND env -i ${prefix}/bin/gan-generate --device cpu WORKING_DIRECTORY ${WORK}
                COMMAND_ERROR_IS_FATAL ANY)
if(NOT EXISTS ${WORK}/out/seed0000.png)
  message(FATAL_ERROR "The installed program wrote no picture.")
endif()

execute_process(COMMAND env -i LD_TRACE_LOADED_OBJECTS=1 ${prefix}/bin/gan-generate OUTPUT_VARIABLE listing
                COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "${prefix}" "" outside "${listing}")
foreach(folder IN ITEMS ${LIBTORCH} ${BUILD})
  string(FIND "${outside}" "${folder}" found)
  if(NOT found EQUAL -1)
    message(FATAL_ERROR "The installed program still needs ${folder}:\n${listing}")
  endif()
endforeach()
file(REMOVE_RECURSE ${WORK})
