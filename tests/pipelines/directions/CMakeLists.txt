gan_test(directions SOURCES directions_test.cpp
  LIBRARIES gan_directions gan_generate gan_hub gan_models gan_test_pictures)
