// Searches many windows of a packed, sorted table at once, with no branch on what they hold.

inline void skip_early(const ProbeJob& request) {
    const ProbeJob job = request;
#ifdef __x86_64__
    if constexpr (vector_bytes == probe_bytes) {
        if (job.slot_bytes <= 8) {
            // One load holds the window. Moving 16-bit pieces puts a head in each lane, at most one
            // byte too low; a slot of odd length does not own the byte that this loses.
            const Words starts = load<Words>(lane_numbers) * job.slot_bytes;
            const Words pieces = (starts + 1) / 2 * 0x0001'0001'0001'0001 + 0x0003'0002'0001'0000;
            const Words steps = load<Words>(lane_numbers) * job.step;
            for (std::size_t i = 0; i < job.count; ++i) {
                prefetch_window(job.upcoming[i]);
                Probe& probe = job.probes[i];
                const __m512i moved =
                    _mm512_permutexvar_epi16(load<__m512i>(&pieces), load<__m512i>(probe.slot));
                const Words heads = bits_as<Words>(moved) << (starts % 2 * 8);
                const Words ceilings = steps + probe.ceiling;
                const std::size_t early = __builtin_popcount(
                    _mm512_cmpgt_epu64_mask(load<__m512i>(&heads), load<__m512i>(&ceilings)));
                probe = {probe.slot + early * job.slot_bytes, probe.ceiling + early * job.step};
            }
            return;
        }
    }
#endif
    // Each step of the binary search is a pass of its own, so that no step waits for another.
#pragma GCC unroll 3
    for (std::size_t slots = probe_window / 2; slots > 0; slots /= 2) {
        for (std::size_t i = 0; i < job.count; ++i) {
            if (slots == probe_window / 2) prefetch_window(job.upcoming[i]);
            job.probes[i] = skip_if_early(job.probes[i], slots, job.slot_bytes, job.step);
        }
    }
}
