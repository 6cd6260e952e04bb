// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The parts of the model that every request passes, as one unit: most kernels
 * are built without link-time optimisation. Kbuild compiles the rest one by one.
 */
#include "../model/controller.c"
#include "../model/dispatch.c"
#include "../model/events.c"
#include "../model/fault.c"
#include "../model/flash.c"
#include "../model/link.c"
#include "../model/map_cache.c"
#include "../model/meter.c"
#include "../model/read.c"
#include "../model/thermal.c"
#include "../model/trim.c"
