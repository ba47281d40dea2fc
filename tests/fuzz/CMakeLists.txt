pkg_check_modules(LIBZIP REQUIRED IMPORTED_TARGET libzip)

gan_test(fuzz
  SOURCES harnesses.cpp latent_seeds.cpp mutator.cpp pictures.cpp seeds.cpp targets_test.cpp
  LIBRARIES gan_media gan_weights_convert PkgConfig::LIBZIP)

# Only libFuzzer can link it. It is compiled here so that it stays valid and is linted.
add_library(gan_fuzz_entry_points OBJECT libfuzzer/entry_points.cpp)
target_link_libraries(gan_fuzz_entry_points PRIVATE nlohmann_json::nlohmann_json)
