file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gan_project STATIC ${sources})
target_link_libraries(gan_project PUBLIC gan_jobs
  PRIVATE gan_benchmark gan_generate gan_hub gan_imaging gan_media gan_models gan_restore gan_runtime)
gan_compile_together(gan_project)
