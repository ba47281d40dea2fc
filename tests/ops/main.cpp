#include <ATen/Context.h>
#include <gtest/gtest.h>

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  at::globalContext().setAllowTF32CuDNN(false);  // the decompositions must be as exact as their types
  return RUN_ALL_TESTS();
}
