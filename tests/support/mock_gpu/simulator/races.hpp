/* Finds two accesses to one place by different threads, with no barrier between them, of which one
   is a write. It does not matter in which order they happened to run. */
#pragma once

#include <cstdlib>
#include <memory>

#include "program.hpp"

enum Access : u8 { READ, WRITE, ATOMIC };

/* A clock ticks as each block starts, and at each barrier. Blocks run one after another. */
struct Times {
    u32 now, block_start, block_barrier, warp_barrier;
};

class History
{
  public:
    void clear() { cells_.reset(); }

    /* Writes of the same value may come in any order, so they need to know if it `changes`. */
    void note(size_t total, size_t offset, size_t size, Access access, bool changes, u32 thread,
              const Times &times)
    {
        if (!cells_ || size < size_t{1} << cell_bits_)
            refine(total, __builtin_ctzll(size));
        const Visit visit{times.now, u16(thread), access};
        for (size_t i = offset >> cell_bits_; i < (offset + size) >> cell_bits_; i++) {
            Cell &cell = cells_[i];
            bool commutes = cell.write.access == access && (access == ATOMIC || !changes);
            if (!commutes)
                require_order(cell.write, visit, times);
            if (access == READ) {
                cell.reads[!precedes(cell.reads[0], visit, times)] = visit;
            } else {
                require_order(cell.reads[0], visit, times);
                require_order(cell.reads[1], visit, times);
                if (precedes(cell.write, visit, times))
                    cell.write = visit;
            }
        }
    }

  private:
    struct Visit {
        u32 time; /* 0 for none */
        u16 thread;
        Access access;
    };

    struct Cell {
        Visit write, reads[2]; /* the earliest that is still open, and the last */
    };

    struct Free {
        void operator()(Cell *cells) const { std::free(cells); }
    };

    static bool precedes(Visit earlier, Visit later, const Times &times)
    {
        if (earlier.time < times.block_start)
            return !earlier.time;
        bool same_warp = earlier.thread / WARP_LANES == later.thread / WARP_LANES;
        return earlier.thread == later.thread || earlier.time < times.block_barrier ||
               (same_warp && earlier.time < times.warp_barrier);
    }

    static void require_order(Visit earlier, Visit later, const Times &times)
    {
        if (!precedes(earlier, later, times))
            report(earlier, times);
    }

    [[noreturn]] __attribute__((noinline)) static void report(Visit earlier, const Times &times)
    {
        throw Fault{std::string("a race with a ") + (earlier.access == READ ? "read" : "write") +
                    " by thread " + std::to_string(earlier.thread) +
                    (earlier.time < times.block_start ? " of another block" : "")};
    }

    /* A cell is as large as the smallest access so far. calloc costs only for what is touched. */
    __attribute__((noinline)) void refine(size_t total, int bits)
    {
        size_t count = (total >> bits) + 1;
        std::unique_ptr<Cell[], Free> finer((Cell *)std::calloc(count, sizeof(Cell)));
        for (size_t i = 0; cells_ && i < count; i++)
            finer[i] = cells_[i >> (cell_bits_ - bits)];
        cells_ = std::move(finer);
        cell_bits_ = bits;
    }

    std::unique_ptr<Cell[], Free> cells_;
    int cell_bits_ = 0;
};
