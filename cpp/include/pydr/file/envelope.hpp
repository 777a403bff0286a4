// What every model file has around its contents: signature, version, kind, length and checksum.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "../detail/parallel.hpp"
#include "bytes.hpp"
#include "checksum.hpp"

namespace pydr {

inline constexpr std::uint32_t format_version = 2;

namespace detail {

// NOLINTNEXTLINE(*-enum-size)
enum class ModelKind : std::uint32_t { classifier = 1, ensemble = 2, series = 3 };

/// A transfer in text mode changes its line end, and so shows at once.
inline constexpr std::string_view signature = "\x89PYDR\r\n\x1A";
inline constexpr std::size_t header_bytes = 24;
inline constexpr std::size_t checksum_bytes = 4;

inline std::uint32_t checksum(std::string_view bytes, const Execution& execution) {
    std::uint32_t crc = 0;
    for_each_piece(bytes.size(), execution, [&](std::size_t first, std::size_t count) {
        crc = crc32(bytes.substr(first, count), crc);
    });
    return crc;
}

inline Writer begin_file(ModelKind kind) {
    Writer writer;
    writer.array(signature.data(), signature.size());
    writer.fixed(format_version);
    writer.fixed(kind);
    writer.fixed<std::uint64_t>(0);
    return writer;
}

inline std::string end_file(Writer writer, const Execution& execution) {
    writer.overwrite<std::uint64_t>(header_bytes - 8, writer.written().size() + checksum_bytes);
    writer.fixed(checksum(writer.written(), execution));
    return std::move(writer).take();
}

/// Checks the header, which is the first bytes of a file of `file_size`.
inline ModelKind read_header(std::string_view start, std::uint64_t file_size) {
    if (start.empty()) fail("The model file is empty. Pass a file that pydr saved.");
    if (start.substr(0, signature.size()) != signature.substr(0, start.size())) {
        fail("This is not a pydr model file. Pass a file that pydr saved.");
    }
    Reader reader(start);
    reader.bytes(signature.size());
    const auto version = reader.fixed<std::uint32_t>();
    if (version > format_version) {
        fail("The model file has format version ", version, ", and this pydr reads up to ",
             format_version, ". Upgrade pydr; if it is the newest, the file is damaged.");
    }
    expect(version > 0, "its version is 0");
    const auto kind = reader.fixed<ModelKind>();
    expect(ModelKind::classifier <= kind && kind <= ModelKind::series, "its kind is unknown");
    const auto length = reader.fixed<std::uint64_t>();
    expect(length <= file_size && file_size >= header_bytes + checksum_bytes, "it ends too early");
    expect(length == file_size, "it is longer than its header says");
    return kind;
}

/// `read_header` must have checked the bytes.
inline std::uint32_t version_of(std::string_view bytes) {
    return Reader(bytes.substr(signature.size())).fixed<std::uint32_t>();
}

/// Checks a whole file, and returns a reader of its contents.
inline Reader open_file(std::string_view bytes, ModelKind wanted, const Execution& execution) {
    const ModelKind kind = read_header(bytes, bytes.size());
    const std::string_view covered = bytes.substr(0, bytes.size() - checksum_bytes);
    expect(Reader(bytes.substr(covered.size())).fixed<std::uint32_t>() ==
               checksum(covered, execution),
           "its checksum does not match");
    if (kind != wanted) {
        constexpr const char* names[] = {"", "a DR classifier", "an ensemble", "a series model"};
        fail("The file holds ", names[static_cast<std::size_t>(kind)], ", not ",
             names[static_cast<std::size_t>(wanted)],
             ". Open it with pydr::load, which takes any.");
    }
    return Reader(covered.substr(header_bytes));
}

} // namespace detail
} // namespace pydr
