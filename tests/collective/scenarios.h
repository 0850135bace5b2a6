/* The tables of scenarios, one to a file. */
#ifndef TESTS_COLLECTIVE_SCENARIOS_H
#define TESTS_COLLECTIVE_SCENARIOS_H

#include "support/scenario.h"

extern const scenario conformance_scenarios[];

#endif
