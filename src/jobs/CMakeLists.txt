add_library(gan_jobs STATIC input_files.cpp output_files.cpp provenance.cpp writer.cpp)
target_link_libraries(gan_jobs PUBLIC gan_base gan_weights nlohmann_json::nlohmann_json PRIVATE gan_media gan_weights_convert)
gan_compile_together(gan_jobs)

# Apart, so that converting a model needs no libtorch.
add_library(gan_benchmark STATIC layer_times.cpp measuring.cpp ops_benchmark.cpp)
target_link_libraries(gan_benchmark PUBLIC gan_jobs PRIVATE gan_models gan_runtime)
gan_compile_together(gan_benchmark)
