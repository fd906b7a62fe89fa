/* The entropy, in bits, of the probabilities on the command line: entropy 0.2 0.3 0.5 */
#include <stdio.h>
#include <stdlib.h>

#include <samebits/inline.h>

int main(int count, char **arguments)
{
    sb_acc total;
    sb_acc_init(&total);
    for (int i = 1; i < count; i++) {
        double p = strtod(arguments[i], NULL);
        if (p != 0)
            sb_acc_add_product(&total, -p, sb_log2_f64(p));
    }
    printf("%a\n", sb_acc_round_f64(&total));
    return EXIT_SUCCESS;
}
