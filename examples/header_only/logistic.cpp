// One unit of a neural network, sigmoid(w·x + b), for each x on the command line: logistic 0.3 -2
#include <cstdio>
#include <string>

#include <samebits/inline.h>

static float unit(float x)
{
    const float weight = 1.7f, bias = -0.4f;
    // Written as weight * x + bias, this would round once on some machines and twice on others.
    return sb_sigmoid_f32(sb_add_f32(sb_multiply_f32(weight, x), bias));
}

int main(int count, char **arguments)
{
    for (int i = 1; i < count; i++)
        std::printf("%a\n", unit(std::stof(arguments[i])));
}
