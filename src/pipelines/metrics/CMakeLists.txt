pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET libdeflate)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gan_metrics STATIC ${sources})
target_link_libraries(gan_metrics PUBLIC gan_jobs
  PRIVATE gan_benchmark gan_generate gan_hub gan_media gan_models gan_runtime PkgConfig::libdeflate)
gan_compile_together(gan_metrics)
