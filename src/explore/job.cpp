#include "explore/job.h"

#include "base/interrupt.h"
#include "explore/explorer.h"
#include "explore/http_server.h"

namespace gan::explore {

void serve(const Job& job, const std::function<void(const Site&)>& visit) {
  HttpServer server(job.port);  // A port that is taken is reported before the model loads.
  Explorer explorer(job);
  Site site = explorer.site();
  site.port = server.port();
  site.token = server.token();

  catch_interrupts();
  server.start(explorer.routes());
  std::future<void> visitor = std::async(std::launch::async, visit, site);
  explorer.queue().run([&] { return visitor.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
  server.stop();
  visitor.get();
}

}  // namespace gan::explore
