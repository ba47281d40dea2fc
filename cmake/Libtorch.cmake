# Defines gan::torch (tensors and the CPU) and GAN_LIBTORCH_CUDA_MAJOR, which is empty for a CPU-only libtorch.
#
# libtorch's own TorchConfig.cmake is not used: with a CUDA libtorch it insists on a CUDA toolkit, and it overrides
# the architectures that we compile for.
set(LIBTORCH "$ENV{LIBTORCH}" CACHE PATH "A libtorch folder, or the torch folder of a Python environment")
if(NOT EXISTS "${LIBTORCH}/lib/libtorch_cpu.so")
  message(FATAL_ERROR "There is no lib/libtorch_cpu.so in '${LIBTORCH}'. Run `make`, which fetches a libtorch, or set "
                      "LIBTORCH to a libtorch folder or to the torch folder of a Python environment.")
endif()

function(gan_check_libtorch_version least)
  file(STRINGS ${LIBTORCH}/share/cmake/Torch/TorchConfigVersion.cmake line REGEX "^set\\(PACKAGE_VERSION \"")
  string(REGEX MATCH "[0-9][0-9.]+" version "${line}")
  if(version VERSION_LESS least)
    message(FATAL_ERROR "The libtorch in '${LIBTORCH}' has version ${version}, and ${least} or newer is needed. "
                        "Run `make` without LIBTORCH to fetch one.")
  endif()
endfunction()
gan_check_libtorch_version(2.10)

set(GAN_LIBTORCH_CUDA_MAJOR "")
if(EXISTS "${LIBTORCH}/lib/libc10_cuda.so")
  file(STRINGS "${LIBTORCH}/lib/libc10_cuda.so" GAN_LIBTORCH_CUDA_MAJOR LIMIT_COUNT 1 REGEX "^libcudart.*\\.so\\.")
  string(REGEX REPLACE ".*\\.so\\.([0-9]+).*" "\\1" GAN_LIBTORCH_CUDA_MAJOR "${GAN_LIBTORCH_CUDA_MAJOR}")
endif()

add_library(gan::torch INTERFACE IMPORTED)
target_include_directories(gan::torch INTERFACE ${LIBTORCH}/include ${LIBTORCH}/include/torch/csrc/api/include)
target_link_libraries(gan::torch INTERFACE ${LIBTORCH}/lib/libtorch_cpu.so ${LIBTORCH}/lib/libc10.so)
# RPATH and not RUNPATH, so that another libtorch in LD_LIBRARY_PATH cannot take this one's place.
target_link_options(gan::torch INTERFACE LINKER:--disable-new-dtags)
