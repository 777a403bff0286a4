// Reads text through Arrow's C data interface, which pandas, Polars and pyarrow all offer.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <pydr/data/column.hpp>
#include <string_view>
#include <vector>

namespace pydr::python {

// The interface fixes the layout of these three.

struct ArrowSchema {
    const char* format = nullptr;
    const char* name = nullptr;
    const char* metadata = nullptr;
    std::int64_t flags = 0;
    std::int64_t n_children = 0;
    ArrowSchema** children = nullptr;
    ArrowSchema* dictionary = nullptr;
    void (*release)(ArrowSchema*) = nullptr;
    void* private_data = nullptr;
};

struct ArrowArray {
    std::int64_t length = 0;
    std::int64_t null_count = 0;
    std::int64_t offset = 0;
    std::int64_t n_buffers = 0;
    std::int64_t n_children = 0;
    const void** buffers = nullptr;
    ArrowArray** children = nullptr;
    ArrowArray* dictionary = nullptr;
    void (*release)(ArrowArray*) = nullptr;
    void* private_data = nullptr;
};

struct ArrowArrayStream {
    int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
    int (*get_next)(ArrowArrayStream*, ArrowArray*);
    const char* (*get_last_error)(ArrowArrayStream*);
    void (*release)(ArrowArrayStream*);
    void* private_data;
};

template <class T>
const T* buffer_of(const ArrowArray& array, std::size_t index) {
    return static_cast<const T*>(array.buffers[index]);
}

inline const std::uint8_t* validity_of(const ArrowArray& array) {
    return array.null_count != 0 ? buffer_of<std::uint8_t>(array, 0) : nullptr;
}

inline bool is_valid(const ArrowArray& array, std::size_t row) {
    const std::uint8_t* bits = validity_of(array);
    const std::size_t bit = array.offset + row;
    return bits == nullptr || (bits[bit / 8] >> bit % 8 & 1) != 0;
}

/// A string view has sixteen bytes: the length, then the text if it is short, or else its place.
inline Texts::Cell viewed_cell(const ArrowArray& array, std::size_t row) {
    if (!is_valid(array, row)) return {};
    const std::int32_t* view = buffer_of<std::int32_t>(array, 1) + 4 * (array.offset + row);
    const char* text = view[0] <= 12 ? reinterpret_cast<const char*>(view + 1)
                                     : buffer_of<char>(array, 2 + view[2]) + view[3];
    return std::string_view(text, view[0]);
}

/// A column's pieces as one. It must stay in place while its `texts` are in use.
class ChunkedTexts {
public:
    static bool reads(std::string_view format) {
        return format == "u" || format == "U" || format == "vu";
    }

    void add(std::string_view format, const ArrowArray& array) {
        const auto rows = static_cast<std::size_t>(array.length);
        if (rows == 0) return;
        const auto packed = [&](auto zero) {
            return Texts(buffer_of<decltype(zero)>(array, 1) + array.offset,
                         buffer_of<char>(array, 2), rows, validity_of(array), array.offset);
        };
        chunks_.push_back(format == "u"   ? packed(std::int32_t{})
                          : format == "U" ? packed(std::int64_t{})
                                          : Texts::read_by<viewed_cell>(&array, rows));
        ends_.push_back(size() + rows);
    }

    [[nodiscard]] std::size_t size() const { return ends_.empty() ? 0 : ends_.back(); }

    [[nodiscard]] Texts texts() const {
        return chunks_.size() == 1 ? chunks_[0] : Texts::read_by<cell>(this, size());
    }

private:
    static Texts::Cell cell(const ChunkedTexts& self, std::size_t row) {
        const auto end = std::upper_bound(self.ends_.begin(), self.ends_.end(), row);
        const Texts& chunk = self.chunks_[end - self.ends_.begin()];
        return chunk[row + chunk.size() - *end];
    }

    std::vector<Texts> chunks_;
    std::vector<std::size_t> ends_;
};

} // namespace pydr::python
