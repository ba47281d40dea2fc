gan_test(generate
  SOURCES main.cpp damage_test.cpp delivery_test.cpp golden_test.cpp images_test.cpp latents_test.cpp loop_test.cpp
    memory_test.cpp mix_test.cpp renderer_test.cpp stylegan2_test.cpp video_test.cpp seeds_test.cpp
  LIBRARIES gan_jobs gan_generate gan_runtime gan_test_pictures gan_test_recipes)
