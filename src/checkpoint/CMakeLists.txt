pkg_check_modules(LIBZIP REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET libdeflate)

add_library(gan_checkpoint STATIC
  checkpoint.cpp content_error.cpp element_type.cpp identify.cpp json.cpp latents.cpp limits.cpp npy.cpp
  npy_header.cpp pickle.cpp safetensors.cpp tensor_decoder.cpp tensor_view.cpp torch_legacy.cpp torch_zip.cpp value.cpp
  zip_archive.cpp zip_file.cpp zip_limits.cpp)
target_link_libraries(gan_checkpoint PUBLIC gan_base nlohmann_json::nlohmann_json
  PRIVATE PkgConfig::LIBZIP PkgConfig::libdeflate)
# Widening half-precision weights is part of start-up, and -O2 does not vectorise that loop.
set_source_files_properties(tensor_view.cpp PROPERTIES COMPILE_OPTIONS -O3)
