gan_test(check SOURCES check_test.cpp LIBRARIES gan_check gan_cli gan_ops)
