file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gan_restore STATIC ${sources})
target_link_libraries(gan_restore PUBLIC gan_imaging gan_jobs gan_media gan_runtime gan_upscale
  PRIVATE gan_benchmark gan_hub gan_models)
gan_compile_together(gan_restore)
set_target_properties(gan_restore PROPERTIES UNITY_BUILD_BATCH_SIZE 32) # libtorch's headers are then parsed once.
