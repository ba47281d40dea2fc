gan_test(models SOURCES generator_test.cpp geometry_test.cpp LIBRARIES gan_hub gan_models gan_runtime)
