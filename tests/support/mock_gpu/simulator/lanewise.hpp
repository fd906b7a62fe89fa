/* Makes an operation of a function that says what one lane does. Its result goes to the first
   operand, and its parameters are the others. A parameter `u64 &` is the register itself. */
#pragma once

#include <cmath>
#include <cstring>
#include <type_traits>
#include <utility>

#include "warp.hpp"

template <class To, class From> To bits_as(From from)
{
    To to{};
    std::memcpy(&to, &from, std::min(sizeof to, sizeof from));
    return to;
}

inline float flushed(float x, const Instruction &instruction)
{
    return instruction.flushes && std::fabs(x) < 0x1p-126f ? std::copysign(0.0f, x) : x;
}

/* PTX does not say which NaN an instruction gives, so no two in a row are the same. */
inline u64 any_nan(u64 quiet_nan)
{
    static u64 count;
    return quiet_nan | ++count * 0x9e3779b97f4a7c15;
}

template <class T> T read(u64 &word, const Instruction &instruction)
{
    if constexpr (std::is_same_v<T, float>)
        return flushed(bits_as<float>(word), instruction);
    else if constexpr (std::is_same_v<T, double>)
        return bits_as<double>(word);
    else if constexpr (std::is_reference_v<T>)
        return word;
    else
        return T(word);
}

/* An integer is extended to the whole word, as loads and conversions require. */
template <class T> u64 written(T value, const Instruction &instruction)
{
    if constexpr (std::is_same_v<T, float>) {
        if (instruction.saturates)
            value = value > 0 ? std::min(value, 1.0f) : 0;
        return value != value ? u32(any_nan(0x7fc00000))
                              : bits_as<u32>(flushed(value, instruction));
    } else if constexpr (std::is_same_v<T, double>) {
        return value != value ? any_nan(0x7ff8000000000000) : bits_as<u64>(value);
    } else {
        return u64(value);
    }
}

template <class Function, class Result, class... Parameters, size_t... places>
void run_lanewise(Warp &warp, const Instruction &instruction, Lanes lanes,
                  Result (Function::*)(Parameters...) const, std::index_sequence<places...>)
{
    u64 *results = warp.row(instruction.operands[0]);
    u64 *rows[] = {warp.row(instruction.operands[places + 1])...};
    for (u32 lane : Each{lanes}) {
        Result result = Function{}(read<Parameters>(rows[places][lane], instruction)...);
        results[lane] = written(result, instruction);
    }
}

template <class Function, class Result, class... Parameters>
auto places_of(Result (Function::*)(Parameters...) const) -> std::index_sequence_for<Parameters...>;

template <class Function> void lanewise(Warp &warp, const Instruction &instruction, Lanes lanes)
{
    constexpr auto call = &Function::operator();
    run_lanewise(warp, instruction, lanes, call, decltype(places_of(call)){});
}

/* Adds operations whose opcodes end in one type. */
struct Definer {
    Operations &operations;
    std::string type;

    template <class Function> void operator()(const char *name, Function) const
    {
        add(name, lanewise<Function>);
    }

    __attribute__((noinline)) void add(const char *name, Handler handler) const
    {
        operations.push_back({name + ("." + type), handler});
    }
};
