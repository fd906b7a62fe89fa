/* The instructions by which a thread finds its place, branches, and meets other threads. */
#include <algorithm>

#include "warp.hpp"

namespace
{

void nothing(Warp &, const Instruction &, Lanes) {}

void trap(Warp &, const Instruction &, Lanes) { throw Fault{"a trap"}; }

u32 coordinate(u32 number, const u32 *lengths, int axis)
{
    for (int before = 0; before < axis; before++)
        number /= lengths[before];
    return number % lengths[axis];
}

template <class Value> void special(Warp &warp, const Instruction &instruction, Lanes lanes)
{
    for (u32 lane : Each{lanes})
        warp.row(instruction.operands[0])[lane] = Value{}(*warp.block, warp.first_thread + lane);
}

template <class Value> void add_special(Operations &operations, std::string name, Value)
{
    operations.push_back({name, special<Value>});
}

template <int AXIS> void add_axis(Operations &operations, std::string axis)
{
    add_special(operations, "%tid" + axis,
                [](Block &b, u32 thread) { return coordinate(thread, b.launch.block, AXIS); });
    add_special(operations, "%ctaid" + axis,
                [](Block &b, u32) { return coordinate(b.number, b.launch.grid, AXIS); });
    add_special(operations, "%ntid" + axis, [](Block &b, u32) { return b.launch.block[AXIS]; });
    add_special(operations, "%nctaid" + axis, [](Block &b, u32) { return b.launch.grid[AXIS]; });
}

enum Shuffle { INDEX, UP, DOWN, BUTTERFLY };

/* The operands: result, whether the source was in range, value, source, range and mask. */
template <Shuffle KIND> void shuffle(Warp &warp, const Instruction &instruction, Lanes lanes)
{
    auto row = [&](int i) { return warp.row(instruction.operands[i]); };
    Row values;
    std::copy_n(row(2), WARP_LANES, values);
    for (u32 lane : Each{lanes}) {
        int given = row(3)[lane] % WARP_LANES, group_bits = (row(4)[lane] >> 8) % WARP_LANES;
        int self = lane, group = self & group_bits;
        int bound = group | (row(4)[lane] % WARP_LANES & ~group_bits);
        int sources[] = {group | (given & ~group_bits), self - given, self + given, self ^ given};
        bool in_range = KIND == UP ? sources[KIND] >= bound : sources[KIND] <= bound;
        int source = in_range ? sources[KIND] : self;
        if (!(lanes >> source & 1))
            throw Fault{"a shuffle from a lane that takes no part"};
        row(0)[lane] = values[source];
        row(1)[lane] = in_range;
    }
}

Lanes ballot(Warp &warp, s32 predicate, Lanes lanes)
{
    Lanes ayes = 0;
    for (u32 lane : Each{lanes})
        ayes |= Lanes(warp.row(predicate)[lane] != 0) << lane;
    return ayes;
}

template <class Outcome> void vote(Warp &warp, const Instruction &instruction, Lanes lanes)
{
    Lanes ayes = ballot(warp, instruction.operands[1], lanes);
    for (u32 lane : Each{lanes}) {
        Lanes voters = Lanes(warp.row(instruction.operands[2])[lane]);
        warp.row(instruction.operands[0])[lane] = Outcome{}(ayes & voters, voters);
    }
}

template <class Outcome> void add_vote(Operations &operations, std::string opcode, Outcome)
{
    operations.push_back({opcode, vote<Outcome>, WARP_MEETING, 2});
}

/* Of a warp's meetings, only this one orders memory. */
void warp_barrier(Warp &warp, const Instruction &, Lanes)
{
    Times &times = warp.block->times;
    times.warp_barrier = warp.barrier_time = ++times.now;
}

void vote_at_barrier(Warp &warp, const Instruction &instruction, Lanes lanes)
{
    warp.block->votes += __builtin_popcount(ballot(warp, instruction.operands[0], lanes));
}

} // namespace

void add_cooperation(Operations &operations)
{
    add_axis<0>(operations, ".x");
    add_axis<1>(operations, ".y");
    add_axis<2>(operations, ".z");
    add_special(operations, "%laneid", [](Block &, u32 thread) { return thread % WARP_LANES; });

    operations.push_back({"bra", nothing, BRANCH});
    operations.push_back({"jump", nothing, JUMP});
    operations.push_back({"exit", nothing, EXIT});
    operations.push_back({"trap", trap});

    operations.push_back({"shfl.sync.idx.b32", shuffle<INDEX>, WARP_MEETING, 5});
    operations.push_back({"shfl.sync.up.b32", shuffle<UP>, WARP_MEETING, 5});
    operations.push_back({"shfl.sync.down.b32", shuffle<DOWN>, WARP_MEETING, 5});
    operations.push_back({"shfl.sync.bfly.b32", shuffle<BUTTERFLY>, WARP_MEETING, 5});
    add_vote(operations, "vote.sync.ballot.b32", [](Lanes ayes, Lanes) { return ayes; });
    add_vote(operations, "vote.sync.any.pred", [](Lanes ayes, Lanes) { return ayes != 0; });
    add_vote(operations, "vote.sync.all.pred", [](Lanes ayes, Lanes all) { return ayes == all; });
    operations.push_back({"bar.warp.sync", warp_barrier, WARP_MEETING, 0});

    /* The assembler splits bar.red into a vote, and a look at its outcome. */
    operations.push_back({"bar.sync", nothing, BLOCK_MEETING});
    operations.push_back({"bar.vote", vote_at_barrier, BLOCK_MEETING});
    add_special(operations, "bar.red.popc.u32", [](Block &b, u32) { return b.last_votes; });
    add_special(operations, "bar.red.or.pred", [](Block &b, u32) { return b.last_votes != 0; });
    add_special(operations, "bar.red.and.pred",
                [](Block &b, u32) { return b.last_votes == b.threads; });
}
