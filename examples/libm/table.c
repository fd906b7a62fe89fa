/* For each x on standard input, prints sinh x, log10 x, x^x and Γ(x). */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    char line[100];
    while (fgets(line, sizeof line, stdin)) {
        double x = strtod(line, NULL);
        printf("%.17g %.17g %.17g %.17g\n", sinh(x), log10(x), pow(x, x), tgamma(x));
    }
    return EXIT_SUCCESS;
}
