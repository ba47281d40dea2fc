# Chooses what nvcc generates. A target is "86" or "90a" for machine code, or "75-ptx" for PTX.

# The cards in this machine that can run the kernels, as in "86;90". Empty without a driver.
function(gan_local_cards result)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env "PATH=$ENV{PATH}:/usr/lib/wsl/lib"
                          nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE listing RESULT_VARIABLE status ERROR_QUIET TIMEOUT 20)
  set(cards "")
  if(status EQUAL 0)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" cards "${listing}")
    string(REPLACE "." "" cards "${cards}")
    list(FILTER cards EXCLUDE REGEX "^([1-6].|7[0-4])$")
  endif()
  set(${result} "${cards}" PARENT_SCOPE)
endfunction()

# The cards that follow `nvcc`, or every generation if there is none or one that it does not know; and PTX of the newest.
function(gan_cuda_targets_for result nvcc)
  execute_process(COMMAND ${nvcc} --list-gpu-arch OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" known "${listing}")

  set(wanted ${ARGN})
  set(unknown ${wanted})
  list(REMOVE_ITEM unknown ${known})
  if(NOT wanted OR unknown)
    set(wanted 75 80 86 90 100 120)
  endif()

  set(targets "")
  foreach(architecture IN LISTS wanted)
    if(architecture IN_LIST known)
      list(APPEND targets ${architecture})
    endif()
  endforeach()
  list(SORT targets COMPARE NATURAL)
  list(GET targets -1 newest)
  set(${result} ${targets} ${newest}-ptx PARENT_SCOPE)
endfunction()

# Turns `targets`, separated by semicolons, commas or spaces, into nvcc's flags and a text such as "sm_90a, compute_90
# (PTX)". Hopper's machine code is always sm_90a, which has wgmma; its PTX never is, as later cards could not run it.
function(gan_cuda_target_flags flags_result text_result targets)
  string(REGEX MATCHALL "[^;, ]+" targets "${targets}")
  list(TRANSFORM targets REPLACE "^90$" 90a)
  list(REMOVE_DUPLICATES targets)
  set(flags "")
  set(names "")
  foreach(target IN LISTS targets)
    if(target MATCHES "^([0-9]+)-ptx$")
      list(APPEND flags -gencode=arch=compute_${CMAKE_MATCH_1},code=compute_${CMAKE_MATCH_1})
      list(APPEND names "compute_${CMAKE_MATCH_1} (PTX)")
    elseif(target MATCHES "^[0-9]+[af]?$")
      list(APPEND flags -gencode=arch=compute_${target},code=sm_${target})
      list(APPEND names sm_${target})
    else()
      message(FATAL_ERROR "GAN_CUDA_ARCHS: '${target}' is not a target. Write 86 or 90a for machine code and 86-ptx "
                          "for PTX, as in GAN_CUDA_ARCHS=86,86-ptx.")
    endif()
  endforeach()
  list(JOIN names ", " text)
  set(${flags_result} "${flags}" PARENT_SCOPE)
  set(${text_result} "${text}" PARENT_SCOPE)
endfunction()
