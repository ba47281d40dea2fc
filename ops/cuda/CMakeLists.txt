# No torch here: nvcc takes over a minute to read its headers.
add_library(gan_ops_cuda OBJECT
  add_layer_norm.cu bias_act.cu filtered_lrelu.cpp filtered_lrelu_general.cu fourier_features.cu layer_passes.cu
  modulation.cu probe.cu styled_act.cu to_pixels.cu upfirdn2d.cu upfirdn2d_short.cu
  patch_conv/kernel.cu
  tensor_core/filter_taps.cpp tensor_core/filtered_lrelu.cu
  thin_conv/kernel.cu
  walk/floats.cu walk/halves.cu walk/params.cpp)
target_include_directories(gan_ops_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
