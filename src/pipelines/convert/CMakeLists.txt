add_library(gan_convert STATIC convert_model.cpp for_nvidia.cpp for_rosinality.cpp targets.cpp torch_save.cpp)
target_link_libraries(gan_convert PUBLIC gan_jobs gan_weights_convert PRIVATE gan_hub gan_media)
gan_compile_together(gan_convert)
