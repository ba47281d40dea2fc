find_package(CLI11 2.1 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(gan_cli STATIC ${sources})
target_compile_definitions(gan_cli PRIVATE GAN_VERSION="${PROJECT_VERSION}")
target_compile_options(gan_cli PRIVATE -O0) # Little here is hot, and CLI11 is slow to optimise.
set_source_files_properties(json_input.cpp line_parser.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(gan_cli PUBLIC gan_jobs
  PRIVATE CLI11::CLI11 gan_benchmark gan_check gan_convert gan_directions gan_explore gan_generate gan_hub gan_metrics
    gan_project gan_restore)
gan_compile_together(gan_cli)

add_executable(gan-generate main.cpp)
target_link_libraries(gan-generate PRIVATE gan_cli)
