gan_test(base SOURCES files_test.cpp line_reader_test.cpp partial_file_test.cpp log_test.cpp mapped_file_test.cpp numpy_random_test.cpp
  process_test.cpp progress_test.cpp system_test.cpp text_test.cpp worker_pool_test.cpp)
