gan_test(weights SOURCES model_folder_test.cpp model_json_test.cpp model_test.cpp stylegan2_test.cpp
  LIBRARIES gan_weights)
gan_test(weights_torch SOURCES weights_test.cpp LIBRARIES gan_weights_torch)
