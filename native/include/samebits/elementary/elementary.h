/* sb_NAME_lanes(x, …, format) for every function in functions.h. */
#ifndef SAMEBITS_ELEMENTARY_ELEMENTARY_H
#define SAMEBITS_ELEMENTARY_ELEMENTARY_H

#include "basic.h"
#include "exp.h"
#include "log.h"
#include "sincos.h"
#include "two_paths.h"

SB_TWO_PATH_FUNCTIONS(SB_DEFINE_LANES)

#endif
