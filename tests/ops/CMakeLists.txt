gan_test(ops
  SOURCES main.cpp conv_layer_test.cpp cuda_test.cpp derivatives.cpp fused_test.cpp golden_test.cpp gradients_test.cpp
          gradient_rules_test.cpp meta_test.cpp network_ops_test.cpp table_test.cpp tensor_core_test.cpp
          training_shapes_test.cpp styled_act_test.cpp tiled_conv_test.cpp tuning_test.cpp
  LIBRARIES gan_checkpoint gan_ops gan_runtime nlohmann_json::nlohmann_json)

# These kernels take no instruction set as an argument, so each lower set needs a process of its own.
foreach(instructions avx2 portable)
  add_test(NAME ops_${instructions} COMMAND ops_test --gtest_brief=1 --gtest_filter=*StyledAct*cpu:*MatrixProduct*cpu)
  set_tests_properties(ops_${instructions} PROPERTIES ENVIRONMENT GAN_OPS_CPU=${instructions})
endforeach()
