/* What an instruction works on: the lanes of one warp, in a block of a launch. */
#pragma once

#include <vector>

#include "races.hpp"

struct Block {
    const Launch &launch;
    u32 number, threads;
    u8 *shared;
    Times times;
    u32 votes, last_votes; /* at the coming barrier, and at the one before */
};

struct Warp {
    Block *block;
    u32 first_thread;
    Row *registers;
    u8 *locals;
    u32 barrier_time;
    Lanes present, live, waiting;
    u32 places[WARP_LANES]; /* each lane's next instruction */

    u64 *row(s32 operand) const
    {
        return operand < 0 ? (u64 *)block->launch.constants[~operand] : registers[operand];
    }
};

/* for (u32 lane : Each{lanes}) */
struct Each {
    Lanes left;

    Each begin() const { return *this; }
    Each end() const { return {0}; }
    bool operator==(const Each &) const = default;
    u32 operator*() const { return __builtin_ctz(left); }
    void operator++() { left &= left - 1; }
};

enum Flow { STRAIGHT, BRANCH, JUMP, EXIT, WARP_MEETING, BLOCK_MEETING };

using Handler = void (*)(Warp &, const Instruction &, Lanes);

struct Operation {
    std::string opcode; /* without the modifiers that Instruction has fields for */
    Handler handler;
    Flow flow = STRAIGHT;
    int mask_operand = 0; /* of a warp's meeting */
};

using Operations = std::vector<Operation>;

void add_arithmetic(Operations &);
void add_memory_accesses(Operations &);
void add_cooperation(Operations &);
