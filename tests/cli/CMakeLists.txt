gan_test(cli SOURCES config_test.cpp jobs_file_test.cpp messages_test.cpp parsing_test.cpp LIBRARIES gan_cli gan_generate gan::torch)

add_library(gan_test_program STATIC program.cpp)
target_link_libraries(gan_test_program PUBLIC gan_test_pictures gan_test_support nlohmann_json::nlohmann_json)
add_dependencies(gan_test_program gan-generate)

gan_test(program
  SOURCES downloads_test.cpp end_to_end_test.cpp nothing_lost_test.cpp scripting_test.cpp studying_test.cpp
  LIBRARIES gan_checkpoint gan_hub gan_test_program gan_test_recipes)

gan_test(piece SOURCES choosing_test.cpp filming_test.cpp printing_test.cpp
  LIBRARIES gan_checkpoint gan_media gan_test_program gan_test_recipes)
