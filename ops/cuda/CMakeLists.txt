# No torch here: nvcc takes over a minute to read its headers.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cu *.cpp)
list(FILTER sources EXCLUDE REGEX "bindings\\.cpp$")
add_library(gan_ops_cuda OBJECT ${sources})
target_compile_definitions(gan_ops_cuda PUBLIC GAN_WITH_CUDA)
target_include_directories(gan_ops_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
