#include "hub/http.h"

// The options that replace the deprecated ones need libcurl 7.85, and Ubuntu 22.04 has 7.81.
#define CURL_DISABLE_DEPRECATION
#include <curl/curl.h>

#include <exception>
#include <memory>
#include <utility>

namespace gan::hub {
namespace {

using Clock = std::chrono::steady_clock;

constexpr long kMostRedirects = 20;
constexpr long kBufferBytes = 512 << 10;
constexpr int kProxyWantsLogin = 407;

/// Throws the error for a libcurl code. Uses only libcurl's fixed texts: its detailed ones can quote a proxy's
/// password.
[[noreturn]] void fail(CURLcode code, bool answered) {
  const std::string cause = curl_easy_strerror(code);
  switch (code) {
    case CURLE_UNSUPPORTED_PROTOCOL:
      throw DownloadError("the server does not answer in HTTP, or redirects to an address that is not ",
                          "http or https, or from https to http. Check the address.");
    case CURLE_URL_MALFORMAT:
      throw DownloadError("the address is malformed. Write a space as %20, and escape a password in the same way.");
    case CURLE_TOO_MANY_REDIRECTS:
      throw DownloadError("the server redirects more than ", kMostRedirects, " times. Check the address.");
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      throw DownloadError("the server's certificate cannot be verified. Install ca-certificates, or set ",
                          "SSL_CERT_FILE to the file of the authority that signs it.");
    case CURLE_OPERATION_TIMEDOUT:
      throw Interruption("connecting timed out", answered);
    default:
      throw Interruption(lowercase(cause.substr(0, 1)) + cause.substr(1), answered);
  }
}

/// Throws if `status` is a proxy's refusal.
void check_proxy(int status) {
  const std::string cause = concat("the proxy answered with status ", status);
  if (status == kProxyWantsLogin) {
    throw DownloadError(cause, ": it needs a login, or refused the one given. Set https_proxy and http_proxy to ",
                        "http://USER:PASSWORD@HOST:PORT.");
  }
  if (is_transient(status)) throw Interruption(cause, /*answered=*/true);
  if (status >= 400) throw DownloadError(cause, ": it does not allow this address. Check https_proxy and no_proxy.");
}

class Transfer {
 public:
  Transfer(const Url& url, const Settings& settings, const Receiver& receiver)
      : stall_timeout_(settings.stall_timeout), receiver_(receiver) {
    if (!handle_) throw std::bad_alloc();
    constexpr long kHttps = CURLPROTO_HTTPS, kEither = CURLPROTO_HTTP | CURLPROTO_HTTPS;
    set(CURLOPT_URL, url.secret_text().c_str());
    set(CURLOPT_PROTOCOLS, kEither);
    set(CURLOPT_REDIR_PROTOCOLS, url.is_https() ? kHttps : kEither);
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, kMostRedirects);
    set(CURLOPT_COOKIEFILE, "");  // Keeps cookies in memory, for the redirects that follow.
    set(CURLOPT_USERAGENT, "gan-generate");
    set(CURLOPT_BUFFERSIZE, kBufferBytes);
    set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(settings.connect_timeout.count()));
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    if (!settings.certificates.empty()) set(CURLOPT_CAINFO, settings.certificates.c_str());
    set(CURLOPT_HEADERFUNCTION, &deliver<&Transfer::take_header>);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, &deliver<&Transfer::take_body>);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_XFERINFOFUNCTION, &watch_for_stall);
    set(CURLOPT_XFERINFODATA, this);
    set(CURLOPT_NOPROGRESS, 0L);
  }

  void add_header(const std::string& line) {
    curl_slist* longer = curl_slist_append(headers_.get(), line.c_str());
    if (longer == nullptr) throw std::bad_alloc();
    if (!headers_) headers_.reset(longer);
    set(CURLOPT_HTTPHEADER, longer);
  }

  void run() {
    const CURLcode code = curl_easy_perform(handle_.get());
    if (failure_) std::rethrow_exception(failure_);
    if (started_ && !wanted_) return;
    check_proxy(status(CURLINFO_HTTP_CONNECTCODE));
    if (code == CURLE_ABORTED_BY_CALLBACK) throw Interruption("the server stopped sending", answered_);
    if (code != CURLE_OK) fail(code, answered_);
    start();  // An empty body never reaches take_body, which would have called this.
  }

 private:
  template <typename Value>
  void set(CURLoption option, Value value) {
    const CURLcode code = curl_easy_setopt(handle_.get(), option, value);
    if (code != CURLE_OK) throw DownloadError("libcurl refuses option ", option, ". Install version 7.64 or later.");
  }

  /// A libcurl callback that calls `kTake`. No exception may pass through libcurl, so one is kept for `run` to rethrow.
  template <bool (Transfer::*kTake)(std::string_view)>
  static size_t deliver(char* data, size_t, size_t size, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    try {
      const bool go_on = (transfer.*kTake)({data, size});
      transfer.last_heard_ = Clock::now();
      return go_on ? size : 0;
    } catch (...) {
      transfer.failure_ = std::current_exception();
      return 0;
    }
  }

  static int watch_for_stall(void* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    const auto& transfer = *static_cast<const Transfer*>(self);
    return Clock::now() - transfer.last_heard_ > transfer.stall_timeout_ ? 1 : 0;
  }

  bool take_header(std::string_view line) {
    answered_ = true;
    line = line.substr(0, line.find_first_of("\r\n"));
    if (line.starts_with("HTTP/")) {
      response_ = {};
    } else if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
      response_.headers[lowercase(std::string(line.substr(0, colon)))] = trim(line.substr(colon + 1));
    }
    return true;
  }

  bool take_body(std::string_view bytes) {
    start();
    if (wanted_) receiver_.receive(bytes);
    return wanted_;
  }

  int status(CURLINFO which) const {
    long status = 0;
    curl_easy_getinfo(handle_.get(), which, &status);
    return static_cast<int>(status);
  }

  void start() {
    if (std::exchange(started_, true)) return;
    response_.status = status(CURLINFO_RESPONSE_CODE);
    if (response_.status == kProxyWantsLogin) check_proxy(response_.status);
    wanted_ = receiver_.start(response_);
  }

  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
  std::chrono::milliseconds stall_timeout_;
  const Receiver& receiver_;
  Response response_;
  Clock::time_point last_heard_ = Clock::now();
  bool answered_ = false, started_ = false, wanted_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void get(const Url& url, const std::vector<std::string>& headers, const Settings& settings, const Receiver& receiver) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) fail(started, /*answered=*/false);
  Transfer transfer(url, settings, receiver);
  for (const std::string& line : headers) transfer.add_header(line);
  transfer.run();
}

}  // namespace gan::hub
