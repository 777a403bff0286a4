// Lets one function describe a layout for both saving and loading, with each field's range.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

#include "bytes.hpp"

namespace pydr::detail {

template <class T>
using Bound = std::common_type_t<T>;

struct FieldWriter {
    static constexpr bool loads = false;

    template <class T>
    void number(const T& value, Bound<T> = {}, Bound<T> = {}) {
        writer.fixed(value);
    }
    void flag(bool value) { writer.flag(value); }
    void text(const std::string& value) { writer.text(value); }
    void count(std::size_t value, std::size_t, std::size_t) {
        writer.fixed(static_cast<std::uint32_t>(value));
    }

    template <class T>
    void numbers(const std::vector<T>& values, std::size_t, Bound<T>, Bound<T>) {
        writer.array(values.data(), values.size());
    }

    template <class T, class Each>
    void items(const std::vector<T>& values, std::size_t, const Each& each) {
        for (const T& value : values) each(value);
    }

    template <class T, class Each>
    void list(const std::vector<T>& values, std::size_t, std::size_t, const Each& each) {
        count(values.size(), 0, 0);
        items(values, 0, each);
    }

    Writer& writer;
};

struct FieldReader {
    static constexpr bool loads = true;

    template <class T>
    void number(T& value, Bound<T> least, Bound<T> most) {
        value = reader.within<T>(least, most);
    }
    void flag(bool& value) { value = reader.flag(); }
    void text(std::string& value) { value = reader.text(); }

    /// The file holds it as a `u32`.
    void count(std::size_t& value, std::size_t least, std::size_t most) {
        value = reader.fixed<std::uint32_t>();
        expect(least <= value && value <= most, "a count is out of range");
    }

    /// An earlier field gives their number, `size`.
    template <class T>
    void numbers(std::vector<T>& values, std::size_t size, Bound<T> least, Bound<T> most) {
        values.resize(reader.backed(size, sizeof(T)));
        reader.array(values.data(), size);
        bool in_range = true;
        for (const T value : values) in_range &= least <= value && value <= most;
        expect(in_range, "a number is out of range");
    }

    /// Items take memory only as the file backs them.
    template <class T, class Each>
    void items(std::vector<T>& values, std::size_t size, const Each& each) {
        while (values.size() < size) each(values.emplace_back());
    }

    /// A count, and then the items.
    template <class T, class Each>
    void list(std::vector<T>& values, std::size_t least, std::size_t most, const Each& each) {
        std::size_t size = 0;
        count(size, least, most);
        items(values, size, each);
    }

    Reader& reader;
};

} // namespace pydr::detail
