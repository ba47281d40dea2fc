# Enables CUDA where there is an nvcc that suits libtorch, and sets GAN_WITH_CUDA. A CUDA build also gets the target
# gan::torch_cuda and GAN_CUDA_ARCHS_TEXT, which names the generated code for people.
include(${CMAKE_CURRENT_LIST_DIR}/CudaArchitectures.cmake)

option(GAN_CUDA "Build the CUDA kernels if nvcc is found" ON)
set(GAN_CUDA_ARCHS "" CACHE STRING "Such as 86,90a,86-ptx, or all. Empty: the local card, or else all")

# Sets `result` to why CUDA cannot be built with `nvcc`, with the cure, or to nothing.
function(gan_cuda_obstacle result nvcc)
  set(obstacle "")
  if(GAN_LIBTORCH_CUDA_MAJOR AND NOT GAN_CUDA_ARCHS)
    execute_process(COMMAND bash ${PROJECT_SOURCE_DIR}/scripts/why-no-gpu.sh ${GAN_LIBTORCH_CUDA_MAJOR}
                    OUTPUT_VARIABLE obstacle OUTPUT_STRIP_TRAILING_WHITESPACE)
  endif()
  if(obstacle)
    # No nvcc would help.
  elseif(NOT GAN_LIBTORCH_CUDA_MAJOR)
    set(obstacle "The libtorch in '${LIBTORCH}' has no CUDA. Run `make` without LIBTORCH to fetch one that has.")
  elseif(NOT nvcc)
    set(obstacle "There is no nvcc of CUDA ${GAN_LIBTORCH_CUDA_MAJOR}. `make` fetches CUDA 13's if nvidia-smi lists a \
card, or if GAN_CUDA_ARCHS names one. Others are at https://developer.nvidia.com/cuda-downloads.")
  else()
    execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner)
    string(REGEX MATCH "release ([0-9]+)" _ "${banner}")
    if(NOT CMAKE_MATCH_1 EQUAL GAN_LIBTORCH_CUDA_MAJOR)
      set(obstacle "${nvcc} is of CUDA ${CMAKE_MATCH_1}, but libtorch is built for CUDA ${GAN_LIBTORCH_CUDA_MAJOR}. \
Install CUDA Toolkit ${GAN_LIBTORCH_CUDA_MAJOR}, or set LIBTORCH to a libtorch for CUDA ${CMAKE_MATCH_1}.")
    endif()
  endif()
  set(${result} "${obstacle}" PARENT_SCOPE)
endfunction()

set(GAN_WITH_CUDA OFF)
set(GAN_CUDA_ARCHS_TEXT "")
set(note_for_make ${PROJECT_BINARY_DIR}/why-no-cuda.txt)
file(REMOVE ${note_for_make})
if(NOT GAN_CUDA)
  return()
endif()

# Where pip has put an nvcc beside torch, that one suits it.
find_program(CMAKE_CUDA_COMPILER nvcc HINTS ${LIBTORCH}/../nvidia/cu${GAN_LIBTORCH_CUDA_MAJOR}/bin
             PATHS /usr/local/cuda/bin)
gan_cuda_obstacle(obstacle "${CMAKE_CUDA_COMPILER}")
if(obstacle)
  message(NOTICE "\nBuilding for the CPU alone. ${obstacle}\n")
  file(WRITE ${note_for_make} "${obstacle}\n")
  return()
endif()

set(GAN_WITH_CUDA ON)
set(CMAKE_CUDA_ARCHITECTURES OFF)
set(CMAKE_CUDA_STANDARD 17)
# NVIDIA's wheels keep their libraries in lib, where their nvcc does not look, and have no libcudart.so.
cmake_path(SET wheel_libraries NORMALIZE ${CMAKE_CUDA_COMPILER}/../../lib)
string(JOIN ":" library_path ${wheel_libraries} $ENV{LIBRARY_PATH})
set(ENV{LIBRARY_PATH} "${library_path}")
find_library(CUDA_CUDART libcudart.so.${GAN_LIBTORCH_CUDA_MAJOR} PATHS ${wheel_libraries} NO_DEFAULT_PATH)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

set(cuda_targets "${GAN_CUDA_ARCHS}")
if(NOT cuda_targets)
  gan_local_cards(cards)
  gan_cuda_targets_for(cuda_targets ${CMAKE_CUDA_COMPILER} ${cards})
elseif(cuda_targets STREQUAL "all")
  gan_cuda_targets_for(cuda_targets ${CMAKE_CUDA_COMPILER})
endif()
gan_cuda_target_flags(cuda_flags GAN_CUDA_ARCHS_TEXT "${cuda_targets}")
message(STATUS "CUDA ${CUDAToolkit_VERSION}: ${GAN_CUDA_ARCHS_TEXT}")

list(APPEND cuda_flags -Xcompiler=-Wall,-Wextra)
if(GAN_WERROR)
  list(APPEND cuda_flags -Werror=all-warnings -Xcompiler=-Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")

# Of the toolkit only headers and the static runtime are used: the shared CUDA libraries are libtorch's own.
# libtorch_cuda registers its kernels as it loads, so it must stay linked even where no symbol of it is named.
add_library(gan::torch_cuda INTERFACE IMPORTED)
target_include_directories(gan::torch_cuda INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(gan::torch_cuda INTERFACE gan::torch
  "-Wl,--push-state,--no-as-needed,${LIBTORCH}/lib/libtorch_cuda.so,--pop-state" ${LIBTORCH}/lib/libc10_cuda.so
  ${CUDA_cudart_static_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS} rt)
