#include "runtime/replayed.h"

#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <memory>

#include "runtime/gpu.h"

namespace gan::runtime {
namespace {

struct Graph {
  Graph(const TensorFunction& function, const at::Tensor& example)
      : input(example.to(at::kFloat, false, /*copy=*/true)) {
    const c10::impl::VirtualGuardImpl backend(example.device().type());
    const c10::StreamGuard capturing(backend.getNewStream(example.device()));
    gpu::release_cache();  // a graph cannot reuse what the earlier calls left
    gpu::allocate_workspaces();
    replay = gpu::capture([&] { result = function(input); });
  }

  at::Tensor input, result;
  std::function<void()> replay;
};

}  // namespace

TensorFunction replayed(TensorFunction function, int64_t batch, int eager_calls) {
  struct State {
    int calls = 0;
    std::optional<Graph> graph;
  };
  return [function = std::move(function), batch, eager_calls, state = std::make_shared<State>()](const at::Tensor& x) {
    if (x.is_cpu() || x.size(0) != batch || (!state->graph && state->calls++ < eager_calls)) return function(x);
    if (!state->graph) state->graph.emplace(function, x);
    state->graph->input.copy_(x);
    state->graph->replay();
    return state->graph->result;
  };
}

}  // namespace gan::runtime
