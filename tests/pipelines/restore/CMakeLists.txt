gan_test(restore
  SOURCES archive_test.cpp choices_test.cpp geometry_test.cpp inputs_test.cpp nothing_lost_test.cpp photos_test.cpp
    stand_ins.cpp turns_test.cpp video_test.cpp
  LIBRARIES gan_checkpoint gan_restore nlohmann_json::nlohmann_json)

gan_test(face_networks
  SOURCES float16_test.cpp networks_test.cpp real_networks_test.cpp
  LIBRARIES gan_restore gan_models gan_test_recipes gan_weights_convert nlohmann_json::nlohmann_json)
