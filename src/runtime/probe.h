#pragma once

namespace gan::runtime::gpu {

enum class Code { kNone, kMachine, kPtx };

/// The kind of code in this build that the current device can run. PTX for the device's own generation counts as
/// machine code.
Code probe();

}  // namespace gan::runtime::gpu
