pkg_check_modules(LIBZIP REQUIRED IMPORTED_TARGET libzip)

gan_test(checkpoint
  SOURCES checkpoint_test.cpp latents_test.cpp limits_test.cpp npy_test.cpp pickle_test.cpp safetensors_test.cpp tensor_view_test.cpp
  LIBRARIES gan_checkpoint PkgConfig::LIBZIP)
