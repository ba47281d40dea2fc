gan_test(project SOURCES job_test.cpp parts_test.cpp
  LIBRARIES gan_generate gan_hub gan_models gan_project gan_restore gan_test_pictures gan_test_recipes)
