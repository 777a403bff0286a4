#include <iterator>
#include <pydr/big_index.hpp>
#include <pydr/classifier.hpp>
#include <string>

#include "convert.hpp"

namespace pydr::python {
namespace {

py::object to_integer(const BigIndex& index) {
    std::string bytes;
    export_bits(index, std::back_inserter(bytes), 8);
    return py::type::of(py::int_()).attr("from_bytes")(py::bytes(bytes), "big");
}

py::object to_integer(uint128 index) {
    py::int_ low(static_cast<std::uint64_t>(index));
    if (index >> 64 == 0) return std::move(low);
    return (py::int_(static_cast<std::uint64_t>(index >> 64)) << py::int_(64)) | low;
}

/// Of uint64 where that is exact, and otherwise of Python integers.
template <class Int>
py::array to_index_array(const std::vector<Int>& indices) {
    if constexpr (std::is_same_v<Int, std::uint64_t>) {
        return py::array_t<Int>(static_cast<py::ssize_t>(indices.size()), indices.data());
    } else {
        py::list integers(indices.size());
        for (std::size_t i = 0; i < indices.size(); ++i) {
            if (PyErr_CheckSignals() != 0) throw py::error_already_set();
            integers[i] = to_integer(indices[i]);
        }
        return py::module_::import("numpy").attr("array")(integers, "object");
    }
}

py::array rank_rows(const py::handle& array) {
    const Rows rows(array);
    detail::Buffer<std::int32_t> ranks(rows->rows() * rows->features());
    released(1, [&](const Execution& execution) { rank(*rows, ranks.data(), execution); });
    return to_array<std::int32_t>(std::move(ranks), {rows->rows(), rows->features()});
}

py::array index_rows(const py::handle& array) {
    const Rows rows(array);
    const std::size_t levels = detail::rankable(rows->features()) - 1;
    return with_index_type(rows->features(), [&](auto zero) {
        using Int = decltype(zero);
        constexpr bool native = std::is_same_v<Int, std::uint64_t>;
        std::conditional_t<native, detail::Buffer<std::uint64_t>, std::vector<Int>> found(
            rows->rows() * levels);
        released(1, [&](const Execution& execution) { indices(*rows, found.data(), execution); });
        if constexpr (native) {
            return to_array<Int>(std::move(found), {rows->rows(), levels});
        } else {
            return to_index_array(found).reshape({rows->rows(), levels});
        }
    });
}

py::object combination_index(std::size_t features, const Members& members) {
    return with_index_type(features, [&](auto zero) {
        return to_integer(BigIndex(Indexer<decltype(zero)>(features).index(members)));
    });
}

Members combination_at(std::size_t features, std::size_t size, const std::string& big_endian) {
    BigIndex index;
    const auto* bytes = reinterpret_cast<const unsigned char*>(big_endian.data());
    if (!big_endian.empty()) import_bits(index, bytes, bytes + big_endian.size(), 8);
    return with_index_type(features, [&](auto zero) {
        using Int = decltype(zero);
        // An index that the type cannot hold is out of range, as 0 is.
        const auto narrowed = static_cast<Int>(index);
        return Indexer<Int>(features).at(size, BigIndex(narrowed) == index ? narrowed : zero);
    });
}

py::list class_indices(const Classifier& model, const Label& label) {
    return with_index_type(model.features(), [&](auto zero) {
        py::list levels;
        for (const auto& level : released(1, [&](const Execution& execution) {
                 return model.class_indices<decltype(zero)>(label, execution);
             })) {
            levels.append(to_index_array(level));
        }
        return levels;
    });
}

} // namespace

void bind_encoding(py::module_& module) {
    module.def("rank", rank_rows)
        .def("indices", index_rows)
        .def("combination_index", combination_index)
        .def("combination_at", combination_at)
        .def("class_indices", class_indices);
}

} // namespace pydr::python
