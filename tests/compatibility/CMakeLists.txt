gan_test(compatibility SOURCES commands_test.cpp operators_test.cpp resume_test.cpp LIBRARIES gan_ops gan_test_program)
