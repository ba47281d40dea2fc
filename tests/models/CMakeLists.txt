gan_test(models SOURCES geometry_test.cpp LIBRARIES gan_models gan_hub)
