gan_test(imaging SOURCES frame_kernels_test.cpp geometry_test.cpp LIBRARIES gan_imaging gan_runtime)
