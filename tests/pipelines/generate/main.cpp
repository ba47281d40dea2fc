#include <cstdlib>

#include "tests/support/files.h"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const gan::test::TempDir cache;  // so that the user's is neither read nor written
  setenv("GAN_GENERATE_CACHE", cache.path().c_str(), 1);
  return RUN_ALL_TESTS();
}
