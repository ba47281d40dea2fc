#include "hub/libcurl.h"

#include <dlfcn.h>

#include "hub/error.h"

namespace gan::hub {
namespace {

DownloadError unusable(const char* cause) {
  return DownloadError("libcurl cannot be used: ", cause, ". Install it; Debian's package is libcurl4.");
}

/// An address from dlsym, which converts to whichever function pointer it is assigned to.
struct Symbol {
  void* address;

  template <typename Function>
  operator Function*() const {  // NOLINT(google-explicit-constructor)
    return reinterpret_cast<Function*>(address);
  }
};

Libcurl load() {
  void* library = ::dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw unusable(::dlerror());
  const auto find = [library](const char* name) {
    void* address = ::dlsym(library, name);
    if (address == nullptr) throw unusable(::dlerror());
    return Symbol{address};
  };
  const decltype(&curl_global_init) global_init = find("curl_global_init");
  if (global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) throw unusable("it did not start");
  return {.easy_init = find("curl_easy_init"),
          .easy_setopt = find("curl_easy_setopt"),
          .easy_perform = find("curl_easy_perform"),
          .easy_getinfo = find("curl_easy_getinfo"),
          .easy_cleanup = find("curl_easy_cleanup"),
          .easy_strerror = find("curl_easy_strerror"),
          .slist_append = find("curl_slist_append"),
          .slist_free_all = find("curl_slist_free_all")};
}

}  // namespace

const Libcurl& libcurl() {
  static const Libcurl functions = load();
  return functions;
}

}  // namespace gan::hub
