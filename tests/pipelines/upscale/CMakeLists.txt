gan_test(upscale SOURCES upscale_test.cpp LIBRARIES gan_checkpoint gan_media gan_test_recipes gan_upscale)
