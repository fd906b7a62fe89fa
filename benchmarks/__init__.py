"""Times samebits beside other libraries, in one run, and prints ratios."""
