// Linked into every test program. Nothing is downloaded unless a test names its own server, and no proxy of the user's
// comes between the two.
#include <cstdlib>
#include <initializer_list>

namespace {

[[gnu::constructor]] void forbid_downloads() {
  setenv("GAN_GENERATE_OFFLINE", "1", 1);
  for (const char* name : {"GAN_GENERATE_MIRROR", "GAN_GENERATE_ACCEPT_SHA256", "http_proxy", "https_proxy",
                           "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "no_proxy", "NO_PROXY"}) {
    unsetenv(name);
  }
}

}  // namespace
