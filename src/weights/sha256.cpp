#include "weights/sha256.h"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/mapped_file.h"
#include "base/text.h"

namespace gan::weights {
namespace {

using Digest = std::array<unsigned char, SHA256_DIGEST_LENGTH>;

void check_openssl(bool succeeded) {
  if (!succeeded) throw std::runtime_error("OpenSSL could not compute a SHA-256");
}

std::string hexadecimal(const Digest& digest) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : digest) text += {kDigits[byte >> 4], kDigits[byte & 15]};
  return text;
}

}  // namespace

std::string sha256_of(std::string_view bytes) {
  Digest digest{};
  check_openssl(EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr) == 1);
  return hexadecimal(digest);
}

std::string sha256_of_file(const std::filesystem::path& path) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), &EVP_MD_CTX_free);
  check_openssl(context && EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr) == 1);

  map_file(path);  // It says why a file cannot be read, and refuses a pipe or a device, which might never end.
  std::ifstream file(path, std::ios::binary);
  std::vector<char> block(size_t{256} << 10);
  while (file) {
    file.read(block.data(), std::ssize(block));
    check_openssl(EVP_DigestUpdate(context.get(), block.data(), file.gcount()) == 1);
  }
  if (!file.eof()) throw UserError(concat(path.string(), ": cannot read it to the end. Check the path and the disk."));

  Digest digest{};
  check_openssl(EVP_DigestFinal_ex(context.get(), digest.data(), nullptr) == 1);
  return hexadecimal(digest);
}

std::string sha256_of_file(const std::filesystem::path& path, const FileVersion& version) {
  std::string hash = sha256_of_file(path);
  check_unchanged(path, version);
  return hash;
}

}  // namespace gan::weights
