gan_test(hub SOURCES cache_test.cpp catalogue_test.cpp download_test.cpp network_test.cpp presets_test.cpp
  LIBRARIES gan_hub gan_test_recipes)
