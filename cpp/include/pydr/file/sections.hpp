// The tagged sections of a model file, which let later releases add to it without a new version.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>

#include "bytes.hpp"

namespace pydr::detail {

inline constexpr std::size_t tag_bytes = 4;

/// A tag has four letters. A reader may skip a section whose tag starts with a small one.
template <class Write>
void write_section(Writer& writer, std::string_view tag, const Write& write) {
    writer.array(tag.data(), tag.size());
    writer.fixed<std::uint64_t>(0);
    const std::size_t start = writer.written().size();
    write();
    writer.overwrite<std::uint64_t>(start - 8, writer.written().size() - start);
}

class Sections {
public:
    explicit Sections(Reader reader) {
        while (reader.left() > 0) {
            const std::string_view tag = reader.bytes(tag_bytes);
            const std::string_view bytes = reader.bytes(reader.fixed<std::uint64_t>());
            expect(unread_.emplace(tag, bytes).second, "it has a section twice");
        }
    }

    /// Calls `read` with a reader of the section, all of which it must use. False if there is none.
    template <class Read>
    bool read_if_present(std::string_view tag, const Read& read) {
        const auto found = unread_.extract(tag);
        if (found.empty()) return false;
        Reader reader(found.mapped());
        read(reader);
        reader.finish();
        return true;
    }

    template <class Read>
    void read(std::string_view tag, const Read& read) {
        expect(read_if_present(tag, read), "a section is missing");
    }

    void finish() const {
        for (const auto& section : unread_) {
            if (section.first[0] >= 'a' && section.first[0] <= 'z') continue;
            fail("The model file has a section that this pydr does not know. Upgrade pydr; if it "
                 "is the newest, the file is damaged.");
        }
    }

private:
    std::map<std::string_view, std::string_view> unread_;
};

} // namespace pydr::detail
