/* A module of PTX, as assembler.py lays it out, and a launch of one of its kernels. */
#pragma once

#include <cstdint>
#include <string>

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;

constexpr u32 WARP_LANES = 32;
constexpr u8 POISON = 0xa5;

using Lanes = u32;           /* a bit for each */
using Row = u64[WARP_LANES]; /* a register of each lane */

enum Space : s32 { GENERIC, GLOBAL, CONST, PARAM, SHARED, LOCAL };
enum Rounding : s32 { NEAREST, TOWARD_ZERO, DOWNWARD, UPWARD };

struct Instruction {
    s32 operation; /* its place in operations() */
    s32 line;
    s32 guard, guard_value; /* the row of its predicate, or 0; and the value that lets it run */
    Space space;
    Rounding rounding;
    s32 flushes, saturates;
    s32 width;       /* of its vector */
    s32 offset;      /* of its address; for a branch, where it goes */
    s32 operands[9]; /* rows of registers, or complemented, of constants */
};

/* Variable n lies just past the address (n + 1) << VARIABLE_BITS, in its own space and in the
   generic one. So each has bounds of its own, and no stray index reaches another. */
constexpr u32 VARIABLE_BITS = 20;

struct Variable {
    Space space;
    u32 address;
    u32 start, size; /* in the storage of its space */
};

struct Launch {
    const Instruction *code;
    const Row *constants;
    const Variable *variables;
    u8 *statics, *parameters;
    u32 variable_count, registers, shared_bytes, local_bytes, entry;
    u32 grid[3], block[3];
    u32 order, seed;
};

/* On a card this would fail, hang, or go wrong silently. */
struct Fault {
    std::string reason;
};
