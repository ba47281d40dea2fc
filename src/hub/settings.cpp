#include "hub/settings.h"

#include "base/system.h"
#include "base/text.h"

namespace gan::hub {

Settings settings_from_environment() {
  Settings settings;
  if (const auto cache = cache_folder()) settings.folder = *cache / "weights";
  settings.offline = environment("GAN_GENERATE_OFFLINE").value_or("0") != "0";
  settings.mirror = environment("GAN_GENERATE_MIRROR").value_or("");
  settings.accepted_hashes = lowercase(environment("GAN_GENERATE_ACCEPT_SHA256").value_or(""));
  settings.certificates = environment("CURL_CA_BUNDLE").value_or(environment("SSL_CERT_FILE").value_or(""));
  return settings;
}

}  // namespace gan::hub
