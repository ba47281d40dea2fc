add_library(gan_directions STATIC components.cpp find.cpp job.cpp)
target_link_libraries(gan_directions PUBLIC gan_jobs PRIVATE gan_generate gan_hub gan_imaging gan_models gan_runtime)
gan_compile_together(gan_directions)
