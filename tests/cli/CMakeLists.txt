gan_test(cli SOURCES config_test.cpp jobs_file_test.cpp messages_test.cpp parsing_test.cpp LIBRARIES gan_cli gan_rendering gan::torch)

gan_test(program SOURCES downloads_test.cpp end_to_end_test.cpp program.cpp scripting_test.cpp
  LIBRARIES gan_containers gan_test_pictures gan_test_recipes nlohmann_json::nlohmann_json)
add_dependencies(program_test gan-generate)
