// This process and its machine, as the operating system sees them.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>

namespace gan {

/// A variable's value, unless it is unset or empty.
std::optional<std::string> environment(const char* name);

/// Fills the place of each standard stream that is closed, which the next file to be opened would otherwise take. Using
/// such a stream still fails.
void reserve_standard_streams();

/// The cores that this process may use: its affinity mask, cut to its container's quota.
int usable_cores();

/// The memory that this process has resident, and the most that it has had.
int64_t resident_bytes();
int64_t peak_resident_bytes();

/// Whether `ulimit -d` or `ulimit -v` limits this process.
bool has_memory_limit();

/// Whether those limits leave room for so many more bytes.
bool has_room_for(int64_t bytes);

/// The memory that a new thread's stack counts against those limits.
int64_t thread_stack_bytes();

/// Has malloc keep large blocks for reuse, for the rest of the process. It would otherwise hand each back to the
/// system, which has to map and clear the pages again for the next.
void keep_freed_memory();

/// Asks for huge pages behind a large buffer that is about to be filled. Mapping a large photo 4 KiB at a time takes
/// longer than copying it.
void prefer_huge_pages(void* data, size_t bytes);

/// The processor's name, as its maker gives it.
std::string cpu_name();

bool has_nvidia_driver();

/// The width of the terminal that `stream` writes to, unless it is no terminal or one that cannot redraw a line.
std::optional<int> terminal_columns(std::FILE* stream);

/// GAN_GENERATE_CACHE, or `gan-generate` in the user's cache folder. It may not exist, or not be writable.
std::optional<std::filesystem::path> cache_folder();

}  // namespace gan
