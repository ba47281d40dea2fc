gan_test(models SOURCES features_test.cpp generator_test.cpp geometry_test.cpp
  LIBRARIES gan_hub gan_media gan_metrics gan_models gan_runtime gan_test_recipes)
