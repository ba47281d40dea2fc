# Installs the library, moves the prefix, and builds and runs a project that knows nothing but that prefix.
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

unset(ENV{DESTDIR})
unset(ENV{LD_LIBRARY_PATH})
set(prefix "${WORK}/moved prefix")
file(REMOVE_RECURSE ${WORK})
run(${CMAKE_COMMAND} --install ${BUILD} --component ops --prefix ${WORK}/prefix)
file(RENAME ${WORK}/prefix ${prefix})

file(GLOB_RECURSE library ${prefix}/*/libgan_ops.so)
file(READ_ELF ${library} RPATH rpath)
if(NOT rpath STREQUAL "${LIBTORCH}/lib;$ORIGIN/gan-generate/torch/lib")
  message(FATAL_ERROR "The installed library's RPATH is '${rpath}', and not libtorch's folder and its copy's alone.")
endif()

run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B ${WORK}/build -G ${GENERATOR}
    -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_PREFIX_PATH=${prefix})
run(${CMAKE_COMMAND} --build ${WORK}/build --parallel 1)
run(${WORK}/build/consumer)
file(REMOVE_RECURSE ${WORK})
