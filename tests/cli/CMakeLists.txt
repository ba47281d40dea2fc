gan_test(cli SOURCES messages_test.cpp parsing_test.cpp LIBRARIES gan_cli gan::torch)

gan_test(program SOURCES downloads_test.cpp end_to_end_test.cpp program.cpp
  LIBRARIES gan_containers gan_test_pictures gan_test_recipes nlohmann_json::nlohmann_json)
add_dependencies(program_test gan-generate)
