file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gan_generate STATIC ${sources})
target_link_libraries(gan_generate PUBLIC gan_jobs gan_media
  PRIVATE gan_benchmark gan_hub gan_imaging gan_models gan_runtime gan_upscale)
gan_compile_together(gan_generate)
