# No torch here: nvcc takes over a minute to read its headers.
add_library(gan_ops_cuda OBJECT
  add_layer_norm.cu bias_act.cu fourier_features.cu modulation.cu probe.cu styled_act.cu to_pixels.cu
  conv2d/kernel.cu
  conv_layer/passes.cu conv_layer/patch_conv.cu
  filtered_lrelu/generic.cu filtered_lrelu/select_kernel.cpp
  filtered_lrelu/nhwc/filter_taps.cpp filtered_lrelu/nhwc/filtered_lrelu.cu
  filtered_lrelu/strided/floats.cu filtered_lrelu/strided/halves.cu filtered_lrelu/strided/params.cpp
  upfirdn2d/generic.cu upfirdn2d/short_filters.cu)
target_include_directories(gan_ops_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
