// libcurl is opened on first use. Linking it and the 30 libraries that it needs would add 5 ms to every start.
#pragma once

// The options that replace the deprecated ones need libcurl 7.85, and Ubuntu 22.04 has 7.81.
#define CURL_DISABLE_DEPRECATION
#include <curl/curl.h>

namespace gan::hub {

struct Libcurl {
  decltype(&curl_easy_init) easy_init;
  decltype(&curl_easy_setopt) easy_setopt;
  decltype(&curl_easy_perform) easy_perform;
  decltype(&curl_easy_getinfo) easy_getinfo;
  decltype(&curl_easy_cleanup) easy_cleanup;
  decltype(&curl_easy_strerror) easy_strerror;
  decltype(&curl_slist_append) slist_append;
  decltype(&curl_slist_free_all) slist_free_all;
};

/// libcurl's functions. Throws a DownloadError if libcurl is not installed.
const Libcurl& libcurl();

}  // namespace gan::hub
