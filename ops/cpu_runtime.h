// How the CPU kernels run in this process.
#pragma once

namespace gan::ops::cpu {

/// The instruction set in use: "avx512", "avx2" or "portable". It is the best that the processor has, or a lower one
/// that GAN_OPS_CPU names.
const char* instruction_set();

/// Has the idle threads of libtorch's pool sleep and not spin, for the rest of the process. Where other programs share
/// the cores, a spinning thread takes the time of the one that it waits for, and small networks run many times slower.
/// It has no effect unless the pool has more than half as many threads as the process has cores.
void stop_spinning();

}  // namespace gan::ops::cpu
