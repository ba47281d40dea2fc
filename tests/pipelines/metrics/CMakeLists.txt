pkg_check_modules(LIBZIP REQUIRED IMPORTED_TARGET libzip)

gan_test(metrics SOURCES goldens_test.cpp job_test.cpp picture_set_test.cpp
  LIBRARIES gan_generate gan_hub gan_metrics gan_models gan_runtime gan_test_pictures gan_test_recipes PkgConfig::LIBZIP)
