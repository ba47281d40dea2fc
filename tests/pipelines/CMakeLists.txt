gan_test(pipelines
  SOURCES main.cpp damage_test.cpp golden_test.cpp images_test.cpp renderer_test.cpp stylegan2_test.cpp
  LIBRARIES gan_pipelines gan_runtime gan_test_pictures gan_test_recipes nlohmann_json::nlohmann_json)
