/* Runs a launch: a block at a time, and each warp up to the block's next barrier.

   The lanes of a warp that are at the same instruction run it together. Those that are furthest
   behind go first, so lanes that have parted soon meet again. */
#include <algorithm>
#include <cfenv>
#include <numeric>
#include <random>
#include <utility>

#include "memory.hpp"

namespace
{

enum Order { FORWARD, BACKWARD, SHUFFLED };

constexpr u32 NOWHERE = ~0U;
constexpr int ROUNDING_MODES[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};

const Operations operations = [] {
    Operations all;
    add_arithmetic(all);
    add_memory_accesses(all);
    add_cooperation(all);
    return all;
}();

struct Position {
    const Instruction *instruction;
    u32 block, warp;
} position; /* for the report of a fault */

Lanes lanes_at(const Warp &warp, u32 place, Lanes among)
{
    Lanes found = 0;
    for (u32 lane : Each{among})
        found |= Lanes(warp.places[lane] == place) << lane;
    return found;
}

u32 earliest_place(const Warp &warp, Lanes among)
{
    u32 place = NOWHERE;
    for (u32 lane : Each{among})
        place = std::min(place, warp.places[lane]);
    return place;
}

void send(Warp &warp, Lanes lanes, u32 place)
{
    for (u32 lane : Each{lanes})
        warp.places[lane] = place;
}

Lanes allowed(const Warp &warp, const Instruction &instruction, Lanes lanes)
{
    if (!instruction.guard)
        return lanes;
    const u64 *guard = warp.row(instruction.guard);
    Lanes set = 0;
    for (u32 lane = 0; lane < WARP_LANES; lane++)
        set |= Lanes(guard[lane] != 0) << lane;
    return lanes & (instruction.guard_value ? set : ~set);
}

void execute(Warp &warp, const Instruction &instruction, Lanes lanes)
{
    if (instruction.rounding)
        std::fesetround(ROUNDING_MODES[instruction.rounding]);
    operations[instruction.operation].handler(warp, instruction, lanes);
    if (instruction.rounding)
        std::fesetround(FE_TONEAREST);
}

/* Lanes wait at a warp's meeting until all that its masks name are there. */
void meet(Warp &warp, const Instruction &instruction, u32 place, Lanes lanes)
{
    warp.waiting |= lanes;
    Lanes arrived = lanes_at(warp, place, warp.waiting), named = 0;
    const u64 *masks =
        warp.row(instruction.operands[operations[instruction.operation].mask_operand]);
    for (u32 lane : Each{arrived}) {
        if (!(masks[lane] >> lane & 1))
            throw Fault{"a lane is missing from its own mask"};
        named |= Lanes(masks[lane]);
    }
    if (named == arrived) {
        execute(warp, instruction, arrived);
        warp.waiting &= ~arrived;
        send(warp, arrived, place + 1);
    }
}

/* Runs the lanes at a place until they part, stop, or come to where others are. */
void run_group(Warp &warp, Lanes group, u32 place, u32 others)
{
    const Instruction *code = warp.block->launch.code;
    while (place < others) {
        const Instruction &instruction = *(position.instruction = &code[place]);
        Lanes lanes = allowed(warp, instruction, group);
        Flow flow = operations[instruction.operation].flow;
        if (!lanes) {
            place++;
        } else if (flow == STRAIGHT) {
            execute(warp, instruction, lanes);
            place++;
        } else if (flow == BRANCH && lanes == group) {
            place = instruction.offset;
        } else {
            send(warp, group & ~lanes, place + 1);
            send(warp, lanes, flow == BRANCH ? instruction.offset : place);
            if (flow == JUMP)
                for (u32 lane : Each{lanes})
                    warp.places[lane] = u32(warp.row(instruction.operands[0])[lane]);
            if (flow == EXIT)
                warp.live &= ~lanes;
            if (flow == BLOCK_MEETING)
                warp.waiting |= lanes;
            if (flow == WARP_MEETING)
                meet(warp, instruction, place, lanes);
            return;
        }
    }
    send(warp, group, place);
}

/* Returns the barrier of the block at which all its lanes wait, or NOWHERE if all have ended. */
u32 run_warp(Warp &warp)
{
    position.warp = warp.first_thread / WARP_LANES;
    warp.block->times.warp_barrier = warp.barrier_time;
    while (Lanes ready = warp.live & ~warp.waiting) {
        u32 place = earliest_place(warp, ready);
        Lanes group = lanes_at(warp, place, ready);
        run_group(warp, group, place, earliest_place(warp, ready & ~group));
    }
    if (!warp.live)
        return NOWHERE;
    u32 place = earliest_place(warp, warp.live);
    const Instruction &instruction = *(position.instruction = &warp.block->launch.code[place]);
    bool is_whole = lanes_at(warp, place, warp.live) == warp.present;
    if (!is_whole || operations[instruction.operation].flow != BLOCK_MEETING)
        throw Fault{"divergence: lanes wait here for others that never come"};
    execute(warp, instruction, warp.live);
    warp.waiting = 0;
    send(warp, warp.live, place + 1);
    return place;
}

class Turns
{
  public:
    explicit Turns(const Launch &launch) : order_(Order(launch.order)), random_(launch.seed + 1) {}

    std::vector<u32> among(u32 count)
    {
        std::vector<u32> numbers(count);
        std::iota(numbers.begin(), numbers.end(), 0);
        if (order_ == BACKWARD)
            std::reverse(numbers.begin(), numbers.end());
        if (order_ == SHUFFLED)
            std::shuffle(numbers.begin(), numbers.end(), random_);
        return numbers;
    }

  private:
    Order order_;
    std::minstd_rand random_;
};

/* As on a card, registers start with whatever was left in them. Local memory is poisoned. */
void start_warp(Warp &warp, Block &block, u32 number, u32 seat_number)
{
    struct Seat {
        std::vector<u8> registers, locals;
    };
    static Seat seats[WARP_LANES];
    Seat &seat = seats[seat_number];
    const Launch &launch = block.launch;
    seat.registers.resize(std::max(seat.registers.size(), launch.registers * sizeof(Row)), POISON);
    seat.locals.assign(launch.local_bytes * WARP_LANES, POISON);

    u32 first_thread = number * WARP_LANES;
    Lanes present = ~0U >> (WARP_LANES - std::min(WARP_LANES, block.threads - first_thread));
    warp = {&block,  first_thread, (Row *)seat.registers.data(), seat.locals.data(), 0,
            present, present};
    send(warp, present, launch.entry);
}

void run_block(Block &block, Turns &turns)
{
    std::vector<Warp> warps((block.threads + WARP_LANES - 1) / WARP_LANES);
    u32 seats_taken = 0; /* a warp that has ended leaves its seat to the next */
    for (;;) {
        std::vector<u32> barriers;
        for (u32 number : turns.among(warps.size())) {
            if (!warps[number].block)
                start_warp(warps[number], block, number, seats_taken);
            barriers.push_back(run_warp(warps[number]));
            seats_taken += barriers.back() != NOWHERE;
            if (barriers.back() != barriers.front())
                throw Fault{"divergence: the warps of a block do not all come to one barrier"};
        }
        if (barriers.front() == NOWHERE)
            return;
        block.times.block_barrier = ++block.times.now;
        block.last_votes = std::exchange(block.votes, 0);
    }
}

void run_grid(const Launch &launch)
{
    Turns turns(launch);
    std::vector<u8> shared;
    Block block{launch, 0, launch.block[0] * launch.block[1] * launch.block[2]};
    for (u32 number : turns.among(launch.grid[0] * launch.grid[1] * launch.grid[2])) {
        shared.assign(launch.shared_bytes, POISON);
        position.block = block.number = number;
        block.shared = shared.data();
        block.times.block_start = ++block.times.now;
        start_block();
        run_block(block, turns);
    }
}

} // namespace

struct Outcome {
    const char *fault; /* or null */
    const u64 *touched;
    u32 line, block, warp;
};

extern "C" Outcome run(const Launch *launch)
{
    static std::string fault;
    fault.clear();
    std::fenv_t callers;
    std::fegetenv(&callers);
    std::fesetenv(FE_DFL_ENV);
    start_launch();
    try {
        run_grid(*launch);
    } catch (const Fault &caught) {
        fault = caught.reason;
    }
    std::fesetenv(&callers);
    return {fault.empty() ? nullptr : fault.c_str(), touched_allocations(),
            u32(position.instruction->line), position.block, position.warp};
}

/* Null after the last. */
extern "C" const char *opcode(u32 number)
{
    return number < operations.size() ? operations[number].opcode.c_str() : nullptr;
}
