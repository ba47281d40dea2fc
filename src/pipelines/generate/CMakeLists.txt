add_library(gan_generate STATIC
  benchmark.cpp images.cpp lines.cpp mix.cpp video.cpp
  latent_file.cpp latents.cpp loop.cpp outline.cpp request.cpp request_checker.cpp seeds.cpp series.cpp storyboard.cpp
  engine.cpp inputs.cpp renderer.cpp
  claims.cpp destinations.cpp production.cpp record.cpp reporter.cpp saver.cpp sheet.cpp)
target_link_libraries(gan_generate PUBLIC gan_media gan_hub nlohmann_json::nlohmann_json
  PRIVATE gan_models gan_jobs gan_runtime)
