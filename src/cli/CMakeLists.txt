find_package(CLI11 2.1 REQUIRED)

add_library(gan_cli STATIC
  command_line.cpp common_flags.cpp failure.cpp flags.cpp jobs_file.cpp json_input.cpp output.cpp picture_flags.cpp
  values.cpp
  benchmark_report.cpp convert.cpp faces.cpp faces_report.cpp info.cpp mix.cpp model_report.cpp models.cpp render.cpp
  render_report.cpp video.cpp)
target_compile_definitions(gan_cli PRIVATE GAN_VERSION="${PROJECT_VERSION}")
target_compile_options(gan_cli PRIVATE -O0) # little here is hot, and CLI11 is slow to optimise
set_source_files_properties(jobs_file.cpp json_input.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(gan_cli PUBLIC gan_base nlohmann_json::nlohmann_json
  PRIVATE CLI11::CLI11 gan_restore gan_hub gan_jobs gan_generate)

add_executable(gan-generate main.cpp)
target_link_libraries(gan-generate PRIVATE gan_cli)
