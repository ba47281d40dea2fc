gan_test(convert SOURCES convert_model_test.cpp export_test.cpp LIBRARIES gan_convert)
