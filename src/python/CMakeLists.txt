add_library(gan_generate_python SHARED binding.cpp loaded_model.cpp)
target_link_libraries(gan_generate_python PRIVATE gan_generate gan_hub gan_models gan_runtime)
target_compile_options(gan_generate_python PRIVATE -O0) # Nothing here is hot, and libtorch's templates are many.
gan_compile_together(gan_generate_python)
# It exports nothing of its static libraries, which could clash with another copy in the Python process.
target_link_options(gan_generate_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(gan_generate_python PROPERTIES OUTPUT_NAME gan_generate
  INSTALL_RPATH "$ORIGIN;${LIBTORCH}/lib" BUILD_WITH_INSTALL_RPATH ON)
