// Reads a model file whole, and replaces one so that a crash leaves the old or the new.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <random>
#include <string>
#include <string_view>

#include "../detail/buffer.hpp"
#include "../error.hpp"
#include "../execution.hpp"
#include "envelope.hpp"

namespace pydr::detail {

class File {
public:
    /// Errors name `shown`, the path that the user gave.
    File(const std::filesystem::path& path, int flags, mode_t mode, std::string shown)
        : descriptor_(::open(path.c_str(), flags | O_CLOEXEC, mode)), shown_(std::move(shown)) {
        check(descriptor_);
    }
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File() { ::close(descriptor_); }

    [[nodiscard]] int descriptor() const { return descriptor_; }

    void check(long result) const {
        if (result < 0) throw FileError(errno, shown_);
    }

    /// Repeats `::read` or `::write` until all is moved or the file ends. Returns the bytes moved.
    template <class Move, class Byte>
    std::size_t transfer(const Move& move, Byte* bytes, std::size_t count,
                         const Execution& execution) const {
        constexpr std::size_t piece = std::size_t{1} << 24;
        std::size_t done = 0;
        while (done < count) {
            poll(execution);
            const auto moved = move(descriptor_, bytes + done, std::min(piece, count - done));
            if (moved < 0 && errno == EINTR) continue;
            check(moved);
            if (moved == 0) break;
            done += static_cast<std::size_t>(moved);
        }
        return done;
    }

private:
    int descriptor_;
    std::string shown_;
};

inline void check_regular(const struct stat& status, const std::filesystem::path& path) {
    if (S_ISDIR(status.st_mode)) throw FileError(EISDIR, path);
    if (!S_ISREG(status.st_mode)) {
        fail(path, " is a pipe or a device. Give the path of an ordinary file.");
    }
}

/// Returns `parse(bytes)`.
template <class Parse>
auto read_model_file(const std::filesystem::path& path, const Execution& execution,
                     const Parse& parse) {
    const File file(path, O_RDONLY | O_NONBLOCK, 0, path);
    struct stat status = {};
    file.check(::fstat(file.descriptor(), &status));
    check_regular(status, path);
    const auto size = static_cast<std::size_t>(status.st_size);
    // The header comes first, so that a large file of another kind is refused at once.
    char header[header_bytes];
    read_header({header, file.transfer(::read, header, header_bytes, execution)}, size);
    file.check(::lseek(file.descriptor(), 0, SEEK_SET));
    Buffer<char> bytes(size);
    return parse(
        std::string_view(bytes.data(), file.transfer(::read, bytes.data(), size, execution)));
}

/// A new name outlasts a power cut only once its folder is on the disk. Some folders cannot be
/// read or synced, and the file is in place by now, so a failure here is no failure of the save.
inline void sync_folder(const std::filesystem::path& folder) {
    const int descriptor = ::open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return;
    ::fsync(descriptor);
    ::close(descriptor);
}

inline void replace_file(const std::filesystem::path& path, std::string_view bytes,
                         const Execution& execution) {
    // A link keeps pointing at the model, and a private model stays private.
    std::error_code error;
    const auto target = std::filesystem::weakly_canonical(path, error);
    if (error) throw FileError(error.value(), path);
    struct stat old = {};
    const bool replaces = ::stat(target.c_str(), &old) == 0;
    if (replaces) check_regular(old, path);

    auto temporary = target;
    temporary.replace_filename(".pydr-" + std::to_string(std::random_device()()) + ".tmp");
    const File file(temporary, O_WRONLY | O_CREAT | O_EXCL, replaces ? 0600 : 0666, path);
    try {
        if (replaces) ::fchmod(file.descriptor(), old.st_mode & 0777);
        if (file.transfer(::write, bytes.data(), bytes.size(), execution) < bytes.size()) {
            throw FileError(ENOSPC, path);
        }
        file.check(::fsync(file.descriptor()));
        file.check(std::rename(temporary.c_str(), target.c_str()));
    } catch (...) {
        ::unlink(temporary.c_str());
        throw;
    }
    sync_folder(target.parent_path());
}

} // namespace pydr::detail
