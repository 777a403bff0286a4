#include "table.hpp"

#include <deque>
#include <pydr/ensemble/encode/levels.hpp>

#include "arrow.hpp"
#include "convert.hpp"

namespace pydr::python {
namespace {

using detail::CellTexts;

Matrix view_numbers(const py::handle& column) {
    const auto array = py::reinterpret_borrow<py::array>(column);
    if (!py::isinstance<py::array>(column) || array.ndim() != 1)
        throw py::type_error("Expected a 1-D array.");
    const auto view = [&](auto zero) {
        return Matrix(static_cast<const decltype(zero)*>(array.data()), array.shape(0), 1,
                      array.strides(0), sizeof zero);
    };
    const py::dtype type = array.dtype();
    return type.kind() == 'b' ? view(std::uint8_t{}) : visit_dtype(type, view);
}

SparseMatrix view_sparse(const py::tuple& parts) {
    using Starts = py::array_t<std::int64_t, py::array::c_style>;
    using Indices = py::array_t<std::int32_t, py::array::c_style>;
    const Matrix starts = view_numbers(parts[0]);
    const Matrix indices = view_numbers(parts[1]);
    const Matrix values = view_numbers(parts[2]);
    if (!py::isinstance<Starts>(parts[0]) || !py::isinstance<Indices>(parts[1]) ||
        starts.rows() == 0 || values.rows() != indices.rows() ||
        (parts[2].cast<py::array>().flags() & py::array::c_style) == 0) {
        throw py::type_error("Expected int64 starts, and an int32 index for each value.");
    }
    return values.visit([&](auto zero) {
        return SparseMatrix(reinterpret_cast<const std::int64_t*>(starts.address(0, 0)),
                            reinterpret_cast<const std::int32_t*>(indices.address(0, 0)),
                            reinterpret_cast<const decltype(zero)*>(values.address(0, 0)),
                            values.rows(), starts.rows() - 1, parts[3].cast<std::size_t>());
    });
}

py::object to_python(const Texts::Cell& cell) {
    return cell ? py::object(py::str(*cell)) : py::none();
}

/// The text of the level that an object is, or None for a missing cell.
py::object spelt(const py::handle& cell) {
    if (cell.is_none()) return py::none();
    if (PyFloat_Check(cell.ptr())) {
        const double number = PyFloat_AS_DOUBLE(cell.ptr());
        return to_python(CellTexts(Column(&number, 1))[0]);
    }
    if (PyBytes_Check(cell.ptr())) return cell.attr("decode")();
    const std::string_view type = Py_TYPE(cell.ptr())->tp_name;
    if (type == "numpy.float32") {
        const auto number = cell.cast<float>();
        return to_python(CellTexts(Column(&number, 1))[0]);
    }
    const std::string_view name = type.substr(type.rfind('.') + 1);
    return name == "NAType" || name == "NaTType" ? py::object(py::none()) : py::str(cell);
}

/// It lasts as long as the string.
std::string_view utf8_of(const py::handle& text) {
    py::ssize_t size = 0;
    const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
    if (bytes == nullptr) throw py::error_already_set();
    return {bytes, static_cast<std::size_t>(size)};
}

/// Cells as places among texts.
struct CodedCells {
    detail::Buffer<std::int32_t> codes;
    std::vector<std::string_view> levels;
    /// Another thread may change the array while the GIL is released, so its strings are held.
    std::vector<py::object> owners;
};

/// What an Arrow producer has handed over.
struct ArrowColumn {
    ArrowColumn() = default;
    ArrowColumn(const ArrowColumn&) = delete;
    ArrowColumn& operator=(const ArrowColumn&) = delete;
    ~ArrowColumn() {
        if (schema.release != nullptr) schema.release(&schema);
        for (ArrowArray& chunk : chunks) {
            if (chunk.release != nullptr) chunk.release(&chunk);
        }
    }

    void receive(const py::handle& source) {
        if (const py::object open = py::getattr(source, "__arrow_c_stream__", py::none());
            !open.is_none()) {
            return receive_stream(open());
        }
        if (!py::hasattr(source, "__arrow_c_array__"))
            throw py::type_error("Expected a NumPy array or an Arrow array.");
        const py::tuple capsules = source.attr("__arrow_c_array__")();
        std::swap(schema, *py::capsule(capsules[0]).get_pointer<ArrowSchema>());
        std::swap(chunks.emplace_back(), *py::capsule(capsules[1]).get_pointer<ArrowArray>());
    }

    void receive_stream(const py::capsule& capsule) {
        auto* stream = capsule.get_pointer<ArrowArrayStream>();
        int fault = stream->get_schema(stream, &schema);
        while (fault == 0) {
            fault = stream->get_next(stream, &chunks.emplace_back());
            if (chunks.back().release == nullptr) break;
        }
        if (fault != 0) detail::fail("Arrow could not hand over a column. Copy the table first.");
        chunks.pop_back();
    }

    ArrowSchema schema;
    std::vector<ArrowArray> chunks;
    ChunkedTexts texts;
    std::vector<std::int64_t> codes;
};

Matrix view_indices(char format, const ArrowArray& array) {
    const auto view = [&](auto zero) {
        return Matrix(buffer_of<decltype(zero)>(array, 1) + array.offset, array.length, 1);
    };
    switch (format) {
    case 'c':
        return view(std::int8_t{});
    case 'C':
        return view(std::uint8_t{});
    case 's':
        return view(std::int16_t{});
    case 'S':
        return view(std::uint16_t{});
    case 'i':
    case 'I':
        return view(std::int32_t{});
    default:
        return view(std::int64_t{});
    }
}

Column view_dictionary(ArrowColumn& column) {
    const char format = *column.schema.format;
    const char* level_format = column.schema.dictionary->format;
    if (column.chunks.size() == 1 && validity_of(column.chunks[0]) == nullptr) {
        column.texts.add(level_format, *column.chunks[0].dictionary);
        return {view_indices(format, column.chunks[0]), column.texts.texts()};
    }
    std::size_t rows = 0;
    for (const ArrowArray& chunk : column.chunks) rows += chunk.length;
    column.codes.reserve(rows);
    for (const ArrowArray& chunk : column.chunks) {
        const auto first = static_cast<std::int64_t>(column.texts.size());
        const Matrix indices = view_indices(format, chunk);
        indices.visit([&](auto zero) {
            for (std::size_t row = 0; row < indices.rows(); ++row) {
                const auto index = detail::read_unaligned<decltype(zero)>(indices.address(row, 0));
                column.codes.push_back(
                    is_valid(chunk, row) ? first + static_cast<std::int64_t>(index) : -1);
            }
        });
        column.texts.add(level_format, *chunk.dictionary);
    }
    return {Matrix(column.codes.data(), rows, 1), column.texts.texts()};
}

/// Levels that are numbers, or codes themselves, are spelt out.
struct SpeltLevels {
    std::deque<std::string> texts;
    std::vector<std::string_view> cells;
};

} // namespace

Column ColumnViews::view(const py::handle& column) {
    if (py::isinstance<py::array>(column)) {
        const bool has_objects = py::reinterpret_borrow<py::array>(column).dtype().kind() == 'O';
        return has_objects ? view_objects(column) : Column(view_numbers(column));
    }
    if (!py::isinstance<py::tuple>(column)) return view_arrow(column);
    const auto parts = py::reinterpret_borrow<py::tuple>(column);
    return parts.size() == 1 ? Column(view_numbers(parts[0]), Kind::date)
                             : view_coded(parts[0], parts[1]);
}

/// A cell that equals a recent one gets its code, so that few strings have to be held.
Column ColumnViews::view_objects(const py::handle& objects) {
    const auto array = py::reinterpret_borrow<py::array>(objects);
    if (array.ndim() != 1) throw py::type_error("Expected a 1-D array.");
    const auto rows = static_cast<std::size_t>(array.shape(0));
    auto& coded = keep<CodedCells>();
    coded.codes = detail::Buffer<std::int32_t>(rows);
    const std::size_t slots = rows < 64 ? 1 : rows < 4096 ? 256 : 4096;
    std::vector<std::pair<detail::LevelKey, std::int32_t>> recent(slots, {detail::missing_key, -1});
    const char* next = static_cast<const char*>(array.data());
    const py::ssize_t step = array.strides(0);
    for (std::size_t row = 0; row < rows; ++row, next += step) {
        auto cell = detail::read_unaligned<py::handle>(next);
        py::object spelling;
        if (cell && !PyUnicode_Check(cell.ptr())) cell = spelling = spelt(cell);
        coded.codes[row] = -1;
        if (!cell || cell.is_none()) continue;
        const std::string_view text = utf8_of(cell);
        const detail::LevelKey key = detail::key_of_text(text);
        auto& [known, code] = recent[key & (slots - 1)];
        if (known != key) {
            known = key;
            code = static_cast<std::int32_t>(coded.levels.size());
            coded.levels.push_back(text);
            coded.owners.push_back(py::reinterpret_borrow<py::object>(cell));
        }
        coded.codes[row] = code;
    }
    return {Matrix(coded.codes.data(), rows, 1), Texts(coded.levels.data(), coded.levels.size())};
}

Column ColumnViews::view_arrow(const py::handle& source) {
    auto& column = keep<ArrowColumn>();
    column.receive(source);
    const ArrowSchema* levels = column.schema.dictionary;
    if (!ChunkedTexts::reads(levels != nullptr ? levels->format : column.schema.format))
        throw py::type_error("Expected an Arrow array of strings, or a dictionary of them.");
    if (levels != nullptr) return view_dictionary(column);
    for (const ArrowArray& chunk : column.chunks) column.texts.add(column.schema.format, chunk);
    return column.texts.texts();
}

Column ColumnViews::view_coded(const py::handle& codes, const py::handle& levels) {
    const Column listed = view(levels);
    if (!listed.values()) return {view_numbers(codes), *listed.texts()};
    auto& spelling = keep<SpeltLevels>();
    CellTexts texts(listed);
    for (std::size_t level = 0; level < listed.rows(); ++level) {
        Texts::Cell text = texts[level];
        if (text && !listed.texts()) text = spelling.texts.emplace_back(*text);
        spelling.cells.push_back(text.value_or(std::string_view()));
    }
    return {view_numbers(codes), Texts(spelling.cells.data(), spelling.cells.size())};
}

Table TableView::view(const py::handle& rows) {
    if (py::isinstance<py::tuple>(rows)) return view_sparse(rows.cast<py::tuple>());
    if (!py::isinstance<py::list>(rows)) return *Rows(rows);
    // The list may change while the GIL is released.
    held_ = py::tuple(py::reinterpret_borrow<py::object>(rows));
    columns_.reserve(py::len(held_));
    for (const py::handle column : held_) columns_.push_back(views_.view(column));
    return columns_;
}

void bind_table(py::module_& module) {
    module.def("level_texts", [](const py::handle& cells) {
        ColumnViews views;
        const Column column = views.view(cells);
        CellTexts texts(column);
        py::list found(column.rows());
        for (std::size_t row = 0; row < column.rows(); ++row) found[row] = to_python(texts[row]);
        return found;
    });
}

} // namespace pydr::python
