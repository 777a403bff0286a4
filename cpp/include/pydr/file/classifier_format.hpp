// A classifier's counts in a model file. Everything is sorted, so equal models give equal bytes.
// docs/model-file.md has the layout.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "../classifier/state.hpp"
#include "../classifier/weighting.hpp"
#include "envelope.hpp"
#include "preamble.hpp"
#include "sections.hpp"
#include "source_format.hpp"
#include "source_version_1.hpp"

namespace pydr::detail {

/// Writes a set's classes in label order, each as one number: 4 * (columns skipped) + 2 * (a count
/// above one follows) + (another class follows).
class TallyWriter {
public:
    explicit TallyWriter(const Roster& roster) : columns_(roster.columns()) {}

    void operator()(Writer& writer, const Tallies& tallies, Tally tally) {
        if (!is_record(tally)) {
            write(writer, columns_[tallies.format().id(tally)], tallies.format().count(tally),
                  false);
            return;
        }
        entries_.clear();
        tallies.for_each(tally, [&](ClassId id, std::uint32_t count) {
            entries_.emplace_back(columns_[id], count);
        });
        if (!std::is_sorted(entries_.begin(), entries_.end()))
            std::sort(entries_.begin(), entries_.end());
        std::uint32_t next = 0;
        for (const auto& [column, count] : entries_) {
            write(writer, column - next, count, column != entries_.back().first);
            next = column + 1;
        }
    }

private:
    static void write(Writer& writer, std::uint64_t skipped, std::uint32_t count, bool more) {
        writer.varint(4 * skipped + (count > 1 ? 2 : 0) + (more ? 1 : 0));
        if (count > 1) writer.varint(count);
    }

    std::vector<std::uint32_t> columns_;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> entries_;
};

/// Reads one level's tallies, and checks that they hold each class's rows exactly.
class TallyReader {
public:
    explicit TallyReader(const Roster& roster) : unread_(roster.rows_by_column()) {}

    template <class Visit>
    void operator()(Reader& reader, const Visit& visit) {
        std::uint64_t code = 1;
        for (std::uint64_t column = 0; (code & 1U) != 0; ++column) {
            code = reader.varint();
            column += code >> 2;
            const std::uint64_t count = (code & 2U) != 0 ? reader.varint() : 1;
            expect(column < unread_.size() && count > 0 && count <= unread_[column], mismatch);
            unread_[column] -= count;
            visit(static_cast<ClassId>(column), static_cast<std::uint32_t>(count));
        }
    }

    void finish() const {
        for (const std::uint64_t rows : unread_) expect(rows == 0, mismatch);
    }

private:
    static constexpr const char* mismatch = "its counts do not add up to its classes' rows";
    std::vector<std::uint64_t> unread_;
};

/// A narrow level's slots with masks in place of keys, in ascending order, by a radix sort.
inline void sort_masks(const HashTable& table, std::size_t features, std::size_t k,
                       std::vector<Slot>& sorted, std::vector<Slot>& scratch) {
    sorted.resize(table.size());
    Slot* next = sorted.data();
    table.for_each(
        [&](const Slot& slot) { *next++ = {mask_of_key(slot.key, features, k), 0, slot.tally}; });
    scratch.resize(sorted.size());
    const std::size_t digit_bits =
        divide_up(features, divide_up(features, sorted.size() > 2048 ? 10 : 6));
    const std::uint64_t digit = (std::uint64_t{1} << digit_bits) - 1;
    std::vector<std::uint32_t> starts(digit + 1);
    for (std::size_t shift = 0; shift < features; shift += digit_bits) {
        std::fill(starts.begin(), starts.end(), 0);
        for (const Slot& slot : sorted) ++starts[slot.key >> shift & digit];
        std::uint32_t start = 0;
        for (auto& entry : starts) start += std::exchange(entry, start);
        for (const Slot& slot : sorted) scratch[starts[slot.key >> shift & digit]++] = slot;
        sorted.swap(scratch);
    }
}

inline void write_narrow(Writer& writer, const ClassifierState& state, const Execution& execution) {
    const Levels& levels = state.counts.levels;
    std::vector<std::string> sections(levels.size());
    for_each_task(levels.size() - 1, 4 * levels.sets(), execution, [&] {
        return [&, write_tally = TallyWriter(state.roster), sorted = std::vector<Slot>(),
                scratch = std::vector<Slot>()](std::size_t task) mutable {
            const Level& level = levels[task + 1];
            sort_masks(level.table, state.counts.features, task + 1, sorted, scratch);
            Writer section;
            section.reserve(5 * sorted.size());
            std::uint64_t previous = 0;
            for (const Slot slot : sorted) {
                section.varint(slot.key - previous);
                previous = slot.key;
                write_tally(section, level.tallies, slot.tally);
            }
            sections[task + 1] = std::move(section).take();
        };
    });
    std::size_t bytes = 0;
    for (const auto& section : sections) bytes += section.size() + 16;
    writer.reserve(bytes);
    for (std::size_t k = 1; k < levels.size(); ++k) {
        writer.fixed<std::uint64_t>(levels[k].table.size());
        writer.text(std::exchange(sections[k], {}));
    }
}

/// Returns false if the table must move first.
inline bool read_narrow_level(Reader reader, std::size_t sets, std::size_t k,
                              ClassifierState& state) {
    Level& level = state.counts.levels[k];
    const std::uint64_t all = ~std::uint64_t{0} >> (64 - state.counts.features);
    TallyReader read_tally(state.roster);
    // Sets wait here while their slots are fetched.
    std::array<Slot, 64> batch = {};
    std::uint64_t mask = 0;
    for (std::size_t done = 0; done < sets; done += batch.size()) {
        const std::size_t count = std::min(batch.size(), sets - done);
        for (std::size_t i = 0; i < count; ++i) {
            const std::uint64_t step = reader.varint();
            expect(step > 0 && step <= all - mask, "its sets are out of order");
            mask += step;
            expect(static_cast<std::size_t>(__builtin_popcountll(mask)) == k,
                   "a set has the wrong size");
            Slot slot = {key_of_mask(mask, state.counts.features), 0, 0};
            prefetch_window(level.table.home(slot.key));
            bool fits = true;
            read_tally(reader, [&](ClassId id, std::uint32_t rows) {
                slot.tally = level.tallies.add(slot.tally, id, rows, state.roster.id_limit(),
                                               level.table.format().max_tally());
                fits &= slot.tally != 0;
            });
            if (!fits) return false;
            batch[i] = slot;
        }
        for (std::size_t i = 0; i < count; ++i) {
            if (!level.table.insert(level.table.find(batch[i].key).probe, 0, batch[i].tally))
                return false;
        }
    }
    read_tally.finish();
    reader.finish();
    return true;
}

inline void read_narrow(Reader& reader, ClassifierState& state, const Execution& execution) {
    Levels& levels = state.counts.levels;
    std::vector<Demand> demands(levels.size());
    std::vector<std::string_view> sections(levels.size());
    const std::size_t steps = reader.left();
    for (std::size_t k = 1; k < levels.size(); ++k) {
        const auto count = reader.fixed<std::uint64_t>();
        sections[k] = reader.bytes(reader.fixed<std::uint64_t>());
        demands[k].sets = Reader(sections[k]).backed(count, 2);
        // A set takes two varints, and each further one becomes about a word of a record.
        const auto numbers = static_cast<std::size_t>(std::count_if(
            sections[k].begin(), sections[k].end(), [](unsigned char byte) { return byte < 128; }));
        demands[k].record_bytes = 4 * (numbers - std::min(numbers, 2 * demands[k].sets));
        levels[k].is_stalled = true;
    }
    while (levels.is_stalled()) {
        std::vector<std::size_t> unread;
        for (std::size_t k = 1; k < levels.size(); ++k) {
            if (levels[k].is_stalled) unread.push_back(k);
        }
        levels.reserve([&](std::size_t k) { return demands[k]; }, state.size_with(0), false,
                       execution);
        parallel_for(unread.size(), steps, execution, [&](std::size_t task) {
            const std::size_t k = unread[task];
            if (read_narrow_level(Reader(sections[k]), demands[k].sets, k, state)) {
                return levels[k].collect_records();
            }
            demands[k].record_bytes = std::max(demands[k].record_bytes, levels[k].tallies.bytes());
            levels[k].clear();
            levels[k].is_stalled = true;
        });
    }
    levels.trim(state.size_with(0), execution.threads);
}

inline void write_wide(Writer& writer, const ClassifierState& state, const Execution& execution) {
    const std::size_t features = state.counts.features;
    const Level& level = state.counts.levels[0];
    std::vector<std::pair<const std::uint16_t*, Tally>> rankings;
    rankings.reserve(level.table.size());
    level.table.for_each([&](const Slot& slot) {
        rankings.emplace_back(state.counts.witnesses.ranks(slot.witness), slot.tally);
    });
    std::size_t comparisons = 0;
    std::sort(rankings.begin(), rankings.end(), [&](const auto& a, const auto& b) {
        if (++comparisons % 1024 == 0) poll(execution);
        return std::lexicographical_compare(a.first, a.first + features, b.first,
                                            b.first + features);
    });
    writer.reserve(rankings.size() * (2 * features + 2));
    writer.fixed<std::uint64_t>(rankings.size());
    TallyWriter write_tally(state.roster);
    for (const auto& [ranks, tally] : rankings) {
        poll(execution);
        writer.array(ranks, features);
        write_tally(writer, level.tallies, tally);
    }
}

inline void read_wide(Reader& reader, ClassifierState& state, const Execution& execution) {
    const std::size_t features = state.counts.features;
    std::size_t left = reader.backed(reader.fixed<std::uint64_t>(), 2 * features + 1);
    TallyReader read_tally(state.roster);
    Rankings rankings;
    // Rankings are learnt in parts, so that a large file is not held twice. A ranking's further
    // classes take a byte each in the file, and must not each take a copy of it.
    const std::size_t most_held = std::min(2 * left + 64, (std::size_t{1} << 27) / features);
    rankings.ranks.reserve(std::min(left, most_held + 1) * features);
    state.counts.witnesses.reserve_more(left, left, execution);
    const auto ids = same_ids(state.roster.id_limit());
    const auto learn = [&] {
        Learner(state.counts, rankings.labelled(features, ids), state.counts.witnesses.size(),
                ids.size())
            .run(execution, [](std::size_t, std::size_t) {});
        rankings = {};
    };
    std::vector<std::uint16_t> ranks(features);
    std::vector<std::uint8_t> seen(features);
    for (; left > 0; --left) {
        if (left % 256 == 0) poll(execution);
        reader.array(ranks.data(), features);
        std::fill(seen.begin(), seen.end(), 0);
        for (const std::uint16_t rank : ranks) {
            expect(rank < features && seen[rank]++ == 0, "a ranking is not a permutation");
        }
        read_tally(reader, [&](ClassId id, std::uint32_t count) {
            rankings.append(ranks.data(), features, id, count);
            if (rankings.codes.size() > most_held) learn();
        });
    }
    read_tally.finish();
    learn();
}

inline std::string write_classifier(const ClassifierState& state, Weighting weighting,
                                    const Execution& execution) {
    Writer writer = begin_file(ModelKind::classifier);
    write_section(writer, "HEAD", [&] {
        write_preamble(writer, state.counts.features, state.description, state.roster);
    });
    write_source(writer, state.description);
    write_section(writer, "SETS", [&] {
        writer.fixed(weighting);
        (state.counts.is_wide() ? write_wide : write_narrow)(writer, state, execution);
    });
    return end_file(std::move(writer), execution);
}

inline std::pair<ClassifierState, Weighting> read_sets(Reader& reader, Preamble preamble,
                                                       const Execution& execution) {
    expect(preamble.features <= max_features, "its features are out of range");
    expect(preamble.features >= 2, "it has one feature");
    for (const ClassId id : preamble.roster.ids()) {
        expect(preamble.roster.rows(id) <= max_rows_per_class, "a class has too many rows");
    }
    const auto weighting = reader.fixed<Weighting>();
    expect(weighting <= Weighting::exclusive, "its weighting is unknown");
    ClassifierState state(preamble.features);
    state.description = std::move(preamble.description);
    state.roster = std::move(preamble.roster);
    state.total_rows = preamble.total_rows;
    (state.counts.is_wide() ? read_wide : read_narrow)(reader, state, execution);
    reader.finish();
    return {std::move(state), weighting};
}

inline std::pair<ClassifierState, Weighting> read_classifier(std::string_view bytes,
                                                             const Execution& execution) {
    Reader contents = open_file(bytes, ModelKind::classifier, execution);
    // Version 1 has the same two parts, without their tags.
    if (version_of(bytes) == 1) {
        Preamble preamble(contents, max_classes);
        version_1::move_column_notes(preamble.description, preamble.features);
        return read_sets(contents, std::move(preamble), execution);
    }
    Sections sections(contents);
    std::optional<Preamble> preamble;
    std::optional<std::pair<ClassifierState, Weighting>> model;
    sections.read("HEAD", [&](Reader& reader) { preamble.emplace(reader, max_classes); });
    read_source(sections, preamble->description, preamble->features);
    sections.read("SETS", [&](Reader& reader) {
        model = read_sets(reader, std::move(*preamble), execution);
    });
    sections.finish();
    return std::move(*model);
}

} // namespace pydr::detail
