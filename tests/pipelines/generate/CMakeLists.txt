file(GLOB sources CONFIGURE_DEPENDS *.cpp)
gan_test(generate SOURCES ${sources}
  LIBRARIES gan_convert gan_generate gan_hub gan_models gan_runtime gan_test_pictures gan_test_recipes)
