# Defines gan::torch (tensors and the CPU), GAN_LIBTORCH_VERSION, and GAN_LIBTORCH_CUDA_MAJOR, which is empty for a
# CPU-only libtorch.
#
# libtorch's own TorchConfig.cmake is not used: with a CUDA libtorch it insists on a CUDA toolkit, and it overrides
# the architectures that we compile for.
include(${CMAKE_CURRENT_LIST_DIR}/LibtorchTarget.cmake)

set(LIBTORCH "$ENV{LIBTORCH}" CACHE PATH "A libtorch folder, or the torch folder of a Python environment")
if(NOT EXISTS "${LIBTORCH}/lib/libtorch_cpu.so")
  message(FATAL_ERROR "There is no lib/libtorch_cpu.so in '${LIBTORCH}'. Run `make`, which fetches a libtorch, or set "
                      "LIBTORCH to a libtorch folder or to the torch folder of a Python environment.")
endif()

gan_libtorch_version(GAN_LIBTORCH_VERSION ${LIBTORCH})
if(GAN_LIBTORCH_VERSION VERSION_LESS 2.10)
  message(FATAL_ERROR "The libtorch in '${LIBTORCH}' has version ${GAN_LIBTORCH_VERSION}, and 2.10 or newer is needed. "
                      "Run `make` without LIBTORCH to fetch one.")
endif()

set(GAN_LIBTORCH_CUDA_MAJOR "")
if(EXISTS "${LIBTORCH}/lib/libc10_cuda.so")
  file(STRINGS "${LIBTORCH}/lib/libc10_cuda.so" GAN_LIBTORCH_CUDA_MAJOR LIMIT_COUNT 1 REGEX "^libcudart.*\\.so\\.")
  string(REGEX REPLACE ".*\\.so\\.([0-9]+).*" "\\1" GAN_LIBTORCH_CUDA_MAJOR "${GAN_LIBTORCH_CUDA_MAJOR}")
endif()

gan_add_torch_target(${LIBTORCH})
