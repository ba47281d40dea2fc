add_library(gan_upscale STATIC tiles.cpp upscaler.cpp weights.cpp)
target_link_libraries(gan_upscale PUBLIC gan_imaging gan_jobs gan_runtime PRIVATE gan_hub gan_models)
gan_compile_together(gan_upscale)
