# Defines gan::torch (tensors and the CPU) and, in a CUDA build, gan::torch_cuda.
#
# libtorch's own TorchConfig.cmake is not used: with a CUDA libtorch it insists on a CUDA toolkit, and it overrides
# the architectures that we compile for.
set(LIBTORCH "$ENV{LIBTORCH}" CACHE PATH "A libtorch folder, or the torch folder of a Python environment")
if(NOT EXISTS "${LIBTORCH}/lib/libtorch_cpu.so")
  message(FATAL_ERROR "No libtorch in '${LIBTORCH}'. Run `make`, which fetches one, or pass -DLIBTORCH=FOLDER.")
endif()

add_library(gan::torch INTERFACE IMPORTED)
target_include_directories(gan::torch INTERFACE ${LIBTORCH}/include ${LIBTORCH}/include/torch/csrc/api/include)
target_link_libraries(gan::torch INTERFACE ${LIBTORCH}/lib/libtorch_cpu.so ${LIBTORCH}/lib/libc10.so)

if(GAN_WITH_CUDA)
  # libtorch_cuda registers its kernels as it loads, so it must stay linked even where no symbol of it is named.
  add_library(gan::torch_cuda INTERFACE IMPORTED)
  target_link_libraries(gan::torch_cuda INTERFACE gan::torch CUDA::toolkit
    -Wl,--push-state,--no-as-needed ${LIBTORCH}/lib/libtorch_cuda.so -Wl,--pop-state ${LIBTORCH}/lib/libc10_cuda.so)
endif()
