add_library(gan_jobs STATIC layer_times.cpp measuring.cpp ops_benchmark.cpp)
target_link_libraries(gan_jobs PUBLIC gan_hub PRIVATE gan_models gan_runtime)
